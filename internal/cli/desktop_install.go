package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/autostart"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/userpath"
)

type desktopInstallCmd struct {
	Server string `placeholder:"URL" help:"The server (default: the one that this computer is paired with)."`
	Pair   string `placeholder:"CODE" help:"A code from 'onceward devices pair', unless this computer is paired."`
	stateFlag
	desktopFlags
}

func (c *desktopInstallCmd) Run(ctx context.Context, stdio Stdio) error {
	options := c.policyFlags.options()
	options.Server, options.PairingCode, options.StateDir = c.Server, c.Pair, c.State
	sharing, err := desktop.Shares(options)
	if err != nil {
		return err
	}
	computer, err := c.computer()
	switch {
	case err != nil:
		return err
	case sharing.HoldsHome:
		return usageError("this would share all of %s; name a folder with --root", sharing.Roots[0])
	case c.Pair == "" && (computer.Token == "" || c.Server != "" && strings.TrimRight(c.Server, "/") != computer.Server):
		return usageError("this computer is not paired with %s; give --server and --pair", cmp.Or(c.Server, "a server"))
	}
	program, err := c.program(computer.StateDir, sharing)
	if err != nil {
		return err
	}
	replaced, err := uninstall(ctx, computer)
	if err != nil {
		return err
	}
	if err = desktop.Pair(ctx, options); err == nil {
		err = autostart.Install(program)
	}
	if err != nil && replaced {
		return fmt.Errorf("%w\nThe desktop that was installed before has been removed", err)
	} else if err != nil {
		return err
	}
	return outputFlags{}.print(stdio, nil,
		"The desktop has been started, and will start at every login.",
		"It shares "+strings.Join(sharing.Roots, ", ")+".",
		"When a call needs your approval you get a notification. Answer with `onceward approve`, or on the page that `onceward console` links to.")
}

// program returns the command that runs the same desktop from any folder. It holds no secret.
func (c *desktopInstallCmd) program(stateDir string, sharing desktop.Sharing) (autostart.Program, error) {
	args := []string{"desktop", "--installed", "--state=" + stateDir}
	named := len(c.Root) // the policy's own roots follow these, and may change
	if sharing.ByDefault {
		named = 1
	}
	for _, root := range sharing.Roots[:named] {
		args = append(args, "--root="+root)
	}
	for _, tool := range c.Allow {
		args = append(args, "--allow="+tool)
	}
	if c.Name != "" {
		args = append(args, "--name="+c.Name)
	}
	if c.Policy != "" {
		policy, err := userpath.Absolute(c.Policy)
		if err != nil {
			return autostart.Program{}, err
		}
		args = append(args, "--policy="+policy)
	}
	path, err := os.Executable()
	return autostart.Program{Path: path, Args: args, LogDir: stateDir}, err
}

// uninstall removes the installed desktop, if there is one, and gives it time to report its calls.
func uninstall(ctx context.Context, computer desktop.Computer) (wasInstalled bool, err error) {
	if where, err := autostart.Installed(); where == "" || err != nil {
		return false, err
	}
	if err := autostart.Remove(); err != nil {
		return true, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*confirmWithin)
	defer cancel()
	for computer.IsRunning() {
		if !sleep.For(ctx, 50*time.Millisecond) {
			return true, errors.New("it no longer starts at login, but a desktop is still using " + computer.StateDir)
		}
	}
	return true, nil
}

type desktopUninstallCmd struct{ stateFlag }

func (c *desktopUninstallCmd) Run(ctx context.Context, stdio Stdio) error {
	computer, err := c.computer()
	if err != nil {
		return err
	}
	wasInstalled, err := uninstall(ctx, computer)
	if err != nil {
		return err
	}
	if !wasInstalled {
		return outputFlags{}.print(stdio, nil, "The desktop is not installed.")
	}
	return outputFlags{}.print(stdio, nil, "The desktop is stopped, and no longer starts at login. Its pairing and policy stay in "+computer.StateDir+".")
}

type desktopStatusCmd struct {
	stateFlag
	outputFlags
}

// desktopStatus is what --json prints for `desktop status`.
type desktopStatus struct {
	Installed bool   `json:"installed"`
	Running   bool   `json:"running"`
	Server    string `json:"server,omitzero"`
	DeviceID  string `json:"deviceId,omitzero"`
	StateDir  string `json:"stateDir"`
}

func (c *desktopStatusCmd) Help() string { return "Exits with 1 unless the desktop is running." }

func (c *desktopStatusCmd) Run(stdio Stdio) error {
	computer, err := c.computer()
	if err != nil {
		return err
	}
	where, err := autostart.Installed()
	if err != nil {
		return err
	}
	status := desktopStatus{where != "", computer.IsRunning(), computer.Server, computer.DeviceID, computer.StateDir}
	lines := []string{
		"Running    " + map[bool]string{true: "yes", false: "no"}[status.Running],
		"Installed  " + cmp.Or(where, "no; `onceward desktop install` starts it at login"),
		"Server     " + cmp.Or(computer.Server, "not paired"),
		"State      " + computer.StateDir,
	}
	if status.Installed {
		lines = append(lines, "Log        "+autostart.Logs(computer.StateDir))
	}
	if err := c.print(stdio, status, lines...); err != nil || status.Running {
		return err
	}
	return errors.New("the desktop is not running")
}
