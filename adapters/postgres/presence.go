package postgres

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/sleep"
)

const (
	shareEvery = 2 * time.Second
	// trustLocalFor is how long after hearing from a device this node answers without asking the database.
	trustLocalFor = 3 * time.Second
	shareRows     = 5000

	// Presence is a hint, so its commit waits for neither the disk nor a standby.
	upsertPresence = `INSERT INTO onceward_presence AS p (device, seen)
		SELECT t.* FROM unnest($1::text[], $2::bigint[]) AS t, set_config('synchronous_commit', 'off', true)
		ON CONFLICT (device) DO UPDATE SET seen = excluded.seen WHERE p.seen < excluded.seen`
)

// presence keeps last-seen times in memory, and shares them in the background.
type presence struct {
	pool *pool

	mu       sync.Mutex
	local    map[string]contact
	unshared map[string]onceward.Instant
}

// contact is when this node last heard from a device, on the store's clock and on its own.
type contact struct {
	at    onceward.Instant
	local time.Time
}

func newPresence(pool *pool) *presence {
	return &presence{pool: pool, local: map[string]contact{}, unshared: map[string]onceward.Instant{}}
}

func (p *presence) Touch(device string, at onceward.Instant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at = max(at, p.local[device].at)
	p.local[device], p.unshared[device] = contact{at, time.Now()}, at
}

// LastSeen returns what this node knows even when it fails.
func (p *presence) LastSeen(ctx context.Context, device string) (onceward.Instant, error) {
	p.mu.Lock()
	known := p.local[device]
	p.mu.Unlock()
	if time.Since(known.local) < trustLocalFor {
		return known.at, nil
	}
	var shared onceward.Instant
	err := p.pool.row(ctx, `SELECT coalesce(max(seen), 0) FROM onceward_presence WHERE device = $1`, []any{device}, &shared)
	return max(known.at, shared), err
}

// share writes new times to the database until ctx ends, and once more then.
func (p *presence) share(ctx context.Context) {
	for sleep.For(ctx, shareEvery) {
		p.flush(ctx)
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	p.flush(last)
}

func (p *presence) flush(ctx context.Context) {
	p.mu.Lock()
	unshared := p.unshared
	p.unshared = map[string]onceward.Instant{}
	p.mu.Unlock()

	var err error
	// Every node locks rows in the same order, so that two flushes cannot deadlock.
	for devices := range slices.Chunk(slices.Sorted(maps.Keys(unshared)), shareRows) {
		times := make([]int64, len(devices))
		for i, device := range devices {
			times[i] = int64(unshared[device])
		}
		if err == nil {
			err = p.pool.row(ctx, upsertPresence, []any{devices, times})
		}
		if err != nil {
			p.shareAgain(devices)
		}
	}
}

// shareAgain leaves devices for the next flush.
func (p *presence) shareAgain(devices []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, device := range devices {
		p.unshared[device] = p.local[device].at
	}
}
