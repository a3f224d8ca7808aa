// Command onceward is the broker, the desktop that runs its calls, and the
// commands that operate both. Run it without arguments for a list.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/onceward/onceward/internal/cli"
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, restore := signal.NotifyContext(context.Background(), signals...)
	// The first signal asks for an orderly end. The second ends the process at once.
	context.AfterFunc(ctx, restore)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
