package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/wake"
)

// A device's rows are written when it comes into touch with a node, and when it has been silent
// there for store.InTouchFor. In between, other nodes take it to have been seen when that node last
// heard from any device. So a node with 50,000 idle desktops writes one row every shareEvery.
//
// Presence is a hint, so its commits wait for neither the disk nor a standby. A node numbers
// its writes, and when it finds that one was lost it writes all its devices again.
const (
	shareEvery = 2 * time.Second
	// shareSpacing is the least time between two writes for devices that have just come into touch.
	shareSpacing = 20 * time.Millisecond
	shareRows    = 5000
	// trustFor is how long a node goes by what it has heard of a device, without asking the database.
	trustFor = 3 * time.Second
	// retireAfter is how long a node must have been silent for another to remove its rows.
	retireAfter = 10 * time.Minute

	keepLatest = ` ON CONFLICT (device) DO UPDATE SET seen = excluded.seen WHERE p.seen < excluded.seen`
	// shareContacts returns the node's round before this one.
	shareContacts = `WITH changed AS (SELECT * FROM unnest($4::text[], $5::bigint[], $6::boolean[]) AS t (device, seen, in_touch)),
		times AS (INSERT INTO onceward_presence AS p SELECT device, seen FROM changed` + keepLatest + `),
		begun AS (INSERT INTO onceward_contacts SELECT device, $1 FROM changed WHERE in_touch ON CONFLICT DO NOTHING),
		ended AS (DELETE FROM onceward_contacts WHERE node = $1 AND device = ANY (ARRAY(SELECT device FROM changed WHERE NOT in_touch))),
		node AS (INSERT INTO onceward_nodes VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET round = excluded.round, seen = excluded.seen)
		SELECT coalesce((SELECT round FROM onceward_nodes WHERE id = $1), 0), set_config('synchronous_commit', 'off', true)`
	retireNodes = `WITH gone AS (DELETE FROM onceward_nodes WHERE seen < $1 RETURNING id, seen),
		ended AS (DELETE FROM onceward_contacts USING gone WHERE node = id RETURNING device, seen)
		INSERT INTO onceward_presence AS p SELECT device, max(seen) FROM ended, set_config('synchronous_commit', 'off', true)
		GROUP BY device ORDER BY device` + keepLatest
	// selectSeen returns a device's own time, and the latest of the other nodes that it is in touch with.
	selectSeen = `SELECT coalesce((SELECT seen FROM onceward_presence WHERE device = $1), 0),
		coalesce((SELECT max(seen) FROM onceward_contacts JOIN onceward_nodes ON id = node WHERE device = $1 AND node <> $2), 0)`
)

// presence keeps last-seen times in memory, and shares them in the background.
type presence struct {
	pool *pool
	node string
	// begun holds a signal when a device has come into touch.
	begun chan struct{}

	mu     sync.Mutex
	local  map[string]*contact
	latest onceward.Instant

	// sharing is held through a flush, and guards the rest.
	sharing      sync.Mutex
	round        int64
	sharedLatest onceward.Instant
}

// contact is a device that this node has heard from, and what the database says of that.
type contact struct {
	// at is on the store's clock, and learned on this node's own.
	at      onceward.Instant
	learned time.Time

	isShared, isSharedInTouch bool
}

type contactChange struct {
	device  string
	seen    onceward.Instant
	inTouch bool
}

func newPresence(pool *pool) *presence {
	return &presence{pool: pool, node: rand.Text(), begun: make(chan struct{}, 1), local: map[string]*contact{}}
}

func (p *presence) Touch(device string, at onceward.Instant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.local[device]
	if c == nil {
		c = &contact{}
		p.local[strings.Clone(device)] = c // the id may be part of a far larger string
	}
	c.at, c.learned, p.latest = max(at, c.at), time.Now(), max(at, p.latest)
	if !c.isSharedInTouch {
		c.isShared = false
		wake.Up(p.begun)
	}
}

// LastSeen returns what this node knows even when it fails.
func (p *presence) LastSeen(ctx context.Context, device string) (onceward.Instant, error) {
	p.mu.Lock()
	known := *cmp.Or(p.local[device], &contact{})
	p.mu.Unlock()
	if time.Since(known.learned) < trustFor {
		return known.at, nil
	}
	var own, ofNodes onceward.Instant
	err := p.pool.row(ctx, selectSeen, []any{device, p.node}, &own, &ofNodes)
	return max(known.at, own, ofNodes), err
}

// share writes what has changed until ctx ends, and then that no device is in touch with this node.
func (p *presence) share(ctx context.Context) {
	for nextRetirement := time.Now().Add(retireAfter); sleep.For(ctx, shareSpacing); {
		select {
		case <-p.begun:
		case <-time.After(shareEvery):
		case <-ctx.Done():
			continue
		}
		if p.flush(ctx, store.InTouchFor.Duration()); time.Now().After(nextRetirement) {
			nextRetirement = time.Now().Add(retireAfter)
			_ = p.retireNodes(ctx) // the rows do no harm until the next time
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	p.flush(last, 0)
}

// flush takes a device to be in touch if it has been heard from within inTouchFor.
func (p *presence) flush(ctx context.Context, inTouchFor time.Duration) {
	p.sharing.Lock()
	defer p.sharing.Unlock()
	changes, latest := p.takeChanges(inTouchFor)
	// Every node locks rows in the same order, so that two flushes cannot deadlock.
	slices.SortFunc(changes, func(a, b contactChange) int { return strings.Compare(a.device, b.device) })
	for len(changes) > 0 || latest != p.sharedLatest {
		some := changes[:min(len(changes), shareRows)]
		if !p.write(ctx, some, latest) {
			p.shareAllAgain()
			return
		}
		changes, p.sharedLatest = changes[len(some):], latest
	}
}

func (p *presence) takeChanges(inTouchFor time.Duration) (changes []contactChange, latest onceward.Instant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	for device, c := range p.local {
		if inTouch := now.Sub(c.learned) < inTouchFor; !c.isShared || inTouch != c.isSharedInTouch {
			c.isShared, c.isSharedInTouch = true, inTouch
			changes = append(changes, contactChange{device, c.at, inTouch})
		}
	}
	return changes, p.latest
}

// write reports whether the database now has this write and all before it.
func (p *presence) write(ctx context.Context, changes []contactChange, latest onceward.Instant) bool {
	devices, times, inTouch := make([]string, len(changes)), make([]int64, len(changes)), make([]bool, len(changes))
	for i, change := range changes {
		devices[i], times[i], inTouch[i] = change.device, int64(change.seen), change.inTouch
	}
	var before int64
	if p.pool.row(ctx, shareContacts, []any{p.node, p.round + 1, latest, devices, times, inTouch}, &before, nil) != nil {
		return false
	}
	p.round++
	return before == p.round-1
}

func (p *presence) shareAllAgain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.local {
		c.isShared = false
	}
}

// retireNodes removes the rows of nodes that died with devices in touch.
func (p *presence) retireNodes(ctx context.Context) error {
	p.mu.Lock()
	before := p.latest.Add(-onceward.MillisOf(retireAfter))
	p.mu.Unlock()
	return p.pool.row(ctx, retireNodes, []any{before})
}
