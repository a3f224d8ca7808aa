package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

type approveCmd struct {
	Call     string            `arg:"" optional:"" help:"The call to answer. Without it, each call that waits is asked about on a terminal, and listed elsewhere."`
	Decision onceward.Decision `enum:"allow,allow_chat,always_allow,skip" default:"allow" help:"The answer for the named call: ${enum}."`
	List     bool              `help:"Only show what waits."`
	User     string            `placeholder:"USER" help:"Only this user's calls."`
	personalFlags
}

func (c *approveCmd) Validate() error {
	if c.Call == "" && c.Decision != onceward.Allow {
		return errors.New("name the call that --decision is for")
	}
	return nil
}

func (c *approveCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if c.Call != "" {
		return c.answer(ctx, stdio, backend)
	}
	// One terminal serves all the questions, so that an answer meant for one cannot land on the next.
	terminal, waiting := stdio.terminal(), 0
	asks := terminal != nil && !c.List && !c.JSON
	for call, err := range backend.Approvals(ctx, c.User) {
		if err == nil && asks {
			err = ask(ctx, backend, terminal, call, whoseDevice(call))
		} else if err == nil {
			err = c.show(stdio, call)
		}
		if err != nil {
			return err
		}
		waiting++
	}
	switch {
	case c.JSON:
	case waiting == 0:
		stdio.notef("No call awaits approval.")
	case !asks:
		stdio.notef("Answer with: onceward approve CALL [--decision skip]")
	}
	return nil
}

// answer decides the named call without asking, and shows what it decided on.
func (c *approveCmd) answer(ctx context.Context, stdio Stdio, backend *client.Backend) error {
	call, err := backend.Call(ctx, c.Call, 0)
	switch {
	case err != nil:
		return err
	case c.List && call.State != onceward.AwaitingApproval:
		return fmt.Errorf("call %s does not await approval; it is %s", call.ID, call.State)
	case c.List:
		return c.show(stdio, call)
	case call.State == onceward.AwaitingApproval && !c.JSON:
		fmt.Fprint(stdio.Err, questionOf(call, whoseDevice(call)))
	}
	decided, err := backend.Decide(ctx, call.ID, c.Decision)
	if err != nil {
		return err
	}
	if err := c.print(stdio, decided, fmt.Sprintf("The answer to call %s is %s.", call.ID, decided.Decision)); err != nil {
		return err
	}
	if decided.Decision != c.Decision {
		return fmt.Errorf("call %s was already answered or settled, and that stands", call.ID)
	}
	return nil
}

func (c *approveCmd) show(stdio Stdio, call api.Call) error {
	if c.JSON {
		return writeJSON(stdio.Out, call)
	}
	_, err := fmt.Fprintln(stdio.Out, questionOf(call, whoseDevice(call)))
	return err
}

func whoseDevice(call api.Call) string {
	if call.DeviceID == "" {
		return "none; the backend runs it for user " + call.User
	}
	return call.DeviceID + " of user " + call.User
}
