package conformance

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/frames"
)

// route is the last word of a path of the device protocol.
type route string

const (
	register route = "devices"
	inbox    route = "inbox"
	stream   route = "stream"
	claim    route = "claim"
	complete route = "complete"
)

// request is one that the desktop made.
type request struct {
	route route
	body  []byte
	at    time.Time
}

// answer is what the desktop gets. With the zero answer, its connection breaks instead.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// fault answers a request in the server's place. forward asks the server.
type fault func(r request, forward func() answer) answer

// doorbell is how the doorbell behaves.
type doorbell int

const (
	rings doorbell = iota
	silent
	down
)

// proxy stands between the desktop and the server.
type proxy struct {
	transport http.Transport

	mu       sync.Mutex
	server   *url.URL
	fault    fault
	doorbell doorbell
	// listening holds what ends each open doorbell.
	listening map[*http.Request]context.CancelFunc
	requests  []request
	// timings replace those of the registration that are not zero.
	timings api.Registered
}

func (p *proxy) with(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *proxy) setFault(f fault) { p.with(func() { p.fault = f }) }

// setDoorbell also breaks the doorbells that are open.
func (p *proxy) setDoorbell(d doorbell) {
	p.with(func() {
		p.doorbell = d
		for _, end := range p.listening {
			end()
		}
	})
}

func (p *proxy) isListening() (open bool) {
	p.with(func() { open = len(p.listening) > 0 })
	return open
}

// seen returns the requests to a route so far, whether or not they reached the server.
func (p *proxy) seen(to route) (requests []request) {
	p.with(func() { requests = slices.Clone(p.requests) })
	return slices.DeleteFunc(requests, func(r request) bool { return r.route != to })
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == frames.Path { // as a proxy without WebSockets would, so that every request can be seen
		http.NotFound(w, r)
		return
	}
	if route(path.Base(r.URL.Path)) == stream {
		p.serveDoorbell(w, r)
		return
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, onceward.MaxBodyBytes+1))
	if err != nil {
		return
	}
	seen := request{route(path.Base(r.URL.Path)), body, time.Now()}
	var f fault
	p.with(func() { p.requests, f = append(p.requests, seen), p.fault })
	if f == nil {
		f = func(_ request, forward func() answer) answer { return forward() }
	}
	got := f(seen, func() answer { return p.forward(r, seen) })
	if got.status == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), got.header)
	w.Header().Del("Content-Length")
	w.WriteHeader(got.status)
	_, _ = w.Write(got.body) // the desktop may have been killed
}

func (p *proxy) forward(r *http.Request, seen request) answer {
	out := r.Clone(r.Context())
	out.RequestURI, out.Body, out.ContentLength = "", io.NopCloser(bytes.NewReader(seen.body)), int64(len(seen.body))
	out.Header.Del("Accept-Encoding")
	var timings api.Registered
	p.with(func() { out.URL.Scheme, out.URL.Host, timings = p.server.Scheme, p.server.Host, p.timings })
	response, err := p.transport.RoundTrip(out)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}
	}
	got := answer{response.StatusCode, response.Header, body}
	if seen.route != register {
		return got
	}
	return altered(got, func(r *api.Registered) {
		r.LeaseRenew, r.Reconcile = cmp.Or(timings.LeaseRenew, r.LeaseRenew), cmp.Or(timings.Reconcile, r.Reconcile)
		r.IdleReconcile = r.Reconcile
	})
}

func (p *proxy) serveDoorbell(w http.ResponseWriter, r *http.Request) {
	ctx, end := context.WithCancel(r.Context())
	defer end()
	var mode doorbell
	var server *url.URL
	p.with(func() {
		if mode, server = p.doorbell, p.server; mode != down {
			p.listening[r] = end
		}
	})
	if mode == down {
		panic(http.ErrAbortHandler)
	}
	defer p.with(func() { delete(p.listening, r) })
	relay := httputil.NewSingleHostReverseProxy(server)
	relay.Transport, relay.ErrorLog = &p.transport, log.New(io.Discard, "", 0)
	if mode == silent {
		relay.ModifyResponse = withoutRings
	}
	relay.ServeHTTP(w, r.WithContext(ctx))
}

// withoutRings passes on only the comments of a doorbell: its greeting and its heartbeats.
func withoutRings(response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return nil
	}
	all := response.Body
	comments, passed := io.Pipe()
	response.Body = comments
	go func() {
		defer all.Close()
		lines := bufio.NewScanner(all)
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), ":") {
				_, _ = io.WriteString(passed, lines.Text()+"\n\n") // once the desktop has left, the scan ends too
			}
		}
		passed.CloseWithError(lines.Err())
	}()
	return nil
}
