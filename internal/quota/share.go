package quota

import (
	"context"
	"net/http"
	"sync"
)

// Share is what one request has of a Pool. A nil Share has no limit.
type Share struct {
	pool   *Pool
	copies int

	mu                        sync.Mutex
	result, building, sending reservation
	closed                    bool
}

// Open returns the share of a request whose result will be in memory that many
// times over while its answer is built. Close it once the answer has been sent.
func (p *Pool) Open(copies int) *Share { return &Share{pool: p, copies: copies} }

// Close gives back all that the request has. Work that outlasts its request gets no more.
func (s *Share) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.release()
}

func (s *Share) release() {
	s.result.release()
	s.building.release()
	s.sending.release()
}

// ReserveToBuild waits, for a while and in order of arrival, until a result of that size may be made into an answer.
func (s *Share) ReserveToBuild(ctx context.Context, size int) error {
	if s == nil || size <= Small {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release() // so that no two requests wait for each other
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	if s.closed || !s.result.await(ctx, s.pool.results, size) || !s.building.await(ctx, s.pool.building, s.copies*size) {
		return ErrFull
	}
	return nil
}

// ReserveToSend says that an answer of that size is built, and takes the memory to send it. It never waits.
func (s *Share) ReserveToSend(size int) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.building.release()
	if size > Small && (s.closed || !s.takeForSending(size)) {
		return ErrFull
	}
	return nil
}

// takeForSending tries hardest for a medium answer. It may be a claim's, which
// a runner that did not mint its token could not ask for again.
func (s *Share) takeForSending(size int) bool {
	if size > Medium {
		return s.sending.try(s.pool.large, size)
	}
	return s.sending.try(s.pool.medium, size) || s.sending.try(s.pool.overflow, size)
}

// Writer returns w with ReserveToSend before each write. A write that gets no
// memory fails as if the reader had gone, since its answer may have begun.
func (s *Share) Writer(w http.ResponseWriter) http.ResponseWriter { return writer{w, s} }

type writer struct {
	http.ResponseWriter
	share *Share
}

func (w writer) Write(p []byte) (int, error) {
	if err := w.share.ReserveToSend(len(p)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap is for http.ResponseController.
func (w writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }
