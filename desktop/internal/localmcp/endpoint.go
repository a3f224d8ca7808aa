package localmcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// endpoint is a peer on loopback HTTP. Someone else runs it, so the desktop cannot stop it.
type endpoint struct {
	address *url.URL
	headers map[string]string
	// sse is set for the transport that came before Streamable HTTP.
	sse     bool
	network *http.Transport
	// life bounds the stream of the older transport.
	life context.Context
	end  context.CancelCauseFunc
	// shutdown is closed when the desktop exits.
	shutdown <-chan struct{}
	// connection is set while a session opens, and revision by the answer to `initialize`.
	connection mcp.Connection
	revision   atomic.Pointer[string]
}

func newEndpoint(spec policy.Server, sse bool, shutdown <-chan struct{}) (*endpoint, error) {
	address, err := url.Parse(spec.URL)
	if err != nil {
		return nil, errors.New("its url is malformed")
	}
	e := &endpoint{address: address, headers: spec.Headers, sse: sse, shutdown: shutdown, network: &http.Transport{
		DialContext: (&net.Dialer{Control: onlyLoopback}).DialContext,
		// On a connection that the server has closed meanwhile, a call that never arrived would look like one that did.
		DisableKeepAlives: true,
	}}
	e.life, e.end = context.WithCancelCause(context.Background())
	return e, nil
}

// onlyLoopback checks the address that a name has resolved to.
func onlyLoopback(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() && !to.Addr().IsUnspecified() {
		return errors.New("it is not this computer")
	}
	return nil
}

// rejection says that a request was turned away, and so not carried out.
type rejection string

func (r rejection) Error() string { return string(r) }

// limitRedirects leaves the origin to RoundTrip. The SDK's own refusal would not show that the request was turned away.
func limitRedirects(_ *http.Request, via []*http.Request) error {
	const most = 10
	if len(via) >= most {
		return rejection("it redirects in a loop")
	}
	return nil
}

// RoundTrip sends the entry's headers, and sends nothing to another origin, whatever the server redirects to.
func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != e.address.Scheme || request.URL.Host != e.address.Host {
		if request.Body != nil {
			_ = request.Body.Close() // it is in memory
		}
		return nil, rejection("it points to another address")
	}
	request = request.Clone(request.Context())
	for name, value := range e.headers {
		request.Header.Set(name, value)
	}
	if revision := e.revision.Load(); revision != nil {
		request.Header.Set("Mcp-Protocol-Version", *revision)
	}
	response, err := e.network.RoundTrip(request)
	switch {
	case err != nil:
		return nil, err
	case request.Method == http.MethodPost && response.StatusCode/100 == 4:
		_ = response.Body.Close() // the status says enough
		return nil, rejection(fmt.Sprintf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	case !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"):
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, nil
}

func (e *endpoint) transport() tapped {
	return tapped{Transport: e, mayHaveArrived: func(err error) bool {
		_, rejected := errors.AsType[rejection](err)
		failed, _ := errors.AsType[*net.OpError](err)
		return !rejected && (failed == nil || failed.Op != "dial")
	}}
}

// Connect implements mcp.Transport.
func (e *endpoint) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	client := &http.Client{Transport: e, CheckRedirect: limitRedirects}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: e.address.String(), HTTPClient: client, MaxEventSize: maxMessage, MaxRetries: 2}
	if e.sse {
		transport = &mcp.SSEClientTransport{Endpoint: e.address.String(), HTTPClient: client, MaxEventSize: maxMessage}
	}
	defer context.AfterFunc(ctx, func() { e.end(context.Cause(ctx)) })()
	e.connection, err = transport.Connect(e.life)
	return revisionNoter{e.connection, e}, err
}

// revisionNoter learns the revision that later requests must name. The SDK tells that only to a connection that nothing wraps.
type revisionNoter struct {
	mcp.Connection
	endpoint *endpoint
}

func (n revisionNoter) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := n.Connection.Read(ctx)
	if reply, ok := message.(*jsonrpc.Response); ok && n.endpoint.revision.Load() == nil {
		var opened struct {
			Revision *string `json:"protocolVersion"`
		}
		_ = api.Unmarshal(reply.Result, &opened) // any other reply names none
		n.endpoint.revision.Store(opened.Revision)
	}
	return message, err
}

func (*endpoint) exited() <-chan struct{} { return nil }

func (e *endpoint) enforce(process.Limit) (release func(), ok bool) {
	return func() {}, e.life.Err() == nil
}

func (e *endpoint) abandon(ctx context.Context, seen *exchange, _ time.Duration, hungUp <-chan struct{}) tool.Result {
	const cannotStop = " The desktop did not start that server and cannot stop it, so the call may still be running."
	if ctx.Err() == nil {
		return tool.Result{Ending: tool.Unknown, Message: "the request failed, or the connection ended." + cannotStop}
	}
	over := make(unansweredCall)
	go func() {
		defer seen.close()
		if e.awaitOver(seen, hungUp) {
			close(over)
		}
	}()
	return tool.Result{Ending: tool.Unknown, Message: "it was told to cancel the call." + cannotStop, Leftovers: over}
}

func (e *endpoint) beginStop(cause error, _ time.Duration) error {
	e.end(cause)
	return context.Cause(e.life)
}

func (e *endpoint) close(<-chan struct{}) error {
	if e.connection != nil {
		_ = e.connection.Close() // it ends the session, if the server is still there
	}
	return context.Cause(e.life)
}

// withoutURL returns the cause of a failed request. The URL may hold a key, and errors are shown to the agent.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
