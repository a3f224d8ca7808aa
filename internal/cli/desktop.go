package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/autostart"
	"github.com/onceward/onceward/internal/bridge"
)

type desktopCmd struct {
	Start     desktopRunCmd       `cmd:"" name:"run" default:"withargs" help:"Run a server's calls on this computer. This is the default."`
	Install   desktopInstallCmd   `cmd:"" help:"Run the desktop in the background, now and at every login."`
	Status    desktopStatusCmd    `cmd:"" help:"Say whether the desktop is installed, paired and running."`
	Uninstall desktopUninstallCmd `cmd:"" help:"Stop the installed desktop, and no longer start it at login."`
	MCP       desktopMCPCmd       `cmd:"" name:"mcp" help:"Add the local MCP servers of another client to the policy."`
}

func (c *desktopCmd) Help() string {
	return "'onceward desktop --server URL --pair CODE --root DIR' needs no subcommand. 'onceward desktop run --help' lists its flags."
}

type desktopRunCmd struct {
	Server    string `placeholder:"URL" help:"The server (default: the one that this computer is paired with)."`
	Token     string `xor:"sign-in" placeholder:"TOKEN" help:"A session token from your backend."`
	Pair      string `xor:"sign-in" placeholder:"CODE" help:"A code from 'onceward devices pair'. It is needed once."`
	State     string `placeholder:"DIR" help:"The folder for the device's identity and journal."`
	Stdio     bool   `env:"-" help:"Serve the app that started this process: it gives its own tools and approval dialog as JSON lines."`
	Installed bool   `hidden:"" env:"-" help:"Set by install: ask in no terminal, and stop when uninstalled."`
	desktopFlags
	logFlags
}

// desktopFlags say what this computer offers, under both desktop and up.
type desktopFlags struct {
	policyFlags
	Name string `placeholder:"NAME" help:"What to call this computer (default: its host name)."`
}

// policyFlags say what may be done on this computer.
type policyFlags struct {
	Root   []string `sep:"none" placeholder:"DIR" help:"A folder that the file tools may reach (default: the working directory). Repeatable."`
	Allow  []string `placeholder:"TOOL" help:"A tool that runs without asking. Repeatable."`
	Policy string   `placeholder:"FILE" help:"The policy (default: policy.toml in the desktop's state folder)."`
}

func (f desktopFlags) options(stdio Stdio) desktop.Options {
	options := f.policyFlags.options()
	options.Name, options.Version, options.Prompt = f.Name, version(), stdio.terminal()
	return options
}

func (f policyFlags) options() desktop.Options {
	return desktop.Options{
		Roots: f.Root, Allow: f.Allow, PolicyFile: f.Policy,
		// A server on this computer keeps its admin key here, with which an agent could approve its own calls,
		// and another desktop keeps its session token.
		Protected: []string{cmp.Or(os.Getenv("ONCEWARD_DATA"), defaultDataDir()), defaultDataDir(), desktop.DefaultStateDir()},
	}
}

func (c *desktopRunCmd) Run(ctx context.Context, stdio Stdio) error {
	options := c.options(stdio)
	options.Server, options.Token, options.PairingCode, options.StateDir = c.Server, c.Token, c.Pair, c.State
	if c.Installed {
		var cancel context.CancelFunc
		ctx, cancel = autostart.UntilRemoved(ctx)
		defer cancel()
		options.Prompt = nil
	}
	if c.Stdio {
		options.Prompt = nil
	}
	options.Log = c.logger(stdio, options.Prompt, zerolog.InfoLevel)
	options.Ready = func(deviceID string) { options.Log.Info().Str("device", deviceID).Msg("ready for calls") }
	_, flushTraces, err := exportTraces(ctx, "onceward-desktop", options.Log)
	if err != nil {
		return err
	}
	defer flushTraces()
	if c.Stdio {
		// A write to the pipe of an app that has died must not end the process before its calls are reported.
		// The signal is caught, since commands would inherit one that is ignored.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		return bridge.Run(ctx, withSystem(ctx, options), stdio.In, stdio.Out)
	}
	return desktop.Run(ctx, withSystem(ctx, options))
}
