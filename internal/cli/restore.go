package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/internal/server"
)

const turnsEnded = "Every open turn has ended. Calls that were open are outcome_unknown, until their desktops report."

type restoreCmd struct {
	File    string `arg:"" optional:"" help:"What onceward backup wrote."`
	InPlace bool   `env:"-" help:"Load no file: end the open turns of a store that was put back by other means. Stop every node first."`
	storeFlags
	outputFlags
}

func (c *restoreCmd) Run(ctx context.Context, stdio Stdio) error {
	if (c.File != "") == c.InPlace {
		return usageError("give either a backup file or --in-place")
	}
	config, err := c.storage()
	if err != nil {
		return err
	}
	if c.InPlace {
		if err := server.RestoreInPlace(ctx, config, zerolog.Nop()); err != nil {
			return err
		}
		return c.print(stdio, transferred{}, turnsEnded)
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	spinner := stdio.progress("Restoring", -1)
	summary, err := server.Restore(ctx, config, file, zerolog.Nop())
	_ = spinner.Finish() // it is only a display
	if err != nil {
		return err
	}
	return c.print(stdio, transferredOf(summary), fmt.Sprintf("Restored %d events and %d payloads.", summary.Events, summary.Payloads), turnsEnded)
}
