package localmcp

import (
	"context"
	"errors"
	"fmt"
	"io"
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
)

// Why a server's process ends.
var (
	errIgnoredCancel = errors.New("it was stopped, because it left a cancelled call unanswered")
	errSuspended     = errors.New("it was stopped, because a call's time or lease ran out while the desktop was suspended")
	errHungUp        = errors.New("it closed its connection")
	errShutdown      = errors.New("the desktop is shutting down")
)

// child is a peer that the desktop has started, and speaks to over stdio.
type child struct {
	group *process.Group
	pipes *mcp.IOTransport
	// stderrEnded is closed when all that it wrote there has been read.
	stderrEnded chan struct{}

	mu sync.Mutex
	// ends holds when each call in flight must be over, by the uptime clock.
	ends map[*process.Limit]time.Duration
	// stopCause is nil until the desktop begins to stop the process, at stopBegan.
	stopCause error
	stopBegan time.Duration
}

// spawn starts a server. All that it prints besides messages goes to tail.
func spawn(spec policy.Server, env []string, tail io.Writer) (*child, error) {
	program, err := programOf(spec, env)
	if err != nil {
		return nil, err
	}
	c := &child{stderrEnded: make(chan struct{}), ends: map[*process.Limit]time.Duration{}}
	stdin, requests, inErr := os.Pipe()
	replies, stdout, outErr := os.Pipe()
	complaints, stderr, err := os.Pipe()
	defer process.CloseAll(stdin, stdout, stderr)
	if err = errors.Join(inErr, outErr, err); err == nil {
		c.group, err = process.Start(program, process.Streams{Stdin: stdin, Stdout: stdout, Stderr: stderr})
	}
	if err != nil {
		process.CloseAll(requests, replies, complaints)
		return nil, err
	}
	go func() {
		defer close(c.stderrEnded)
		defer complaints.Close()
		_, _ = io.Copy(tail, complaints) // after an error there is no more to read
	}()
	c.pipes = &mcp.IOTransport{Reader: newMessages(replies, tail), Writer: requests, MaxLineLength: 2 * maxMessage}
	return c, nil
}

func (c *child) transport() tapped {
	return tapped{Transport: c.pipes, mayHaveArrived: func(error) bool { return false }}
}

func (c *child) exited() <-chan struct{} { return c.group.Exited() }

// enforce has the supervisor stop the server if a call's limit passes before release is
// called, as it does if the desktop is suspended. ok is false if the server is being stopped.
func (c *child) enforce(limit process.Limit) (release func(), ok bool) {
	end, changed := limit.End()
	if !c.changeEnds(func() { c.ends[&limit] = end }) {
		return nil, false
	}
	released := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for {
			select {
			case <-changed:
				end, changed = limit.End()
				c.changeEnds(func() { c.ends[&limit] = end })
			case <-released:
				c.changeEnds(func() { delete(c.ends, &limit) })
				return
			}
		}
	})
	return func() { close(released); following.Wait() }, true
}

func (c *child) changeEnds(change func()) (ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopCause != nil {
		return false
	}
	change()
	var deadline process.Deadline
	if len(c.ends) > 0 {
		// The same steps as in call: a grace in which to answer, then half as long from TERM to KILL.
		deadline = process.Deadline{At: slices.Min(slices.Collect(maps.Values(c.ends))) + tool.DefaultGrace, Grace: tool.DefaultGrace / 2}
	}
	c.group.SetDeadline(deadline)
	return true
}

// beginStop begins to end the process. It returns the first cause that it was given.
func (c *child) beginStop(cause error, grace time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopCause == nil {
		c.stopCause, c.stopBegan = cause, uptime.SinceBoot()
	}
	c.group.StopWithin(grace)
	return c.stopCause
}

// awaitEnd follows beginStop. It waits for the process to end, and for the last that it wrote to be read, and says why it ended.
func (c *child) awaitEnd(hungUp <-chan struct{}) error {
	_ = c.pipes.Writer.Close() // the protocol's way to ask a server to exit
	exit, err := c.group.Wait()
	if !exit.Leftovers { // or else its output may stay open
		<-hungUp
		<-c.stderrEnded
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err != nil:
		return err
	case exit.Signalled:
		return errors.New("it was stopped by a signal")
	case exit.StoppedAt != 0 && exit.StoppedAt < c.stopBegan:
		return errSuspended
	case errors.Is(c.stopCause, errHungUp):
		return fmt.Errorf("it ended with code %d", exit.Code)
	default:
		return c.stopCause
	}
}

func (c *child) close(hungUp <-chan struct{}) error {
	defer c.pipes.Reader.Close()
	return c.awaitEnd(hungUp)
}

// abandon stops the server: MCP lets it ignore a cancellation in silence, so nothing else shows that the action has ended.
func (c *child) abandon(ctx context.Context, seen *exchange, grace time.Duration, hungUp <-chan struct{}) tool.Result {
	defer seen.close()
	cause := errHungUp
	if ctx.Err() != nil {
		cause = errIgnoredCancel
	}
	_ = c.beginStop(cause, grace) // awaitEnd knows better why it ended
	why := c.awaitEnd(hungUp)
	result := tool.Result{Ending: tool.Unknown, Message: why.Error() + "."}
	if exit, _ := c.group.Wait(); exit.Leftovers {
		result.Message, result.Leftovers = result.Message+" Some of its processes may still be running.", c.group
	} else if ctx.Err() != nil && errors.Is(why, errIgnoredCancel) {
		result.Ending = tool.CutShort
	}
	return result
}
