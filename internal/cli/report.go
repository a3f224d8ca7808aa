package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"

	"github.com/onceward/onceward/internal/audit/export"
	auditreport "github.com/onceward/onceward/internal/audit/report"
)

type reportCmd struct {
	File      string `arg:"" name:"file" type:"existingfile" help:"An export. Make it with --content, or the page has no commands, results or names."`
	PublicKey string `placeholder:"KEY" help:"The key that 'onceward keys public' printed (default: ask the server)."`
	serverFlags
}

func (c *reportCmd) Run(ctx context.Context, stdio Stdio) error {
	publicKey, err := c.publicKey(ctx)
	if err != nil {
		return fmt.Errorf("give --public-key, since the server cannot be asked for it: %w", err)
	}
	key, err := export.ParsePublicKey(publicKey)
	if err != nil {
		return exitError{exitUsage, err}
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	page := bufio.NewWriter(stdio.Out)
	if err := auditreport.Write(page, interruptible{ctx, file}, key, publicKey); err != nil {
		return err
	}
	return page.Flush()
}

func (c *reportCmd) publicKey(ctx context.Context) (string, error) {
	if c.PublicKey != "" {
		return c.PublicKey, nil
	}
	backend, err := c.connect()
	if err != nil {
		return "", err
	}
	defer backend.Close()
	checkpoint, err := backend.Checkpoint(ctx)
	return checkpoint.PublicKey, err
}
