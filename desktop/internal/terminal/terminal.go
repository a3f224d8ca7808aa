// Package terminal is the tool that runs shell commands. Unless its call confines it, a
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
	"github.com/onceward/onceward/desktop/internal/shell"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

const schema = `{"type":"object","additionalProperties":false,"required":["operation","args"],"properties":{
"operation":{"type":"string","enum":["run","input"]},
"args":{"type":"object","additionalProperties":false,"properties":{
"command":{"type":["string","null"],"description":"run: a shell command, of one line or several."},
"background":{"type":["boolean","null"],"description":"Answer once it has started, with the call's id. It runs on."},
"tty":{"type":["boolean","null"],"description":"Give it a terminal, for input. Set background too."},
"sandbox":{"type":["boolean","null"],"description":"false only after a sandbox blocked it. Always asks the user."},
"call":{"type":["string","null"],"description":"input: the id of a running tty call."},
"text":{"type":["string","null"],"description":"input: keys to type. \\n is Enter, \\u0003 Ctrl-C."},
"cwd":{"type":["string","null"],"description":"The folder to run in. Defaults to the first shared folder."}}}}}`

const example = `{"operation":"run","args":{"command":"git status","cwd":"an optional folder"}}`

type terminal struct {
	shell      shell.Shell
	roots, env []string
	sessions   *sessions
}

// New returns the terminal tool. An empty shellPath is the default shell. Commands start in the first
// of roots. Their environment is env (see process.Environment), without whatever waits for a person.
func New(shellPath string, roots, env []string) tool.Tool {
	t := terminal{shell: shell.Shell(shellPath), roots: roots, env: slices.Clip(unattended(env)), sessions: newSessions()}
	return tool.Tool{
		Name:        onceward.TerminalTool,
		Description: t.description(),
		InputSchema: api.JSON(schema),
		Check: func(args api.JSON) error {
			_, err := decode(args)
			return err
		},
		Sandbox: true,
		Target:  t.target,
		Run:     t.run,
	}
}

func (t terminal) description() string {
	system := cmp.Or(map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[runtime.GOOS], runtime.GOOS)
	text := fmt.Sprintf("Run a %s command on the user's computer (%s, %s). Shared folders: %s. "+
		"Each call is a new shell, with no editor or pager, and no input unless tty is set. What it leaves in the background runs on. "+
		"Returns the exit code, and the start and end of each output stream.", t.shell.Name(), system, runtime.GOARCH, strings.Join(t.roots, ", "))
	if t.shell.Dialect() == shell.Cmd {
		text += " Several lines run as a batch file, where a loop variable is %%i and a percent sign %%."
	}
	return text
}

// arguments are those of both operations, since a model may send the other's as null.
type arguments struct {
	Operation string `json:"operation"`
	Args      struct {
		api.TerminalCommand
		Call string `json:"call,omitzero"`
		Text string `json:"text,omitzero"`
	} `json:"args"`
}

func decode(encoded api.JSON) (arguments, error) {
	var decoded arguments
	err := tool.Call{Args: encoded}.Decode(&decoded)
	switch args := decoded.Args; {
	case err != nil:
		return decoded, err
	case decoded.Operation == api.OperationInput:
		return decoded, checkInput(decoded)
	case decoded.Operation != api.OperationRun:
		return decoded, errors.New(`operation must be "run" or "input"; the arguments have this shape: ` + example)
	case strings.TrimSpace(args.Command) == "":
		return decoded, errors.New("args.command is empty; the arguments have this shape: " + example)
	case strings.ContainsRune(args.Command, 0):
		return decoded, errors.New("args.command holds a NUL, which no shell accepts")
	case args.Call != "" || args.Text != "":
		return decoded, errors.New(`args.call and args.text go with the operation "input"`)
	case args.TTY && runtime.GOOS == "windows":
		return decoded, errors.New("args.tty is not available on Windows; pipe the input into the command instead")
	default:
		return decoded, nil
	}
}

func checkInput(decoded arguments) error {
	switch args := decoded.Args; {
	case args.Call == "" || args.Text == "" || args.Command != "" || args.Cwd != "":
		return errors.New(`the arguments of input have this shape: {"operation":"input","args":{"call":"the id of a running call","text":"yes\n"}}`)
	case len(args.Text) > maxInput:
		return fmt.Errorf("args.text has %d bytes; the limit is %d", len(args.Text), maxInput)
	default:
		return nil
	}
}

// target returns the folder in which a command would run, with every link followed.
func (t terminal) target(args api.JSON) (tool.Target, error) {
	decoded, err := decode(args)
	if err != nil {
		return tool.Target{}, err
	}
	if decoded.Operation == api.OperationInput {
		if s, _ := t.sessions.find(decoded.Args.Call); s != nil {
			return tool.Target{Action: tool.RunsIn, Path: s.folder, Command: s.command}, nil
		}
		return tool.Target{}, nil // it may be about to start
	}
	dir, err := t.realFolder(decoded.Args.Cwd)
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
	decoded, err := decode(call.Args)
	if err != nil {
		return tool.Refuse(err)
	}
	if decoded.Operation == api.OperationInput {
		return t.typeInto(ctx, call, api.TerminalInput{Call: decoded.Args.Call, Text: decoded.Args.Text})
	}
	command := decoded.Args.TerminalCommand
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
	if call.Confine != nil {
		program.Argv, program.Env = call.Confine(program.Argv, program.Env)
	}
	if command.TTY {
		return t.runWithTerminal(ctx, program, call, command.Command, dir)
	}
	return runWithPipes(ctx, program, call)
}
