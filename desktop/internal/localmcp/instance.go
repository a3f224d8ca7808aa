package localmcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/wake"
)

// peer is the far end of a session: a child process, or an endpoint on loopback HTTP.
// Each hungUp is closed once the session has read its last message.
type peer interface {
	transport() tapped
	// exited is closed if the peer ends by itself. It is nil if that cannot be seen.
	exited() <-chan struct{}
	// enforce holds the peer to a call's limit until release. ok is false if it is being stopped.
	enforce(limit process.Limit) (release func(), ok bool)
	// abandon does what can be done to end a call that has had no answer. The result's message says why there was none.
	// If the result has Leftovers, abandon sees to closing the exchange.
	abandon(ctx context.Context, seen *exchange, grace time.Duration, hungUp <-chan struct{}) tool.Result
	// beginStop returns the first cause that it was given.
	beginStop(cause error, grace time.Duration) error
	// close follows beginStop, and says why the peer ended.
	close(hungUp <-chan struct{}) error
}

// instance is one session with a server.
type instance struct {
	name string
	peer
	session *mcp.ClientSession
	relist  chan struct{}
	hungUp  chan struct{}
	// calls counts those in flight.
	calls atomic.Int64
}

// The revisions of MCP that a session opens with.
const (
	// withInitialize is the last that opens with `initialize`, which nearly every server knows.
	withInitialize = "2025-11-25"
	// withDiscover is the SDK's newest, which opens with `server/discover`.
	withDiscover = ""
)

// retryTimeout bounds a further way of opening. The server is known to be up by then.
const retryTimeout = 15 * time.Second

// start opens a session. It begins with `initialize`, because a server that does not know
// `server/discover` may exit on it or stay silent. Only one that answers with a refusal is tried another way.
func start(ctx context.Context, name string, spec policy.Server, env []string, tail io.Writer) (*instance, error) {
	type way struct {
		reach    func() (peer, error)
		revision string
	}
	stdio := func() (peer, error) { return spawn(spec, env, tail) }
	ways := []way{{stdio, withInitialize}, {stdio, withDiscover}}
	if spec.URL != "" {
		streamable := func() (peer, error) { return newEndpoint(spec, false, ctx.Done()) }
		sse := func() (peer, error) { return newEndpoint(spec, true, ctx.Done()) }
		ways = []way{{streamable, withInitialize}, {streamable, withDiscover}, {sse, withInitialize}}
	}
	var first error
	timeout := startTimeout
	for _, each := range ways {
		p, err := each.reach()
		if err != nil {
			return nil, fmt.Errorf("it did not start: %w", err)
		}
		i := &instance{name: name, peer: p, relist: make(chan struct{}, 1), hungUp: make(chan struct{})}
		refused, err := i.connect(ctx, each.revision, timeout)
		if err == nil {
			return i, nil
		}
		if first, timeout = cmp.Or(first, err), retryTimeout; !refused {
			break
		}
	}
	return nil, fmt.Errorf("it did not start: %w", first)
}

// connect closes the peer if it fails. refused is set if the server answered, and said no.
func (i *instance) connect(ctx context.Context, revision string, timeout time.Duration) (refused bool, err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "onceward", Version: "1"}, &mcp.ClientOptions{
		// By default it would offer an empty list of roots, which a server may take in place of the folders in its arguments.
		Capabilities:           &mcp.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { wake.Up(i.relist) },
	})
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	i.session, err = client.Connect(ctx, i.transport(), &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err == nil {
		go func() {
			defer close(i.hungUp)
			_ = i.session.Wait() // any end is the same to awaitChange
		}()
		return false, nil
	}
	close(i.hungUp)
	refused, cause := explainOpening(err)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		cause = fmt.Errorf("it did not answer within %s", timeout)
	}
	if errors.Is(cause, errHungUp) && i.exited() != nil { // a stop would cut its output short, and replace its exit code
		select {
		case <-i.exited():
		case <-ctx.Done():
		case <-time.After(tool.DefaultGrace):
		}
	}
	_ = i.beginStop(cause, tool.DefaultGrace) // close knows better why it ended
	return refused, i.close(i.hungUp)
}

// explainOpening picks the cause out of the SDK's error.
func explainOpening(err error) (refused bool, cause error) {
	if _, overHTTP := errors.AsType[*url.Error](err); overHTTP {
		_, refused = errors.AsType[rejection](err)
		return refused, withoutURL(err)
	}
	if errors.Is(err, mcp.ErrConnectionClosed) || errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) {
		return false, errHungUp
	}
	_, refused = errors.AsType[*jsonrpc.Error](err)
	return refused, err
}

// end follows beginStop, and says why the server ended.
func (i *instance) end() error {
	defer i.session.Close()
	return i.close(i.hungUp)
}

// pollEvery is how often the tools of a server on HTTP are listed, which also shows that it is still there.
const pollEvery = 10 * time.Second

// awaitChange returns nil when the server's tools may have changed, or why it is of no more use.
func (i *instance) awaitChange(ctx context.Context) error {
	var poll <-chan time.Time
	if i.exited() == nil {
		poll = time.Tick(pollEvery)
	}
	for {
		select {
		case <-i.relist:
			return nil
		case <-poll:
			if i.calls.Load() == 0 { // a busy server may be slow to list, and must not lose its calls for that
				return nil
			}
		case <-i.exited():
			return errHungUp
		case <-i.hungUp:
			return errHungUp
		case <-ctx.Done():
			return errShutdown
		}
	}
}
