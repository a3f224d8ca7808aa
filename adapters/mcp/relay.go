package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

const (
	// orderTimeout is the longest that a call is held back for the server to take the one before it.
	orderTimeout = time.Second
	// relistenAfter is the pause before the relay listens for changes again.
	relistenAfter = 2 * time.Second
)

// Relay serves MCP on a transport, such as stdio, by asking a server's /mcp. It answers the
// handshake itself and makes a request for each call, so it outlasts any restart of the server.
type Relay struct{ Server, Key, Version string }

// Run serves until the client leaves or ctx ends.
func (r Relay) Run(ctx context.Context, transport sdk.Transport) error {
	ctx, cancel := context.WithCancel(ctx)
	c := &relayed{
		upstream:  upstream{url: strings.TrimRight(r.Server, "/") + "/mcp", key: strings.TrimSpace(r.Key), session: rand.Text()},
		transport: transport, server: newServer(r.Version, true), life: ctx,
		firstSent: newCache[[sha256.Size]byte, time.Time](), inFlight: map[jsonrpc.ID]context.CancelFunc{},
	}
	defer c.tasks.Wait()
	defer cancel()
	return c.server.Run(ctx, c)
}

// relayed is a client's connection, as the local server sees it: without the requests about tools.
// Those are passed on as they were written, since the SDK's client would round their numbers.
type relayed struct {
	sdk.Connection
	upstream
	transport sdk.Transport
	server    *sdk.Server
	life      context.Context
	tasks     sync.WaitGroup
	listening sync.Once
	// firstSent has the time at which each of the latest calls was first sent, by its digest.
	firstSent *lru.Cache[[sha256.Size]byte, time.Time]
	// taken ends when the server has taken the latest call. Only Read uses it.
	taken <-chan struct{}
	// hasStarted is set once a task may be reading the session. Only Read uses it.
	hasStarted bool

	mu       sync.Mutex
	inFlight map[jsonrpc.ID]context.CancelFunc
}

func (c *relayed) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	c.Connection, err = c.transport.Connect(ctx)
	return c, err
}

func (c *relayed) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		next, err := c.Connection.Read(ctx)
		request, isRequest := next.(*jsonrpc.Request)
		switch {
		case !isRequest:
			return next, err
		case request.Method == methodInitialize && !c.hasStarted:
			c.session = newSession(outlineOf(request))
			return next, nil
		case request.IsCall() && (request.Method == methodCallTool || request.Method == methodListTools):
			c.start(request)
		case request.Method != methodCancelled || !c.cancel(request):
			return next, nil
		}
	}
}

func outlineOf(request *jsonrpc.Request) message {
	sent := message{Method: request.Method}
	_ = api.Unmarshal(request.Params, &sent.Params) // the server refuses what is malformed
	return sent
}

// start passes a request on. Calls reach the server in the order in which they were read.
func (c *relayed) start(request *jsonrpc.Request) {
	c.hasStarted = true
	ctx, cancel := context.WithCancel(c.life)
	c.mu.Lock()
	c.inFlight[request.ID] = cancel
	c.mu.Unlock()
	var before <-chan struct{}
	taken := make(chan struct{})
	if outlineOf(request).isSubmit() {
		before, c.taken = c.taken, taken
	}
	c.tasks.Go(func() {
		defer c.forget(request.ID)
		if before != nil {
			select {
			case <-before:
			case <-time.After(orderTimeout):
			}
		}
		c.forward(ctx, request, sync.OnceFunc(func() { close(taken) }))
		if request.Method == methodListTools {
			c.listening.Do(func() { c.tasks.Go(c.listen) })
		}
	})
}

func (c *relayed) forward(ctx context.Context, request *jsonrpc.Request, taken func()) {
	defer taken()
	answered := false
	err := c.exchange(ctx, c.stamped(request), taken, func(m jsonrpc.Message) {
		_, answered = m.(*jsonrpc.Response)
		_ = c.Write(ctx, m) // it fails only if the client has left
	})
	if answered || ctx.Err() != nil {
		return
	}
	err = cmp.Or(err, io.ErrUnexpectedEOF)
	response := &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}}
	if request.Method == methodCallTool {
		words := unconfirmed(err)
		if errors.Is(err, errNotSent) {
			words = "Nothing ran: " + err.Error() + "."
		}
		content, _ := api.Marshal(api.TextBlock(words)) // text always encodes
		response.Error, response.Result = nil, fmt.Appendf(nil, `{"resultType":"complete","isError":true,"content":[%s]}`, content)
	}
	_ = c.Write(ctx, response) // as above
}

// stamped adds firstSentMeta to a call that was sent before.
func (c *relayed) stamped(request *jsonrpc.Request) *jsonrpc.Request {
	var params map[string]api.JSON
	if request.Method != methodCallTool || api.Unmarshal(request.Params, &params) != nil || api.CheckArgs(params["arguments"]) != nil {
		return request
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%s%s", params["name"], api.Canonical(params["arguments"])))
	// The wall clock, because the monotonic one can stand still while a laptop sleeps.
	first, repeated, _ := c.firstSent.PeekOrAdd(digest, time.Now().Round(0))
	if !repeated {
		return request
	}
	var meta map[string]api.JSON
	if api.Unmarshal(params["_meta"], &meta) != nil || meta == nil {
		meta = map[string]api.JSON{}
	}
	meta[firstSentMeta] = strconv.AppendInt(nil, time.Since(first).Milliseconds(), 10)
	params["_meta"], _ = api.Marshal(meta) // both were JSON before
	encoded, _ := api.Marshal(params)
	return &jsonrpc.Request{ID: request.ID, Method: request.Method, Params: encoded}
}

// cancel passes a cancellation on, also one that has crossed its answer. It reports whether the request was still the relay's.
func (c *relayed) cancel(notification *jsonrpc.Request) bool {
	c.hasStarted = true
	var cancelled sdk.CancelledParams
	_ = api.Unmarshal(notification.Params, &cancelled) // it then names no request
	id, _ := jsonrpc.MakeID(cancelled.RequestID)
	params, _ := api.Marshal(sdk.CancelledParams{RequestID: id.Raw()}) // a string or a number
	c.tasks.Go(func() {
		_ = c.exchange(c.life, &jsonrpc.Request{Method: methodCancelled, Params: params}, func() {}, func(jsonrpc.Message) {}) // a notification has no answer to fail in
	})
	return c.forget(id)
}

// forget ends a request, and reports whether it was in flight.
func (c *relayed) forget(id jsonrpc.ID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	cancel, found := c.inFlight[id]
	if found {
		cancel()
		delete(c.inFlight, id)
	}
	return found
}

// listen passes on the changes to the tool list, for as long as the relay runs.
func (c *relayed) listen() {
	for {
		_ = c.exchange(c.life, nil, func() {}, func(jsonrpc.Message) { announce(c.server) }) // the next call says what is wrong
		if !sleep.For(c.life, relistenAfter) {
			return
		}
	}
}
