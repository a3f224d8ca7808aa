package mcp

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/admission"
)

const (
	// keepAliveEvery is well under the read timeouts of proxies.
	keepAliveEvery = 5 * time.Second
	// writeTimeout is how long a client may take over one message.
	writeTimeout = 2 * time.Minute
)

// stream is the response to a request. The SDK writes one message with each Write, and stream adds comments between them.
type stream struct {
	http.ResponseWriter
	request context.Context
	ticket  *admission.Ticket

	mu        sync.Mutex
	lastWrite time.Time
	// waiting is set from begin until the answer is built.
	waiting bool
	// unsent counts the answers that are built and not yet written.
	unsent         int
	failed, closed bool
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.waiting {
		s.unsent = max(s.unsent-1, 0)
		s.ticket.ChargeAnswer(len(p))
	}
	return s.write(p)
}

func (s *stream) write(p []byte) (n int, err error) {
	// A write to a client that has left can succeed. One that leaves just after the write has what it came for.
	if s.closed || s.request.Err() != nil {
		s.failed = true
		return 0, net.ErrClosed
	}
	control := http.NewResponseController(s.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // if it fails, so does the write
	if n, err = s.ResponseWriter.Write(p); err == nil {
		err = control.Flush()
	}
	s.lastWrite, s.failed = time.Now(), s.failed || err != nil
	return n, err
}

// begin sends the headers of a stream that is about to wait.
func (s *stream) begin() {
	s.mu.Lock()
	s.waiting = true
	s.mu.Unlock()
	s.keepAlive()
}

// keepAlive sends a comment if the stream has been silent for a while.
func (s *stream) keepAlive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.lastWrite) >= keepAliveEvery {
		_, _ = s.write([]byte(": waiting\n\n")) // if it fails, the request ends
	}
}

// expectAnswer says that the next message is an answer.
func (s *stream) expectAnswer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting, s.unsent = false, s.unsent+1
}

// close refuses further writes, and reports whether every answer was written to a client that was still there.
func (s *stream) close() (sent bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.unsent == 0 && !s.failed
}
