// Package terminal is the tool that runs shell commands. It is not a sandbox: a
// command can do whatever the desktop's user can.
package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/shell"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

const schema = `{"type":"object","additionalProperties":false,"required":["operation","args"],"properties":{
"operation":{"type":"string","enum":["run"]},
"args":{"type":"object","additionalProperties":false,"required":["command"],"properties":{
"command":{"type":"string","description":"A shell command, of one line or several."},
"cwd":{"type":["string","null"],"description":"The folder to run in. Defaults to the first shared folder."}}}}}`

const example = `{"operation":"run","args":{"command":"git status","cwd":"an optional folder"}}`

type terminal struct {
	shell      shell.Shell
	roots, env []string
}

// New returns the terminal tool. An empty shellPath is the default shell. Commands start in the first
// of roots. Their environment is env (see process.Environment), without whatever waits for a person.
func New(shellPath string, roots, env []string) tool.Tool {
	t := terminal{shell: shell.Shell(shellPath), roots: roots, env: slices.Clip(unattended(env))}
	return tool.Tool{
		Name:        onceward.TerminalTool,
		Description: t.description(),
		InputSchema: api.JSON(schema),
		Check: func(args api.JSON) error {
			_, err := decode(args)
			return err
		},
		Target: t.target,
		Run:    t.run,
	}
}

func (t terminal) description() string {
	system := cmp.Or(map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[runtime.GOOS], runtime.GOOS)
	text := fmt.Sprintf("Run a %s command on the user's computer (%s, %s). Shared folders: %s. "+
		"Each call is a new shell, with no input, terminal, editor or pager. What it leaves in the background runs on. "+
		"Returns the exit code, and the start and end of each output stream.", t.shell.Name(), system, runtime.GOARCH, strings.Join(t.roots, ", "))
	if t.shell.Dialect() == shell.Cmd {
		text += " Several lines run as a batch file, where a loop variable is %%i and a percent sign %%."
	}
	return text
}

func decode(encoded api.JSON) (api.TerminalCommand, error) {
	var args api.TerminalArgs
	err := tool.Call{Args: encoded}.Decode(&args)
	switch {
	case err != nil:
		return args.Args, err
	case args.Operation != "run":
		return args.Args, errors.New(`operation must be "run"; the arguments have this shape: ` + example)
	case strings.TrimSpace(args.Args.Command) == "":
		return args.Args, errors.New("args.command is empty; the arguments have this shape: " + example)
	case strings.ContainsRune(args.Args.Command, 0):
		return args.Args, errors.New("args.command holds a NUL, which no shell accepts")
	}
	return args.Args, nil
}

// target returns the folder in which a command would run, with every link followed.
func (t terminal) target(args api.JSON) (tool.Target, error) {
	command, err := decode(args)
	if err != nil {
		return tool.Target{}, err
	}
	dir, err := t.realFolder(command.Cwd)
	return tool.Target{Action: tool.RunsIn, Path: dir}, err
}

func (t terminal) realFolder(cwd string) (string, error) {
	named := policy.Locate(t.roots, cwd)
	dir, err := filepath.EvalSymlinks(named)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return "", fmt.Errorf("cwd %q is not a folder on this computer", named)
	}
	return dir, nil
}

func (t terminal) run(ctx context.Context, call tool.Call) tool.Result {
	command, err := decode(call.Args)
	if err != nil {
		return tool.Refuse(err)
	}
	dir, err := t.realFolder(command.Cwd)
	if err != nil {
		return tool.Refuse(err)
	}
	if judged := call.Target.Path; judged != "" && judged != dir {
		return tool.Refuse(fmt.Errorf("cwd led to %q when the call was allowed, and now leads to %q", judged, dir))
	}
	env := t.env
	if call.Traceparent != "" {
		env = append(env, "TRACEPARENT="+call.Traceparent)
	}
	program, cleanUp, err := programOf(t.shell, command.Command, dir, env)
	if err != nil {
		return tool.Refuse(err)
	}
	defer cleanUp()
	return runProgram(ctx, program, process.LimitOf(ctx, call.Lease))
}
