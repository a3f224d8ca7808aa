package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/sleep"
)

// No variable stands in for these flags, since nothing undoes an erasure.
type eraseCmd struct {
	User string `required:"" env:"-" placeholder:"USER" help:"Whose content to erase."`
	Yes  bool   `env:"-" help:"Do not ask first."`
	clientFlags
}

func (c *eraseCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	c.noteIfUnknown(ctx, stdio, backend)
	if err := c.confirm(ctx, stdio); err != nil {
		return err
	}
	erasure, err := backend.Erase(ctx, c.User)
	if err != nil {
		return err
	}
	bar := stdio.progress("Erasing", -1)
	for err == nil && erasure.FinishedAt.IsZero() {
		sleep.For(ctx, 50*time.Millisecond)
		erasure, err = backend.Erasure(ctx, c.User)
	}
	_ = bar.Close() // it only clears the line
	if err != nil {
		return fmt.Errorf("the erasure is recorded, and the server will finish it, but waiting for that failed: %w", err)
	}
	return c.print(stdio, erasure, "No content of "+c.User+" is left in the store. Backups and exports made earlier still hold it.")
}

// noteIfUnknown keeps a mistyped id from passing for an erasure of the person who was meant.
func (c *eraseCmd) noteIfUnknown(ctx context.Context, stdio Stdio, backend *client.Backend) {
	for range backend.Calls(ctx, api.CallFilter{User: c.User}) {
		return // a call, or a failure that the erasure need not wait for
	}
	stdio.notef("The log has no call of %s. Check the id: letter case matters.", c.User)
}

func (c *eraseCmd) confirm(ctx context.Context, stdio Stdio) error {
	if c.Yes {
		return nil
	}
	if !isTerminal(stdio.Err) {
		return usageError("an erasure cannot be undone, and there is no terminal to ask on; add --yes")
	}
	stdio.notef("This stops the turns of %s, withdraws their grants, and erases their content for good. Type the user's id to go on:", c.User)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(stdio.In).ReadString('\n') // no answer is a no
		typed <- strings.TrimRight(line, "\r\n")
	}()
	select {
	case answer := <-typed:
		if answer == c.User {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was erased")
}
