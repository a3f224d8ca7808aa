package localmcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/wake"
)

// life is one process of a server, and the session with it.
type life struct {
	group   *process.Group
	pipes   *mcp.IOTransport
	session *mcp.ClientSession
	relist  chan struct{}
	hungUp  chan struct{}
}

func start(ctx context.Context, spec policy.Server, env []string) (*life, error) {
	l := &life{relist: make(chan struct{}, 1), hungUp: make(chan struct{})}
	if err := l.spawn(spec, env); err != nil {
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "onceward", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			wake.Up(l.relist)
		},
	})
	starting, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	var err error
	if l.session, err = client.Connect(starting, tapped{l.pipes}, nil); err != nil {
		l.stop()
		return nil, fmt.Errorf("it did not start (exit code %d); run its command by hand to see why: %w", l.group.ExitCode(), err)
	}
	go func() {
		defer close(l.hungUp)
		_ = l.session.Wait() // any end is the same to awaitChange
	}()
	return l, nil
}

// spawn discards what the server prints to stderr, which may hold arguments and results.
func (l *life) spawn(spec policy.Server, env []string) error {
	env = append([]string{}, env...)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		env = append(env, name+"="+spec.Env[name])
	}
	stdin, requests, inErr := os.Pipe()
	replies, stdout, outErr := os.Pipe()
	stderr, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	defer closeAll(stdin, stdout, stderr)
	if err = errors.Join(inErr, outErr, err); err == nil {
		l.group, err = process.Start(process.Spec{
			Argv: append([]string{spec.Command}, spec.Args...), Dir: spec.Dir, Env: env,
			Stdin: stdin, Stdout: stdout, Stderr: stderr,
		})
	}
	if err != nil {
		closeAll(requests, replies)
	}
	// The SDK's limit is left to bound a message that is spread over many lines.
	l.pipes = &mcp.IOTransport{Reader: newCapped(replies), Writer: requests, MaxLineLength: 2 * maxMessage}
	return err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // nothing is buffered, and nil is harmless
	}
}

func (l *life) stop() {
	_ = l.pipes.Writer.Close() // the protocol's way to ask a server to exit
	l.group.Stop(tool.DefaultGrace)
	_ = l.pipes.Reader.Close()
	if l.session != nil {
		_ = l.session.Close()
	}
}

// awaitChange returns nil when the server's tools have changed, or why it is of no more use.
func (l *life) awaitChange(ctx context.Context) error {
	select {
	case <-l.relist:
		return nil
	case <-l.group.Exited():
		return fmt.Errorf("it exited with code %d", l.group.ExitCode())
	case <-l.hungUp:
		return errors.New("it closed its connection")
	case <-ctx.Done():
		return errors.New("the desktop is shutting down")
	}
}

// tools lists the server's tools. None is ReadOnly, whatever the server says of it.
func (l *life) tools(ctx context.Context, server string, log zerolog.Logger) ([]tool.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	var tools []tool.Tool
	for listed, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		name := server + Separator + listed.Name
		schema, err := json.Marshal(listed.InputSchema, json.Deterministic(true))
		if err = errors.Join(err, onceward.ToolNames.Check(name)); err != nil {
			log.Warn().Err(err).Str("tool", api.Visible(listed.Name)).Msg("leaving out a tool")
			continue
		}
		tools = append(tools, tool.Tool{
			Name: name, Description: listed.Description, InputSchema: schema,
			Run: func(ctx context.Context, call tool.Call) tool.Result { return l.call(ctx, server, listed.Name, call) },
		})
	}
	return tools, nil
}
