// Package room bounds the memory of a node's answers. A result waits its turn
// before it is read and made into an answer, which takes only the processor's
// time. The answer then needs room until its reader has it, and nobody waits
// for that, so that a slow reader holds up only its own connection.
package room

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward"
)

const (
	// Small is the size up to which an answer needs no room.
	Small = 64 << 10
	// Medium answers have room of their own. A claim's answer is never larger.
	Medium = 2 * onceward.MaxArgsBytes

	forMaking     = 128 << 20
	forMedium     = 128 << 20
	forLarge      = 256 << 20
	forConnection = 64 << 20
	// spare is what a connection may hold in medium answers when the node has no room for them.
	spare = 8 << 20
	// patience ends a wait before the Go client would give up on its request.
	patience = 25 * time.Second
)

// ErrFull refuses an answer that there is no room for.
var ErrFull = onceward.Refuse(onceward.CodeUnavailable, "too many large answers are waiting to be read; repeat the request")

// Room is a node's room, as the requests of one connection see it.
type Room struct {
	making, medium, large part
	// A connection that carries one request at a time has neither of these.
	results, spare part
}

// New returns the empty room of a node, for requests that have a connection each.
func New() Room {
	return Room{making: newPart(forMaking), medium: newPart(forMedium), large: newPart(forLarge)}
}

// Shared returns the room for the requests that share a new connection.
func (r Room) Shared() Room {
	r.results, r.spare = newPart(forConnection), newPart(spare)
	return r
}

// A part is so many bytes. The zero part has no limit.
type part struct {
	free *semaphore.Weighted
	size int
}

func newPart(size int) part { return part{semaphore.NewWeighted(int64(size)), size} }

// A hold is bytes of a part. One that would be larger takes all of it.
type hold struct {
	of    *semaphore.Weighted
	bytes int64
}

func (h *hold) await(ctx context.Context, p part, bytes int) bool {
	return h.take(p, bytes, func(n int64) bool { return p.free.Acquire(ctx, n) == nil })
}

func (h *hold) try(p part, bytes int) bool { return h.take(p, bytes, p.free.TryAcquire) }

func (h *hold) take(p part, bytes int, acquire func(int64) bool) bool {
	h.release()
	n := int64(min(bytes, p.size))
	if n > 0 && !acquire(n) {
		return false
	}
	*h = hold{p.free, n}
	return true
}

func (h *hold) release() {
	if h.bytes > 0 {
		h.of.Release(h.bytes)
		h.bytes = 0
	}
}
