// Package cli is the command line of Onceward, one command to a file.
//
// A command is a struct of flags with a Run method, which may take the context
// and the [Stdio]. It writes its result to Out and all else to Err.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/onceward/onceward/api"
)

// root lists the commands, in the order in which help shows them.
type root struct {
	Up         upCmd         `cmd:"" group:"Running" help:"Start a server with this computer as its desktop."`
	Serve      serveCmd      `cmd:"" group:"Running" help:"Start a server."`
	Desktop    desktopCmd    `cmd:"" group:"Running" help:"Run a server's calls on this computer."`
	MCP        mcpCmd        `cmd:"" name:"mcp" group:"Running" help:"Give an agent its user's desktop tools, as an MCP server over stdio."`
	Publishers publishersCmd `cmd:"" group:"Running" help:"Show how publishing stands, and resend refused events."`

	Call    callCmd    `cmd:"" group:"Calls" help:"Run a command or a tool on a desktop, and print its result."`
	Approve approveCmd `cmd:"" group:"Calls" help:"Show the calls that await approval, and answer them."`
	Stop    stopCmd    `cmd:"" group:"Calls" help:"Stop a call, a turn, a chat, or all that runs for a user."`

	Calls callsCmd `cmd:"" group:"Calls" help:"List calls, newest first, as a table, JSON Lines or CSV."`
	Files filesCmd `cmd:"" group:"Calls" help:"List the files that a call has uploaded, or save them."`
	Slots slotsCmd `cmd:"" group:"Calls" help:"Show who holds each slot and who waits, or release one."`

	Console consoleCmd `cmd:"" group:"Access" help:"Print a link that signs a browser in to the web console, or to your own page."`
	Devices devicesCmd `cmd:"" group:"Access" help:"List, pair and revoke desktops."`
	Keys    keysCmd    `cmd:"" group:"Access" help:"List, create and revoke keys."`
	Grants  grantsCmd  `cmd:"" group:"Access" help:"List and withdraw remembered approvals."`
	Policy  policyCmd  `cmd:"" group:"Access" help:"Check what this computer's policy would do with a command or a file."`

	Conversation conversationCmd `cmd:"" group:"Auditing" help:"Tell what an agent did, oldest first: each call, who allowed it, and its result."`
	History      historyCmd      `cmd:"" group:"Auditing" help:"Tell the story of a call, a turn, a device or a slot."`
	Export       exportCmd       `cmd:"" group:"Auditing" help:"Write the log, or part of it, with proofs, as JSON Lines."`
	Verify       verifyCmd       `cmd:"" group:"Auditing" help:"Check an export, or a server's log, for tampering and illegal transitions."`
	Report       reportCmd       `cmd:"" group:"Auditing" help:"Verify an export, and print it as one web page."`
	Erase        eraseCmd        `cmd:"" group:"Auditing" help:"Erase all of a user's content."`

	Backup      backupCmd      `cmd:"" group:"Storage" help:"Write the store to a file, while it is being served."`
	Restore     restoreCmd     `cmd:"" group:"Storage" help:"Load a backup into an empty data folder or database."`
	Projections projectionsCmd `cmd:"" group:"Storage" help:"List, rebuild and check the views of the log."`
	Events      eventsCmd      `cmd:"" group:"Storage" help:"Print the events of the log, or follow it."`

	Conformance      conformanceCmd      `cmd:"" help:"Check a desktop of your own against the device protocol."`
	ConformanceProbe conformanceProbeCmd `cmd:"" hidden:""`

	Completion completionCmd    `cmd:"" help:"Print the script that completes commands in a shell."`
	Version    kong.VersionFlag `env:"-" help:"Print the version."`
}

// Run runs the command that args name, and returns its exit code. Ending ctx
// asks the command to finish in good order.
func Run(ctx context.Context, args []string, stdio Stdio) int {
	// Help, the version and completion end the program from within the parser.
	var finished *int
	finish := func(code int) { finished = &code }
	parser := kong.Must(&root{},
		kong.Name("onceward"),
		kong.Description("Lets a cloud agent run tool calls on a person's computer, at most once."),
		kong.DefaultEnvars("ONCEWARD"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.Vars{"version": "onceward " + version()},
		kong.PostBuild(ignoreEmptyVariables),
		nodeDefaults(),
		kong.Writers(stdio.Out, stdio.Err),
		kong.Exit(finish),
		kong.BindFor(ctx),
		kong.Bind(stdio),
	)
	if kongplete.Complete(parser, kongplete.WithExitFunc(finish)); finished != nil {
		return *finished
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	// The parser would replace such bytes, and `call` would then run another command than the one given.
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return report(stdio, usageError("argument %d is not valid UTF-8; in a shell command, spell such bytes with printf", i+1))
	}
	command, err := parser.Parse(args)
	switch {
	case finished != nil:
		return *finished
	case err != nil:
		return report(stdio, usageError("%w\nSee `%s --help`.", err, commandOf(err)))
	default:
		return report(stdio, command.Run())
	}
}

// ignoreEmptyVariables makes NAME= mean no value, as it does in a compose or unit file left unfilled.
func ignoreEmptyVariables(parser *kong.Kong) error {
	return kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && len(flag.Envs) > 0 {
			if value, set := os.LookupEnv(flag.Envs[0]); set && value == "" {
				flag.Tag.Envs = nil
			}
		}
		return next(nil)
	})
}

// commandOf returns as much of the command as was understood before a parse failed.
func commandOf(err error) string {
	words := []string{"onceward"}
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && failed.Context != nil {
		for _, step := range failed.Context.Path {
			if step.Command != nil {
				words = append(words, step.Command.Name)
			}
		}
	}
	return strings.Join(words, " ")
}

// The exit codes. Only `call` uses the last two.
const (
	exitOK = iota
	exitFailed
	exitUsage
	exitNotStarted
	exitUnknown
)

// exitError is an error with an exit code of its own. Any other exits with exitFailed.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// report prints err, which may quote a server or a user, and returns its exit code.
func report(stdio Stdio, err error) int {
	if err == nil {
		return exitOK
	}
	prefix := "onceward: "
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(stdio.Err, prefix+api.Visible(line))
		prefix = ""
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}
