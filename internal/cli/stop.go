package cli

import (
	"context"
	"errors"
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
	ID   string        `arg:"" optional:"" name:"id" help:"A call (TURN.KEY) or a turn."`
	Chat string        `env:"-" placeholder:"ID" help:"Stop every turn of this chat instead."`
	All  bool          `env:"-" help:"Stop everything of the user's instead."`
	User string        `env:"-" placeholder:"USER" help:"Whose chat, or whose everything (default: the user of the only desktops that you can see)."`
	Wait time.Duration `default:"5s" help:"How long to wait for the desktop to confirm. The stop itself never waits."`
	personalFlags
}

func (c *stopCmd) Validate() error {
	switch given := slices.DeleteFunc([]bool{c.ID != "", c.Chat != "", c.All}, func(set bool) bool { return !set }); {
	case len(given) != 1:
		return errors.New("name one call or turn, or give one of --chat and --all")
	case c.ID != "" && c.User != "":
		return errors.New("--user goes with --chat or --all")
	default:
		return nil
	}
}

func (c *stopCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if c.ID == "" {
		return c.stopMany(ctx, stdio, backend)
	}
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
		receipt = mayStillRun(turn.Unconfirmed)
	} else if turn.User == "" {
		receipt = "No turn of that id has been opened; check the id. If one is, it will take no calls."
	}
	return c.print(stdio, turn, fmt.Sprintf("Turn %s is %s.", turn.ID, turn.State), receipt)
}

func mayStillRun(calls []string) string {
	return "These calls may still be running, until their runner reports: " + strings.Join(calls, ", ")
}

// stopMany stops a chat, or everything.
func (c *stopCmd) stopMany(ctx context.Context, stdio Stdio, backend *client.Backend) error {
	user, err := c.whose(ctx, backend)
	if err != nil {
		return err
	}
	var stopped api.Stopped
	if c.All {
		stopped, err = backend.StopUser(ctx, user)
	} else {
		stopped, err = backend.StopChat(ctx, user, c.Chat)
	}
	if err != nil {
		return err
	}
	deadline, unconfirmed := time.Now().Add(c.Wait), []string{}
	for _, id := range stopped.Unconfirmed {
		turnID, _ := onceward.SplitCallID(id)
		if turn := awaitReceipt(ctx, backend, api.Turn{ID: turnID, Unconfirmed: []string{id}}, id, time.Until(deadline)); slices.Contains(turn.Unconfirmed, id) {
			unconfirmed = append(unconfirmed, id)
		}
	}
	receipt := "None of their calls is still running."
	if stopped.Unconfirmed = unconfirmed; len(unconfirmed) > 0 {
		receipt = mayStillRun(unconfirmed)
	} else if len(stopped.Turns) == 0 {
		receipt = "Nothing matched. If something should have, check the ids with `onceward calls`."
	}
	return c.print(stdio, stopped, fmt.Sprintf("Turns of %s that were stopped: %d.", user, len(stopped.Turns)), receipt)
}

// whose never chooses between users. A paired computer sees only its own.
func (c *stopCmd) whose(ctx context.Context, backend *client.Backend) (string, error) {
	if c.User != "" {
		return c.User, nil
	}
	var user string
	for device, err := range backend.Devices(ctx, "") {
		if err != nil {
			return "", err
		}
		if user != "" && user != device.User {
			return "", usageError("this server has several users; name one with --user")
		}
		user = device.User
	}
	if user == "" {
		return "", usageError("name the user with --user")
	}
	return user, nil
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
