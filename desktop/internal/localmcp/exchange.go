package localmcp

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/wake"
)

// exchange is what the wire saw of one call. The SDK tells neither whether a
// request left, nor of a reply to a cancelled one, and it rounds a reply's numbers.
type exchange struct {
	// replied is signalled when a reply has come.
	replied chan struct{}
	// token, unless empty, asks for progress, which is written to progress.
	token    progressToken
	progress io.Writer

	mu     sync.Mutex
	forget []func()
	sent   bool
	reply  *jsonrpc.Response
}

type progressToken string

type exchangeKey struct{}

func newExchange() *exchange { return &exchange{replied: make(chan struct{}, 1)} }

// within returns the context for the SDK's request, which is the only way from there to the transport.
func (e *exchange) within(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, e)
}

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
type tapped struct {
	mcp.Transport
	// mayHaveArrived reports whether the server may have a request whose writing failed.
	mayHaveArrived func(error) bool
}

func (t tapped) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &tap{Connection: connection, mayHaveArrived: t.mayHaveArrived}, err
}

type tap struct {
	mcp.Connection
	mayHaveArrived func(error) bool
	awaited        sync.Map // of jsonrpc.ID and of progressToken to *exchange
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	seen, _ := ctx.Value(exchangeKey{}).(*exchange)
	request, _ := message.(*jsonrpc.Request)
	if seen == nil || request == nil || !request.IsCall() {
		return t.Connection.Write(ctx, message)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// Over HTTP the reply is read under the request's context, and it is wanted after a cancellation too.
	listening, stopListening := context.WithCancel(context.WithoutCancel(ctx))
	t.awaited.Store(request.ID, seen)
	t.awaited.Store(seen.token, seen)
	seen.update(func() {
		seen.reply, seen.forget = nil, append(seen.forget, stopListening, func() { t.awaited.Delete(request.ID); t.awaited.Delete(seen.token) })
	})
	// A server that has stopped reading would block the write beyond any Stop.
	written := make(chan error, 1)
	go func() { written <- t.Connection.Write(listening, message) }()
	select {
	case err := <-written:
		seen.update(func() { seen.sent = seen.sent || err == nil || t.mayHaveArrived(err) })
		return err
	case <-ctx.Done():
		seen.update(func() { seen.sent = true }) // or it may be yet
		return ctx.Err()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	switch message := message.(type) {
	case *jsonrpc.Response:
		awaited, _ := t.awaited.Load(message.ID)
		if seen, ok := awaited.(*exchange); ok {
			seen.update(func() { seen.reply = message })
			wake.Up(seen.replied)
		}
	case *jsonrpc.Request:
		if message.Method == "notifications/progress" {
			t.passOnProgress(message.Params) // here, since the SDK's handler may run after the reply
		}
	}
	return message, err
}

// passOnProgress writes a line such as "[2/5] Fetching".
func (t *tap) passOnProgress(params api.JSON) {
	var note struct {
		Token    progressToken `json:"progressToken"`
		Progress api.JSON      `json:"progress"`
		Total    api.JSON      `json:"total"`
		Message  string        `json:"message"`
	}
	_ = api.Unmarshal(params, &note) // without a token it is nobody's
	awaited, _ := t.awaited.Load(note.Token)
	if seen, ok := awaited.(*exchange); ok && seen.progress != nil {
		count := strings.TrimSuffix(fmt.Sprintf("%s/%s", note.Progress, note.Total), "/")
		_, _ = fmt.Fprintln(seen.progress, strings.TrimSpace("["+count+"] "+note.Message)) // it never fails
	}
}
