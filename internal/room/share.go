package room

import (
	"context"
	"sync"
)

// share is what one request holds. Its context carries it.
type share struct {
	room   *Room
	copies int

	mu                      sync.Mutex
	result, making, sending hold
	left                    bool
}

type shareKey struct{}

// Enter returns the context for a request, whose result will be in memory that
// many times over while its answer is made. Call leave once the answer has been sent.
func (r *Room) Enter(ctx context.Context, copies int) (entered context.Context, leave func()) {
	s := &share{room: r, copies: copies}
	return context.WithValue(ctx, shareKey{}, s), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.left = true // for work that outlasts its request
		s.release()
	}
}

func (s *share) release() {
	s.result.release()
	s.making.release()
	s.sending.release()
}

// Await waits, for a while and in order of arrival, until a result of that size
// may be made into an answer. Outside a request it has nothing to wait for.
func Await(ctx context.Context, size int) error {
	if size <= Small {
		return nil
	}
	s, entered := ctx.Value(shareKey{}).(*share)
	if !entered {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release() // so that no two requests wait for each other
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.left || !s.result.await(ctx, s.room.results, size) || !s.making.await(ctx, s.room.making, s.copies*size) {
		return ErrFull
	}
	return nil
}

// Keep says that an answer of that size is made, and takes room to send it. It never waits.
func Keep(ctx context.Context, size int) error {
	s, entered := ctx.Value(shareKey{}).(*share)
	if !entered {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.making.release()
	if size > Small && (s.left || !s.takeForSending(size)) {
		return ErrFull
	}
	return nil
}

// takeForSending tries hardest for a medium answer. It may be a claim's, which
// a runner that did not mint its token could not ask for again.
func (s *share) takeForSending(size int) bool {
	if size > Medium {
		return s.sending.try(s.room.large, size)
	}
	return s.sending.try(s.room.medium, size) || s.sending.try(s.room.spare, size)
}
