package localmcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/uptime"
	"github.com/onceward/onceward/internal/wake"
)

// Why a server's process ends.
var (
	errIgnoredCancel = errors.New("it was stopped, because it left a cancelled call unanswered")
	errSuspended     = errors.New("it was stopped, because a call's time or lease ran out while the desktop was suspended")
	errHungUp        = errors.New("it closed its connection")
	errShutdown      = errors.New("the desktop is shutting down")
)

// instance is one process of a server, and the session with it.
type instance struct {
	name    string
	group   *process.Group
	pipes   *mcp.IOTransport
	session *mcp.ClientSession
	relist  chan struct{}
	hungUp  chan struct{}

	mu sync.Mutex
	// ends holds when each call in flight must be over, by the uptime clock.
	ends map[*process.Limit]time.Duration
	// stopCause is nil until the desktop begins to stop the process, at stopBegan.
	stopCause error
	stopBegan time.Duration
}

func start(ctx context.Context, name string, spec policy.Server, env []string) (*instance, error) {
	i := &instance{name: name, relist: make(chan struct{}, 1), hungUp: make(chan struct{}), ends: map[*process.Limit]time.Duration{}}
	if err := i.spawn(spec, env); err != nil {
		return nil, fmt.Errorf("it did not start: %w", err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "onceward", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { wake.Up(i.relist) },
	})
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var err error
	if i.session, err = client.Connect(starting, tapped{i.pipes}, nil); err != nil {
		i.group.Stop()
		exit, _ := i.group.Wait()
		_ = errors.Join(i.pipes.Writer.Close(), i.pipes.Reader.Close()) // the SDK may have closed them
		return nil, fmt.Errorf("it did not start (exit code %d); run its command by hand to see why: %w", exit.Code, err)
	}
	go func() {
		defer close(i.hungUp)
		_ = i.session.Wait() // any end is the same to awaitChange
	}()
	return i, nil
}

// spawn discards what the server prints to stderr, which may hold arguments and results.
func (i *instance) spawn(spec policy.Server, env []string) error {
	env = slices.Clone(env)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		env = append(env, name+"="+spec.Env[name])
	}
	stdin, requests, inErr := os.Pipe()
	replies, stdout, err := os.Pipe()
	defer process.CloseAll(stdin, stdout)
	if err = errors.Join(inErr, err); err == nil {
		program := process.Program{Argv: append([]string{spec.Command}, spec.Args...), Dir: spec.Dir, Env: env, NoLeftovers: true}
		i.group, err = process.Start(program, process.Streams{Stdin: stdin, Stdout: stdout})
	}
	if err != nil {
		process.CloseAll(requests, replies)
		return err
	}
	// The SDK's limit is left to bound a message that is spread over many lines.
	i.pipes = &mcp.IOTransport{Reader: newCapped(replies), Writer: requests, MaxLineLength: 2 * maxMessage}
	return nil
}

// enforce has the supervisor stop the server if a call's limit passes before release is
// called, as it does if the desktop is suspended. ok is false if the server is being stopped.
func (i *instance) enforce(limit process.Limit) (release func(), ok bool) {
	end, changed := limit.End()
	if !i.changeEnds(func() { i.ends[&limit] = end }) {
		return nil, false
	}
	released := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for {
			select {
			case <-changed:
				end, changed = limit.End()
				i.changeEnds(func() { i.ends[&limit] = end })
			case <-released:
				i.changeEnds(func() { delete(i.ends, &limit) })
				return
			}
		}
	})
	return func() { close(released); following.Wait() }, true
}

func (i *instance) changeEnds(change func()) (ok bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.stopCause != nil {
		return false
	}
	change()
	var deadline process.Deadline
	if len(i.ends) > 0 {
		// The same steps as in call: a grace in which to answer, then half as long from TERM to KILL.
		deadline = process.Deadline{At: slices.Min(slices.Collect(maps.Values(i.ends))) + tool.DefaultGrace, Grace: tool.DefaultGrace / 2}
	}
	i.group.SetDeadline(deadline)
	return true
}

// beginStop begins to end the process. It returns the first cause that it was given.
func (i *instance) beginStop(cause error, grace time.Duration) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.stopCause == nil {
		i.stopCause, i.stopBegan = cause, uptime.SinceBoot()
	}
	i.group.StopWithin(grace)
	return i.stopCause
}

// awaitEnd follows beginStop. It waits for the process to end, and for its last replies to be read, and says why it ended.
func (i *instance) awaitEnd() error {
	_ = i.pipes.Writer.Close() // the protocol's way to ask a server to exit
	exit, err := i.group.Wait()
	if !exit.Leftovers { // or else its output may stay open
		<-i.hungUp
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case err != nil:
		return err
	case exit.Signalled:
		return errors.New("it was stopped by a signal")
	case exit.StoppedAt != 0 && exit.StoppedAt < i.stopBegan:
		return errSuspended
	case errors.Is(i.stopCause, errHungUp):
		return fmt.Errorf("it ended with code %d", exit.Code)
	default:
		return i.stopCause
	}
}

// close follows beginStop.
func (i *instance) close() {
	_ = i.awaitEnd()
	_ = errors.Join(i.pipes.Reader.Close(), i.session.Close()) // nothing is left to read or to say
}

// awaitChange returns nil when the server's tools have changed, or why it is of no more use.
func (i *instance) awaitChange(ctx context.Context) error {
	select {
	case <-i.relist:
		return nil
	case <-i.group.Exited():
		exit, _ := i.group.Wait()
		return fmt.Errorf("it ended with code %d", exit.Code)
	case <-i.hungUp:
		return errHungUp
	case <-ctx.Done():
		return errShutdown
	}
}
