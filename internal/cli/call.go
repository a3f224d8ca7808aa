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
)

type callCmd struct {
	Command []string `arg:"" optional:"" passthrough:"partial" help:"A program and its arguments, or one argument that is a shell command line."`

	Cwd        string `placeholder:"DIR" help:"The desktop's folder to run the command in (default: its first root)."`
	Tool       string `placeholder:"NAME" help:"Call this tool instead of running a command."`
	Args       string `placeholder:"JSON" help:"The tool's arguments, as a JSON object."`
	Slot       string `placeholder:"NAME" help:"Wait for this slot, and hold it while running."`
	Timeout    span   `placeholder:"DURATION" help:"The time budget (default: 1h). Waiting for approval does not spend it."`
	Approval   bool   `help:"Ask for approval even if the desktop would not."`
	Unconfined bool   `env:"-" help:"Ask to run the command outside the sandbox."`
	Device     string `placeholder:"NAME" help:"The desktop's name or id. Needed if there are several."`
	User       string `placeholder:"USER" help:"Choose among this user's desktops only."`
	Chat       string `default:"cli" help:"The chat that the call belongs to, for approvals that are remembered."`
	clientFlags
}

func (c *callCmd) Help() string {
	return "Exits with 0 if the call succeeded, 1 if it failed, 2 for a usage error, 3 if it did not start, and 4 if its outcome is unknown."
}

func (c *callCmd) Validate() error {
	if len(c.Command) > 0 && c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	switch {
	case len(c.Command) == 0 && c.Tool == "":
		return errors.New("give a command, as in `onceward call -- git status`, or a --tool")
	case len(c.Command) > 0 && c.Tool+c.Args != "":
		return errors.New("give a command, or --tool and --args, but not both")
	case c.Tool != "" && c.Cwd != "":
		return errors.New("--cwd goes with a command, not with --tool")
	case c.Tool != "" && c.Unconfined:
		return errors.New("--unconfined goes with a command, not with --tool")
	case c.Args != "":
		// Windows editors save a byte order mark, and "$(cat args.json)" keeps it.
		c.Args = strings.TrimPrefix(c.Args, "\ufeff")
		return api.CheckArgs(api.JSON(c.Args))
	default:
		return nil
	}
}

func (c *callCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return notStarted(err)
	}
	defer backend.Close()
	device, err := c.pickDevice(ctx, backend)
	if err != nil {
		return notStarted(err)
	}
	submit, err := c.submit(device)
	if err != nil {
		return exitError{exitUsage, err}
	}
	turn, err := backend.OpenTurn(ctx, newTurnID(), api.OpenTurn{User: device.User, DeviceID: device.ID, ChatID: c.Chat})
	if err != nil {
		return notStarted(err)
	}
	defer endTurn(ctx, backend, turn.ID)
	if turn.UnboundReason != nil {
		return notStarted(fmt.Errorf("%s cannot take calls: %s", device.Name, *turn.UnboundReason))
	}
	printer := c.printer(stdio, submit.Tool)
	call, err := callWatcher{backend, stdio, device, printer}.run(ctx, turn.ID, submit)
	if err != nil {
		return err
	}
	return c.printResult(stdio, printer, call)
}

// printer keeps live output out of a result that is printed as JSON.
func (c *callCmd) printer(stdio Stdio, tool string) *outputPrinter {
	switch {
	case c.JSON:
		return nil
	case tool == onceward.TerminalTool:
		return newOutputPrinter(stdio.Out, stdio.Err)
	default:
		return newOutputPrinter(stdio.Err, stdio.Err)
	}
}

// newTurnID is short enough to type. Its 80 random bits rule out a collision.
func newTurnID() string { return "cli-" + strings.ToLower(client.NewID()[:16]) }

func endTurn(ctx context.Context, backend *client.Backend, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryFor)
	defer cancel()
	_, _ = backend.EndTurn(ctx, id) // the call's outcome matters, and this cannot change it
}

// notStarted gives its exit code to an error that came before any call existed.
func notStarted(err error) error {
	if _, ok := errors.AsType[exitError](err); ok {
		return err
	}
	if code := onceward.CodeOf(err); code == onceward.CodeInvalid || code == onceward.CodeTooLarge {
		return exitError{exitUsage, err}
	}
	return exitError{exitNotStarted, err}
}

// pickDevice never chooses between desktops, not even by which is awake: that would change from one minute to the next.
func (c *callCmd) pickDevice(ctx context.Context, backend *client.Backend) (api.Device, error) {
	devices, err := client.Collect(backend.Devices(ctx, c.User))
	if err != nil {
		return api.Device{}, err
	}
	devices = slices.DeleteFunc(devices, func(d api.Device) bool {
		if c.Device == "" {
			return !d.SignedIn
		}
		return !strings.EqualFold(d.ID, c.Device) && !strings.EqualFold(d.Name, c.Device)
	})
	switch {
	case len(devices) == 1:
		return devices[0], nil
	case len(devices) == 0 && c.Device != "":
		return api.Device{}, fmt.Errorf("no desktop is called %q; `onceward devices` lists them", c.Device)
	case len(devices) == 0:
		return api.Device{}, errors.New("no desktop is signed in; start `onceward up`, or add one with `onceward devices pair`")
	}
	const mostListed = 10
	var choices strings.Builder
	for _, d := range devices[:min(len(devices), mostListed)] {
		fmt.Fprintf(&choices, "\n  --device %s  (%s, user %s, %s)", d.ID, api.Visible(d.Name), d.User, d.Presence)
	}
	return api.Device{}, usageError("%d desktops could run this; name one:%s", len(devices), &choices)
}

func (c *callCmd) submit(on api.Device) (api.Submit, error) {
	submit := api.Submit{Key: "1", Tool: c.Tool, Args: api.JSON(c.Args), Slot: c.Slot, Approval: c.Approval, Parallel: true}
	if c.Timeout != 0 {
		submit.Timeout = new(onceward.MillisOf(time.Duration(c.Timeout)))
	}
	if c.Tool != "" {
		return submit, nil
	}
	line, err := commandLine(c.Command, on)
	if err != nil {
		return submit, err
	}
	submit.Tool = onceward.TerminalTool
	command := api.TerminalCommand{Command: line, Cwd: c.Cwd}
	if c.Unconfined {
		command.Sandbox = new(false)
	}
	submit.Args, err = api.Marshal(api.TerminalArgs{Operation: api.OperationRun, Args: command})
	return submit, err
}
