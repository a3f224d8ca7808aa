package commands

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/onceward/onceward/internal/store"
)

// scrubber lets all who wait share one scrub, since one may rewrite every payload.
type scrubber struct {
	begun atomic.Int64

	mu        sync.Mutex
	completed int64
}

// scrub returns once a scrub that began after the call has completed.
func (s *scrubber) scrub(ctx context.Context, payloads store.Payloads) error {
	tooEarly := s.begun.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.completed > tooEarly {
		return nil
	}
	number := s.begun.Add(1)
	if err := payloads.Scrub(ctx); err != nil {
		return err
	}
	s.completed = number
	return nil
}
