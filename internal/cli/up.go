package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/userpath"
)

type upCmd struct {
	User         string `default:"local" help:"The user whose desktop this computer is."`
	desktopFlags `group:"Desktop"`
	nodeFlags
}

func (c *upCmd) Run(ctx context.Context, stdio Stdio) error {
	options := c.options(stdio)
	options.Log = c.logger(stdio, options.Prompt, zerolog.WarnLevel)
	config, err := c.config(options.Log)
	if err != nil {
		return err
	}
	if options, err = underUp(options, config.Data); err != nil {
		return err
	}
	sharing, err := desktop.Shares(options)
	if err != nil {
		return err
	}
	node, err := listen(ctx, c.Listen, config)
	if err != nil {
		return err
	}
	options.Server, options.Secrets = node.url, []string{node.AdminKey}

	// The server outlasts the desktop, which reports the commands that it stops on its way out.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stopDesktop := context.WithCancel(ctx)
	options.Ready = func(string) { c.welcome(ctx, stdio, node, sharing) }
	served := make(chan error, 1)
	go func() {
		defer stopDesktop()
		served <- node.serve(serving)
	}()
	err = c.runDesktop(ctx, stdio, node, withSystem(ctx, options))
	stopServing()
	return errors.Join(err, <-served)
}

// underUp returns options for the desktop that `up` runs on a data folder.
func underUp(options desktop.Options, data string) (desktop.Options, error) {
	data, err := userpath.Absolute(data)
	if err != nil {
		return options, err
	}
	options.StateDir, options.Protected = stateDirOfUp(data), append(options.Protected, data)
	misplaced := filepath.Join(data, "policy.toml")
	if _, err := os.Lstat(misplaced); err == nil && options.PolicyFile == "" {
		return options, fmt.Errorf("%s would not be read as the policy; move it into %s, or name it with --policy", misplaced, options.StateDir)
	}
	return options, nil
}

// runDesktop runs this computer as the node's desktop, under the session that it had before, until ctx ends.
// If its device is revoked, the server goes on for the other desktops.
func (c *upCmd) runDesktop(ctx context.Context, stdio Stdio, node *listening, options desktop.Options) (err error) {
	if options.Token, err = node.LocalSession(context.WithoutCancel(ctx), c.User); err != nil {
		return err
	}
	err = desktop.Run(ctx, options)
	if !errors.Is(err, desktop.ErrRevoked) && !errors.Is(err, desktop.ErrSignedOut) {
		return err
	}
	err = node.ForgetLocalSession()
	stdio.notef("This computer's device was revoked, signed out or is another user's, so it takes no more calls.")
	stdio.notef("The server is still running at %s. Restart `onceward up` to join afresh.", node.url)
	<-ctx.Done()
	return err
}

func (c *upCmd) welcome(ctx context.Context, stdio Stdio, node *listening, sharing desktop.Sharing) {
	where := ""
	if data, _ := filepath.Abs(node.Config.Data); data != defaultDataDir() { // it has just been opened
		where = " --data " + quote(data)
	}
	fmt.Fprintf(stdio.Out, "Onceward is up, with this computer as its desktop.\n\n")
	fmt.Fprintf(stdio.Out, "  Server   %s\n", node.url)
	fmt.Fprintf(stdio.Out, "  Console  %s\n", consoleLine(ctx, node))
	fmt.Fprintf(stdio.Out, "  Shares   %s\n", api.Visible(strings.Join(sharing.Roots, ", ")))
	fmt.Fprintf(stdio.Out, "  Data     %s\n", api.Visible(node.Config.Data))
	fmt.Fprintf(stdio.Out, "\nIn another terminal, try:\n\n  %s\n\nCtrl-C stops it.\n",
		api.Visible(quote(os.Args[0])+" call"+where+" -- git --version"))
}
