package simulation

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
)

var errReset = errors.New("the connection was reset")

// network carries one process's requests, each to any node. It loses, delays and
// duplicates them, and delivers a request even after its sender has given up or crashed.
type network struct {
	w    *world
	from *process
}

// exchange is one request on its way, and the answer that a node writes.
type exchange struct {
	*httptest.ResponseRecorder
	// answered is closed once the answer is whole, or has become a stream of chunks.
	answered chan struct{}
	streams  bool
	chunks   chan []byte
	cancel   context.CancelFunc
}

func (n network) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // it is in memory
	}
	what := request.URL.RequestURI() + " " + string(body)
	luck, err := n.w.take(ctx, step{by: n.from, what: what, prompt: true})
	if err != nil {
		return nil, err
	}
	if luck.chance(luck.lost) {
		n.w.note("lost request", request.URL.Path)
		return nil, errReset
	}
	if luck.chance(luck.duplicated) {
		n.w.note("duplicate", request.URL.Path)
		n.w.later("duplicate "+what, luck.upTo(longestDelay), func() { n.w.deliver(request, body, what).hangUp() })
	}
	delivered := make(chan *exchange, 1)
	n.w.spawn(func() { delivered <- n.w.deliver(request, body, what) })
	select {
	case x := <-delivered:
		return n.receive(ctx, what, x)
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-n.from.ctx.Done():
		return nil, errCrashed
	}
}

func (n network) receive(ctx context.Context, what string, x *exchange) (*http.Response, error) {
	luck, err := n.w.take(ctx, step{by: n.from, what: "answer to " + what})
	if err != nil || x == nil || luck.chance(luck.lost) {
		x.hangUp()
		return nil, cmp.Or(err, errReset)
	}
	if x.streams {
		return &http.Response{StatusCode: http.StatusOK, Body: &stream{network: n, ctx: ctx, exchange: x}}, nil
	}
	return &http.Response{StatusCode: x.Code, Header: x.Header(), Body: io.NopCloser(x.Body)}, nil
}

// deliver hands a request to any node, and returns when that has answered. It returns nil if the node is down, or crashes first.
func (w *world) deliver(request *http.Request, body []byte, what string) *exchange {
	luck, err := w.take(w.outside.ctx, step{by: w.outside, what: "deliver " + what})
	if err != nil {
		return nil
	}
	to := oneOf(luck.dice, w.nodes...).serving.Load()
	if to == nil {
		return nil
	}
	ctx, hangUp := context.WithCancel(to.p.ctx)
	x := &exchange{ResponseRecorder: httptest.NewRecorder(), answered: make(chan struct{}), chunks: make(chan []byte, 64), cancel: hangUp}
	arrived := request.WithContext(ctx)
	arrived.Body = io.NopCloser(bytes.NewReader(body))
	w.spawn(func() {
		defer hangUp()
		defer close(x.chunks)
		defer func() { // as net/http does for a stream that is broken off
			if cause := recover(); cause != nil && cause != any(http.ErrAbortHandler) {
				panic(cause)
			}
		}()
		if to.api.ServeHTTP(x, arrived); !x.streams && to.p.ctx.Err() == nil {
			w.answered(request.URL.Path, body, x.Code)
			close(x.answered)
		}
	})
	select {
	case <-x.answered:
		return x
	case <-to.p.ctx.Done():
		return nil
	}
}

func (x *exchange) hangUp() {
	if x != nil {
		x.cancel()
	}
}

// Flush makes the answer a stream.
func (x *exchange) Flush() {
	if !x.streams {
		x.streams = true
		close(x.answered)
	}
	select {
	case x.chunks <- bytes.Clone(x.Body.Next(x.Body.Len())):
	default:
		x.hangUp() // nobody is reading
	}
}

// stream is the body of a doorbell. A ring that is lost may or may not break it.
type stream struct {
	network
	ctx      context.Context
	exchange *exchange
}

func (s *stream) Read(p []byte) (int, error) {
	for chunk := range s.exchange.chunks {
		luck, err := s.w.take(s.ctx, step{by: s.from, what: "ring"})
		switch {
		case err != nil:
			return 0, err
		case !luck.chance(luck.lost):
			return copy(p, chunk), nil
		case chunk[0] == ':' || luck.chance(0.5):
			return 0, errReset
		}
	}
	return 0, io.EOF
}

func (s *stream) Close() error {
	s.exchange.hangUp()
	return nil
}
