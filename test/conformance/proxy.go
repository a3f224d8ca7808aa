package conformance

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy stands on loopback between a store and its server, and fails on request.
type Proxy struct {
	// Addr is the host and port on which it listens.
	Addr string

	silent atomic.Bool
	trap   atomic.Pointer[trap]
}

type trap struct {
	marker []byte
	caught chan *Request
}

// Request is what a client sent and the proxy held back. Nothing more passes
// on its connection, in either direction.
type Request struct {
	Bytes          []byte
	Client, Server net.Conn
	// Answered is closed when the server next says anything.
	Answered <-chan struct{}
}

// NewProxy starts a proxy to the server at target, for the length of the test.
func NewProxy(t testing.TB, target string) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Proxy{Addr: listener.Addr().String()}
	var running sync.WaitGroup
	done := make(chan struct{})
	t.Cleanup(func() { close(done); listener.Close(); running.Wait() })
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				client.Close()
				continue
			}
			link := &link{proxy: p, client: client, server: server, answered: make(chan struct{})}
			running.Go(link.requests)
			running.Go(link.answers)
			running.Go(func() { <-done; link.close() })
		}
	})
	return p
}

// Silence makes the proxy drop everything, as a dead network does, or stop doing so.
func (p *Proxy) Silence(silent bool) { p.silent.Store(silent) }

// Catch holds back the next request that contains marker.
func (p *Proxy) Catch(marker string) <-chan *Request {
	caught := make(chan *Request, 1)
	p.trap.Store(&trap{marker: []byte(marker), caught: caught})
	return caught
}

type link struct {
	proxy          *Proxy
	client, server net.Conn
	held           atomic.Bool
	answered       chan struct{}
}

func (l *link) requests() {
	for buffer := make([]byte, 1<<16); ; {
		n, err := l.client.Read(buffer)
		if trap := l.proxy.trap.Load(); trap != nil && bytes.Contains(buffer[:n], trap.marker) && l.proxy.trap.CompareAndSwap(trap, nil) {
			l.held.Store(true)
			trap.caught <- &Request{Bytes: buffer[:n], Client: l.client, Server: l.server, Answered: l.answered}
			return
		}
		if !l.pass(l.server, buffer[:n], err) {
			return
		}
	}
}

func (l *link) answers() {
	defer close(l.answered)
	for buffer := make([]byte, 1<<16); ; {
		n, err := l.server.Read(buffer)
		if l.held.Load() || !l.pass(l.client, buffer[:n], err) {
			return
		}
	}
}

// pass forwards what was read, and reports whether the link is still open.
func (l *link) pass(to net.Conn, read []byte, err error) bool {
	if err == nil && !l.proxy.silent.Load() {
		_, err = to.Write(read)
	}
	if err != nil {
		l.close()
	}
	return err == nil
}

func (l *link) close() {
	l.client.Close()
	l.server.Close()
}
