// Package terminal is the tool that runs shell commands. It is not a sandbox: a
// command can do whatever the desktop's user can.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

const schema = `{"type":"object","additionalProperties":false,"required":["operation","args"],"properties":{
"operation":{"type":"string","enum":["run"]},
"args":{"type":"object","additionalProperties":false,"required":["command"],"properties":{
"command":{"type":"string","description":"A shell command. It gets no input and no terminal."},
"cwd":{"type":"string","description":"The folder to run in. Defaults to the first shared folder."}}}}}`

// New returns the terminal tool. Commands start in the first of roots, and get
// env as their whole environment; see process.Environment.
func New(roots, env []string) tool.Tool {
	return tool.Tool{
		Name:        onceward.TerminalTool,
		Description: "Run a shell command on the user's computer. Returns its exit code and up to 1 MiB of each output stream (the start and the end).",
		InputSchema: api.JSON(schema),
		Check:       tool.Check(checkArgs),
		Target:      func(args api.JSON) (tool.Target, error) { return targetOf(args, roots) },
		Run: func(ctx context.Context, call tool.Call) tool.Result {
			spec, err := specOf(call, roots, env)
			if err != nil {
				return tool.Refuse(err)
			}
			return run(ctx, spec, process.LimitOf(ctx, call.Lease))
		},
	}
}

// targetOf returns the folder in which a command would run, with every link followed.
func targetOf(encoded api.JSON, roots []string) (tool.Target, error) {
	var args api.TerminalArgs
	if err := (tool.Call{Args: encoded}).Decode(&args); err != nil {
		return tool.Target{}, err
	}
	named := policy.Locate(roots, args.Args.Cwd)
	dir, err := filepath.EvalSymlinks(named)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return tool.Target{}, fmt.Errorf("cwd %q is not a folder on this computer", named)
	}
	return tool.Target{Action: tool.RunsIn, Path: dir}, nil
}

func specOf(call tool.Call, roots, env []string) (process.Program, error) {
	var args api.TerminalArgs
	if err := call.Decode(&args); err != nil {
		return process.Program{}, err
	}
	if err := checkArgs(args); err != nil {
		return process.Program{}, err
	}
	target, err := targetOf(call.Args, roots)
	if err != nil {
		return process.Program{}, err
	}
	if call.Target != (tool.Target{}) && call.Target != target {
		return process.Program{}, fmt.Errorf("cwd led to %q when the call was allowed, and now leads to %q", call.Target.Path, target.Path)
	}
	spec := process.Program{Argv: []string{"/bin/sh", "-c", "--", args.Args.Command}, Dir: target.Path, Env: append([]string{}, env...)}
	if call.Traceparent != "" {
		spec.Env = append(spec.Env, "TRACEPARENT="+call.Traceparent)
	}
	return spec, nil
}

func checkArgs(args api.TerminalArgs) error {
	switch {
	case args.Operation != "run":
		return errors.New(`operation must be "run"`)
	case strings.TrimSpace(args.Args.Command) == "":
		return errors.New("args.command is empty")
	case strings.ContainsRune(args.Args.Command, 0):
		return errors.New("args.command holds a NUL, which no shell accepts")
	}
	return nil
}
