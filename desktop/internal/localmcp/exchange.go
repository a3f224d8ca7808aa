package localmcp

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/internal/wake"
)

// exchange is what the wire saw of one call. The SDK tells neither whether a
// request left, nor of a reply to a cancelled one, and it rounds a reply's numbers.
type exchange struct {
	// replied is signalled when a reply has come.
	replied chan struct{}

	mu     sync.Mutex
	forget []func()
	sent   bool
	reply  *jsonrpc.Response
}

type exchangeKey struct{}

func (e *exchange) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
}

func (e *exchange) state() (sent bool, reply *jsonrpc.Response) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sent, e.reply
}

// isOpen reports whether the server may have the request, and has not answered it.
func (e *exchange) isOpen() bool {
	sent, reply := e.state()
	return sent && reply == nil
}

// close stops listening for a reply.
func (e *exchange) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, forget := range e.forget {
		forget()
	}
}

// tapped is a transport that fills in the exchange found in a request's context.
type tapped struct{ mcp.Transport }

func (t tapped) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &tap{Connection: connection}, err
}

type tap struct {
	mcp.Connection
	awaited sync.Map // of jsonrpc.ID to *exchange
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	seen, _ := ctx.Value(exchangeKey{}).(*exchange)
	request, _ := message.(*jsonrpc.Request)
	if seen == nil || request == nil || !request.IsCall() {
		return t.Connection.Write(ctx, message)
	}
	t.awaited.Store(request.ID, seen)
	seen.update(func() { seen.reply, seen.forget = nil, append(seen.forget, func() { t.awaited.Delete(request.ID) }) })
	// A server that has stopped reading would block the write beyond any Stop.
	written := make(chan error, 1)
	go func() { written <- t.Connection.Write(ctx, message) }()
	select {
	case err := <-written:
		seen.update(func() { seen.sent = seen.sent || err == nil })
		return err
	case <-ctx.Done():
		seen.update(func() { seen.sent = true }) // or it may be yet
		return ctx.Err()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if reply, ok := message.(*jsonrpc.Response); ok {
		awaited, _ := t.awaited.Load(reply.ID)
		if seen, ok := awaited.(*exchange); ok {
			seen.update(func() { seen.reply = reply })
			wake.Up(seen.replied)
		}
	}
	return message, err
}
