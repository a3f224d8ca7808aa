// Package quota bounds the memory that a node spends on large answers.
//
// An answer needs memory twice. While it is built, its result is read and copied
// several times; that takes only processor time, so a request waits its turn for
// it. While it is sent, it stays in memory for as long as its reader takes; nobody
// waits for that, or one slow reader would hold up every other.
package quota

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward"
)

const (
	// Small is the size up to which an answer needs no quota.
	Small = 64 << 10
	// Medium answers have a budget of their own. A claim's answer is never larger.
	Medium = 2 * onceward.MaxArgsBytes

	forBuilding   = 128 << 20
	forMedium     = 128 << 20
	forLarge      = 256 << 20
	forConnection = 64 << 20
	// forOverflow is what one connection may have in medium answers when the node's budget for them is spent.
	forOverflow = 8 << 20

	// waitTimeout ends a wait before the Go client would give up on its request.
	waitTimeout = 25 * time.Second
)

// ErrFull refuses an answer that there is no memory for.
var ErrFull = onceward.Refuse(onceward.CodeUnavailable, "too many large answers are waiting to be read; repeat the request")

// Pool is a node's quota, as the requests of one connection see it. The zero Pool has no limit.
type Pool struct {
	building, medium, large budget
	// A connection that carries one request at a time has neither of these.
	results, overflow budget
}

// New returns the quota of a node, for requests that have a connection each.
func New() Pool {
	return Pool{building: newBudget(forBuilding), medium: newBudget(forMedium), large: newBudget(forLarge)}
}

// ForConnection returns the quota of the requests that share a new multiplexed connection.
func (p Pool) ForConnection() Pool {
	p.results, p.overflow = newBudget(forConnection), newBudget(forOverflow)
	return p
}

// A budget is a number of bytes. The zero budget has no limit.
type budget struct {
	free *semaphore.Weighted
	size int
}

func newBudget(size int) budget { return budget{semaphore.NewWeighted(int64(size)), size} }

// A reservation is bytes taken from a budget. One that is larger than the budget takes all of it.
type reservation struct {
	of    *semaphore.Weighted
	bytes int64
}

func (r *reservation) await(ctx context.Context, b budget, bytes int) bool {
	return r.take(b, bytes, func(n int64) bool { return b.free.Acquire(ctx, n) == nil })
}

func (r *reservation) try(b budget, bytes int) bool { return r.take(b, bytes, b.free.TryAcquire) }

func (r *reservation) take(b budget, bytes int, acquire func(int64) bool) bool {
	r.release()
	n := int64(min(bytes, b.size))
	if n > 0 && !acquire(n) {
		return false
	}
	*r = reservation{b.free, n}
	return true
}

func (r *reservation) release() {
	if r.bytes > 0 {
		r.of.Release(r.bytes)
		r.bytes = 0
	}
}
