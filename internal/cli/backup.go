package cli

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store/transfer"
)

type backupCmd struct {
	File string `arg:"" help:"The file to write. It must not exist."`
	storeFlags
	outputFlags
}

func (c *backupCmd) Run(ctx context.Context, stdio Stdio) error {
	config, err := c.storage()
	if err != nil {
		return err
	}
	spinner := stdio.progress("Backing up", -1)
	summary, err := server.Backup(ctx, config, c.File, zerolog.Nop())
	_ = spinner.Finish() // it is only a display
	if err != nil {
		return err
	}
	return c.print(stdio, transferredOf(summary), fmt.Sprintf("Wrote %d events and %d payloads to %s.", summary.Events, summary.Payloads, c.File),
		"Restoring it needs the present seal key, which it does not hold.")
}

// transferred is what --json prints for a backup or a restore.
type transferred struct {
	Events   int64 `json:"events"`
	Payloads int64 `json:"payloads"`
}

func transferredOf(s transfer.Summary) transferred { return transferred{s.Events, s.Payloads} }
