// Package room bounds the memory of a node's answers, from before their content
// is read until their readers have them. A request's context carries its share.
package room

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward"
)

const (
	// Small is the size up to which an answer needs no room.
	Small = 64 << 10
	// Medium answers have room of their own, so that slow readers of larger ones
	// do not hold them up. A claim's answer is never larger.
	Medium = 2 * onceward.MaxArgsBytes

	forMedium = 64 << 20
	forLarge  = 256 << 20
	// copies is how many times over content is in memory while it becomes an answer.
	copies   = 4
	patience = 10 * time.Second
)

// ErrFull refuses an answer that there is no room for.
var ErrFull = onceward.Refuse(onceward.CodeUnavailable, "too many large answers are waiting to be read; repeat the request")

// Room is that of one node.
type Room struct{ medium, large *semaphore.Weighted }

// New returns an empty Room.
func New() *Room { return &Room{semaphore.NewWeighted(forMedium), semaphore.NewWeighted(forLarge)} }

func (r *Room) partFor(size int) *semaphore.Weighted {
	if size > Medium {
		return r.large
	}
	return r.medium
}

// share is what one request holds.
type share struct {
	room *Room

	mu    sync.Mutex
	part  *semaphore.Weighted
	bytes int64
	left  bool
}

type shareKey struct{}

// Enter returns the context for a request. Call leave once its answer has been sent.
func (r *Room) Enter(ctx context.Context) (entered context.Context, leave func()) {
	s := &share{room: r}
	return context.WithValue(ctx, shareKey{}, s), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.left = true // for work that outlasts its request
		s.shrink(0)
	}
}

// Await waits, for a while and in order of arrival, for room to make an answer
// from content of that size. Outside a request it has nothing to wait for.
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
	s.shrink(0) // so that no two requests wait for each other
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	part, bytes := s.room.partFor(size), int64(copies*size)
	if s.left || part.Acquire(ctx, bytes) != nil {
		return ErrFull
	}
	s.part, s.bytes = part, bytes
	return nil
}

// Keep holds just the room for a finished answer of that size, and reports whether it could. It never waits for any.
func Keep(ctx context.Context, size int) bool {
	s, entered := ctx.Value(shareKey{}).(*share)
	if !entered {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if size <= Small {
		size = 0
	}
	if int64(size) <= s.bytes {
		s.shrink(int64(size))
		return true
	}
	s.shrink(0)
	part, bytes := s.room.partFor(size), min(int64(size), forLarge)
	if s.left || !part.TryAcquire(bytes) {
		return false
	}
	s.part, s.bytes = part, bytes
	return true
}

func (s *share) shrink(to int64) {
	if s.bytes > to {
		s.part.Release(s.bytes - to)
		s.bytes = to
	}
}
