package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/audit/export"
)

type verifyCmd struct {
	File           string `arg:"" optional:"" name:"file" help:"An export, or - for standard input. Without it, the server's whole log and content are verified."`
	PublicKey      string `required:"" placeholder:"KEY" help:"The key that 'onceward keys public' printed."`
	Extends        string `placeholder:"FILE" type:"existingfile" help:"An earlier checkpoint, which the log must extend."`
	SaveCheckpoint string `placeholder:"FILE" type:"path" help:"Where to keep the verified checkpoint, for a later --extends."`
	clientFlags
}

func (c *verifyCmd) Run(ctx context.Context, stdio Stdio) error {
	key, err := export.ParsePublicKey(c.PublicKey)
	if err != nil {
		return exitError{exitUsage, err}
	}
	earlier, err := c.earlier(key)
	if err != nil {
		return fmt.Errorf("--extends: %w", err)
	}
	var verified export.Verified
	if err := c.read(ctx, stdio, func(in io.Reader, size int64) (err error) {
		bar := stdio.progress("Verifying", size)
		defer bar.Close()
		verified, err = export.Verify(io.TeeReader(interruptible{ctx, in}, bar), key, earlier)
		return cmp.Or(ctx.Err(), err)
	}); err != nil {
		return fmt.Errorf("not verified: %w", err)
	}
	if c.SaveCheckpoint != "" {
		if err := os.WriteFile(c.SaveCheckpoint, []byte(verified.Checkpoint), 0o644); err != nil {
			return err
		}
	}
	return c.print(stdio, verified, findings(verified, earlier)...)
}

func (c *verifyCmd) earlier(key note.Verifier) (*tlog.Tree, error) {
	if c.Extends == "" {
		return nil, nil
	}
	text, err := os.ReadFile(c.Extends)
	if err != nil {
		return nil, err
	}
	tree, err := export.OpenCheckpoint(string(text), key)
	return &tree, err
}

// read passes use the export and its size, which is -1 if it is not known.
func (c *verifyCmd) read(ctx context.Context, stdio Stdio, use func(io.Reader, int64) error) error {
	switch c.File {
	case "-":
		return use(stdio.In, -1)
	case "":
		return c.readLive(ctx, use)
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(file, cmp.Or(info.Size(), -1))
}

func (c *verifyCmd) readLive(ctx context.Context, use func(io.Reader, int64) error) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	stream, err := backend.Export(ctx, api.ExportScope{Content: true})
	if err != nil {
		return err
	}
	defer stream.Close()
	return use(stream, -1)
}

type interruptible struct {
	ctx context.Context
	in  io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

func findings(v export.Verified, earlier *tlog.Tree) []string {
	lines := []string{fmt.Sprintf("Verified %d of %d events (%s): signed, unchanged, in order, and every transition legal.", v.Events, v.LogSize, v.Scope)}
	if earlier != nil {
		lines = append(lines, fmt.Sprintf("The log extends the earlier checkpoint of %d events.", earlier.N))
	}
	if v.Scope.Content {
		lines = append(lines, fmt.Sprintf("Content: %d match their digests, %d are erased.", v.Content, v.Erased))
	}
	return lines
}
