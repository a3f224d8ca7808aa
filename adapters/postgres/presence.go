package postgres

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
)

const (
	shareEvery = 2 * time.Second
	// fresh is the age up to which a time in memory is given without asking the database.
	fresh     = 3 * onceward.Second
	shareRows = 5000

	upsertPresence = `INSERT INTO onceward_presence AS p (device, seen) SELECT * FROM unnest($1::text[], $2::bigint[])
		ON CONFLICT (device) DO UPDATE SET seen = excluded.seen WHERE p.seen < excluded.seen`
)

// presence keeps last-seen times in memory, and shares them in the background.
type presence struct {
	pool  *pool
	clock store.Clock
	known store.LocalPresence

	mu       sync.Mutex
	unshared map[string]onceward.Instant
}

func (p *presence) Touch(device string, at onceward.Instant) {
	p.known.Touch(device, at)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unshared == nil {
		p.unshared = map[string]onceward.Instant{}
	}
	p.unshared[device] = max(at, p.unshared[device])
}

// LastSeen returns what this node knows even when it fails.
func (p *presence) LastSeen(ctx context.Context, device string) (onceward.Instant, error) {
	known, err := p.known.LastSeen(ctx, device)
	if err != nil || p.clock.Now().Sub(known) < fresh {
		return known, err
	}
	var shared int64
	err = p.pool.row(ctx, `SELECT coalesce(max(seen), 0) FROM onceward_presence WHERE device = $1`, []any{device}, &shared)
	if seen := onceward.Instant(shared); seen > known {
		p.known.Touch(device, seen)
		return seen, err
	}
	return known, err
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
	p.unshared = nil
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
			for _, device := range devices {
				p.Touch(device, unshared[device]) // for the next flush
			}
		}
	}
}
