package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/audit/export"
)

// No variable narrows an export: one that was set for another command would do so unnoticed.
type exportCmd struct {
	Call    string `env:"-" placeholder:"CALL" help:"Export only this call's history."`
	User    string `env:"-" placeholder:"USER" help:"Export only this user's events."`
	Chat    string `env:"-" placeholder:"CHAT" help:"Export only this chat's turns."`
	Since   moment `env:"-" placeholder:"TIME" help:"Export only events from this time on."`
	Until   moment `env:"-" placeholder:"TIME" help:"Export only events before this time."`
	Content bool   `help:"Add the arguments, results, titles and device profiles that are still kept."`
	Extends string `placeholder:"FILE" type:"existingfile" help:"An earlier checkpoint, for a partial export to prove that it extends it."`
	clientFlags
}

func (c *exportCmd) Run(ctx context.Context, stdio Stdio) error {
	scope, err := c.scope()
	if err != nil {
		return exitError{exitUsage, err}
	}
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	stream, err := backend.Export(ctx, scope)
	if err != nil {
		return err
	}
	defer stream.Close()
	out := stdio.Out
	if !isTerminal(out) {
		bar := stdio.progress("Exporting", -1)
		defer bar.Close()
		out = io.MultiWriter(out, bar)
	}
	if _, err := io.Copy(out, stream); err != nil {
		return fmt.Errorf("the export is incomplete; run it again: %w", err)
	}
	return nil
}

func (c *exportCmd) scope() (scope api.ExportScope, err error) {
	scope = api.ExportScope{Call: c.Call, User: c.User, Chat: c.Chat, Since: c.Since.Time, Until: c.Until.Time, Content: c.Content}
	if c.Extends == "" {
		return scope, nil
	}
	earlier, err := os.ReadFile(c.Extends)
	if err == nil {
		scope.Extends, err = export.CheckpointSize(string(earlier))
	}
	return scope, err
}

type keysPublicCmd struct{ clientFlags }

func (c *keysPublicCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	checkpoint, err := backend.Checkpoint(ctx)
	if err != nil {
		return err
	}
	return c.print(stdio, checkpoint, checkpoint.PublicKey)
}
