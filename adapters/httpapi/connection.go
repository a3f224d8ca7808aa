package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/frames"
	"github.com/onceward/onceward/internal/quota"
)

// Limits of one connection. A request past them is declined, and goes as plain HTTP.
const (
	maxOperations   = 4096
	maxRequestBytes = 16 << 20
)

// pingAfter is longer than a client's own, so the server pings only one that has gone quiet.
const pingAfter = 45 * time.Second

// connection carries many operations for one credential, each through the handler that plain HTTP would use.
type connection struct {
	api    *API
	frames *frames.Conn
	// template is what all its requests share. Handlers only read it.
	template *http.Request
	quota    quota.Pool

	mu           sync.Mutex
	running      map[uint32]context.CancelFunc
	inFlight     int // those running, and those whose answer is being sent
	requestBytes int
	draining     bool
}

func (a *API) connectionRoutes() {
	stream(a, route{
		method: http.MethodGet, path: frames.Path, id: "connect", action: access.Read, upgrades: true, cost: costsNothing,
		summary: "Upgrade to a WebSocket that carries many requests at once",
	}, a.connect)
}

func (a *API) connect(r *request) error {
	if _, nested := r.w.(*operation); nested || !strings.Contains(r.http.Header.Get("Sec-WebSocket-Protocol"), frames.Subprotocol) {
		return onceward.Refuse(onceward.CodeInvalid, "open this route as a WebSocket with the subprotocol %s", frames.Subprotocol)
	}
	ticket, err := a.admission.Admit(r.ctx, r.caller.Principal, admission.Connections, 0)
	if err != nil {
		return err
	}
	if !a.admitConnection() {
		ticket.Close()
		return errShuttingDown
	}
	r.streaming = true // Accept answers, whether or not it succeeds
	w := r.w
	if r.caller.Role == onceward.RoleSession {
		w = smallBuffers{w}
	}
	socket, err := websocket.Accept(w, r.http, &websocket.AcceptOptions{Subprotocols: []string{frames.Subprotocol}})
	if err != nil {
		ticket.Close()
		a.connections.Done()
		return nil //nolint:nilerr // the client has been told
	}
	c := &connection{
		api:    a,
		frames: frames.New(socket, pingAfter),
		template: &http.Request{
			Header: http.Header{"Authorization": r.http.Header["Authorization"], "X-Forwarded-Proto": r.http.Header["X-Forwarded-Proto"]},
			Host:   r.http.Host, TLS: r.http.TLS, RemoteAddr: r.http.RemoteAddr, Body: http.NoBody,
		},
		quota:   a.quota.ForConnection(),
		running: map[uint32]context.CancelFunc{},
	}
	go func() { // returning frees all that net/http holds for the request
		defer ticket.Close()
		c.serve()
	}()
	return nil
}

func (c *connection) serve() {
	defer c.api.connections.Done()
	defer context.AfterFunc(c.api.draining, c.drain)()
	defer context.AfterFunc(c.api.aborted, c.frames.Close)()
	err := c.frames.Receive(c.receive)
	c.api.log.Debug().Err(err).Msg("connection ended")
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.running {
		cancel()
	}
}

func (c *connection) receive(f frames.Frame) error {
	c.mu.Lock()
	cancel, inUse := c.running[f.ID]
	full := c.draining || c.inFlight >= maxOperations || c.requestBytes+len(f.Body) > maxRequestBytes
	if f.Kind == frames.Request && !inUse && !full {
		ctx, cancel := context.WithCancel(context.Background())
		c.running[f.ID] = cancel
		c.inFlight++
		c.requestBytes += len(f.Body)
		c.mu.Unlock()
		go c.run(ctx, cancel, f)
		return nil
	}
	if f.Kind == frames.Cancel && inUse {
		cancel() // under the lock, so that onCancel comes before it or sees it
	}
	c.mu.Unlock()
	switch {
	case f.Kind == frames.Request && !inUse:
		return c.frames.Send(context.Background(), frames.Frame{Kind: frames.Declined, ID: f.ID})
	case f.Kind != frames.Cancel:
		return frames.ErrMalformed
	}
	return nil
}

func (c *connection) run(ctx context.Context, cancel context.CancelFunc, f frames.Frame) {
	defer c.forget(len(f.Body))
	defer cancel()
	defer c.closeOnPanic()
	op := &operation{conn: c, ctx: ctx, id: f.ID, requestBody: f.Body, status: http.StatusOK, route: &route{}, share: c.quota.Open(resultCopies)}
	defer op.share.Close()
	defer func() { op.ticket.Close() }()
	if r, ok := c.requestOf(ctx, f); ok {
		c.api.routes.ServeHTTP(op, r)
	} else {
		c.api.fail(op, op.route, onceward.Refuse(onceward.CodeInvalid, "a request frame must start with a method and a path"))
	}
	if !op.isLasting {
		c.releaseID(f.ID)
		op.finish()
	}
}

// releaseID comes before the last frame of an answer, since the client may reuse the id as soon as it has that.
func (c *connection) releaseID(id uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.running, id)
}

// onCancel counts a request as in flight until one more forget, and has left called in place of ending ctx, its context.
func (c *connection) onCancel(ctx context.Context, id uint32, left func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight++
	if c.running[id] = left; ctx.Err() != nil {
		left()
	}
}

// closeOnPanic deals with a panic outside a handler. It would otherwise end the process, and print a value that may hold content.
func (c *connection) closeOnPanic() {
	if cause := recover(); cause != nil {
		c.api.log.Error().Str("panic", describePanic(cause)).Bytes("stack", debug.Stack()).Msg("a connection failed")
		c.frames.Close()
	}
}

func (c *connection) requestOf(ctx context.Context, f frames.Frame) (*http.Request, bool) {
	method, rest, _ := strings.Cut(f.Line, " ")
	target, traceparent, _ := strings.Cut(rest, " ")
	address, err := url.ParseRequestURI(target)
	if err != nil || !strings.HasPrefix(target, "/") {
		return nil, false
	}
	r := c.template.WithContext(ctx)
	r.Method, r.URL, r.ContentLength = method, address, int64(len(f.Body))
	if traceparent != "" {
		r.Header = r.Header.Clone()
		r.Header.Set("Traceparent", traceparent)
	}
	return r, true
}

func (c *connection) forget(requestBytes int) {
	c.mu.Lock()
	c.inFlight--
	c.requestBytes -= requestBytes
	drained := c.draining && c.inFlight == 0
	c.mu.Unlock()
	if drained {
		c.frames.Finish()
	}
}

// drain declines new requests, and closes the connection once the last one is answered.
func (c *connection) drain() {
	c.mu.Lock()
	c.draining = true
	drained := c.inFlight == 0
	c.mu.Unlock()
	if drained {
		c.frames.Finish()
	}
}
