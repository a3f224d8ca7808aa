package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/sleep"
)

// confirmWithin covers a desktop's TERM, its KILL 2 s later, and its report.
const confirmWithin = 5 * time.Second

type stopCmd struct {
	ID   string        `arg:"" name:"id" help:"A call (TURN.KEY) or a turn."`
	Wait time.Duration `default:"5s" help:"How long to wait for the desktop to confirm. The stop itself never waits."`
	personalFlags
}

func (c *stopCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if turn, key := onceward.SplitCallID(c.ID); key != "" {
		return c.stopCall(ctx, stdio, backend, turn)
	}
	turn, err := backend.StopTurn(ctx, c.ID)
	if err != nil {
		return err
	}
	turn = awaitReceipt(ctx, backend, turn, "", c.Wait)
	receipt := "None of its calls is still running."
	if len(turn.Unconfirmed) > 0 {
		receipt = "These calls may still be running, until their runner reports: " + strings.Join(turn.Unconfirmed, ", ")
	} else if turn.User == "" {
		receipt = "No turn of that id has been opened; check the id. If one is, it will take no calls."
	}
	return c.print(stdio, turn, fmt.Sprintf("Turn %s is %s.", turn.ID, turn.State), receipt)
}

func (c *stopCmd) stopCall(ctx context.Context, stdio Stdio, backend *client.Backend, turnID string) error {
	if _, err := backend.StopCall(ctx, c.ID); err != nil {
		return err
	}
	turn, err := backend.Turn(ctx, turnID)
	if err != nil {
		return err
	}
	awaitReceipt(ctx, backend, turn, c.ID, c.Wait)
	call, err := backend.Call(ctx, c.ID, 0)
	if err != nil {
		return err
	}
	return c.print(stdio, call, verdict(call))
}

// awaitReceipt returns the turn once the call is confirmed to have ended, or
// with "" once all are, or else as it stands when the time is up.
func awaitReceipt(ctx context.Context, backend *client.Backend, turn api.Turn, call string, within time.Duration) api.Turn {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	awaited := func(id string) bool { return call == "" || id == call }
	for slices.ContainsFunc(turn.Unconfirmed, awaited) && sleep.For(ctx, 25*time.Millisecond) {
		if now, err := backend.Turn(ctx, turn.ID); err == nil {
			turn = now
		}
	}
	return turn
}
