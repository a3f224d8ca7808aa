package eventlog

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const (
	// Past cachedEvents in all, the cache drops streams that have been idle for
	// idleAfter. It never drops one in use, which would have to be read again at once.
	cachedEvents = 50_000
	idleAfter    = 3 * time.Second
)

// Cache is the Source of aggregates that take their whole stream to restore. It
// keeps those in use, and the feed keeps them current through Follow.
type Cache[S domain.Aggregate[S]] struct {
	log   store.Log
	codec events.Codec

	mu      sync.Mutex
	entries *simplelru.LRU[events.Stream, *cached[S]]
	weight  int64
}

type cached[S domain.Aggregate[S]] struct {
	snapshot Snapshot[S]
	loaded   bool
	// announced is the newest version that the feed has shown. It is ahead of the
	// snapshot if events came while the stream was being read.
	announced int64
	reading   chan struct{} // set while one goroutine reads for all
	usedAt    time.Time
}

func (c *cached[S]) isCurrent() bool { return c.loaded && c.snapshot.Version >= c.announced }

// NewCache returns an empty cache.
func NewCache[S domain.Aggregate[S]](log store.Log, codec events.Codec) *Cache[S] {
	entries, _ := simplelru.NewLRU[events.Stream, *cached[S]](math.MaxInt, nil) // it fails only for a size below 1
	return &Cache[S]{log: log, codec: codec, entries: entries}
}

// Load returns the aggregate, reading from the store only what the cache lacks.
func (c *Cache[S]) Load(ctx context.Context, stream events.Stream) (Snapshot[S], error) {
	for {
		c.mu.Lock()
		entry := c.use(stream)
		snapshot, current, reading := entry.snapshot, entry.isCurrent(), entry.reading
		if !current && reading == nil {
			entry.reading = make(chan struct{})
		}
		c.mu.Unlock()

		switch {
		case current:
			return snapshot, nil
		case reading == nil:
			if err := c.refill(ctx, stream, entry, snapshot); err != nil {
				return Snapshot[S]{}, err
			}
		default:
			select {
			case <-reading:
			case <-ctx.Done():
				return Snapshot[S]{}, ctx.Err()
			}
		}
	}
}

// Put stores a snapshot that has just been committed, so that Follow need not evolve it again.
func (c *Cache[S]) Put(stream events.Stream, snapshot Snapshot[S]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, known := c.entries.Peek(stream); known {
		c.raise(entry, snapshot)
	}
}

// Follow moves the cached aggregates past a batch of the feed.
func (c *Cache[S]) Follow(batch []events.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range batch {
		if entry, known := c.entries.Peek(e.Stream); known {
			entry.announced = e.Version
			if e.Version == entry.snapshot.Version+1 {
				c.raise(entry, entry.snapshot.Evolve(e))
			}
		}
	}
}

// Retire drops a stream that is done with, if the cache is full and the stream ends at version.
func (c *Cache[S]) Retire(stream events.Stream, version int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, known := c.entries.Peek(stream); known && entry.reading == nil && entry.snapshot.Version == version && c.weight > cachedEvents {
		c.drop(stream, entry)
	}
}

func (c *Cache[S]) drop(stream events.Stream, entry *cached[S]) {
	c.entries.Remove(stream)
	c.weight -= 1 + entry.snapshot.Version
}

func (c *Cache[S]) peek(stream events.Stream) (snapshot Snapshot[S], known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, known := c.entries.Peek(stream)
	if !known {
		return Snapshot[S]{}, false
	}
	return entry.snapshot, true
}

func (c *Cache[S]) use(stream events.Stream) *cached[S] {
	now := time.Now()
	entry, known := c.entries.Get(stream)
	if !known {
		entry = &cached[S]{}
		c.entries.Add(stream, entry)
		c.weight++
	}
	entry.usedAt = now
	for c.weight > cachedEvents {
		name, oldest, _ := c.entries.GetOldest()
		if now.Sub(oldest.usedAt) < idleAfter || oldest.reading != nil {
			break
		}
		c.drop(name, oldest)
	}
	return entry
}

func (c *Cache[S]) raise(entry *cached[S], snapshot Snapshot[S]) {
	if grown := snapshot.Version - entry.snapshot.Version; grown > 0 {
		entry.snapshot, c.weight = snapshot, c.weight+grown
	}
}

func (c *Cache[S]) refill(ctx context.Context, stream events.Stream, entry *cached[S], snapshot Snapshot[S]) error {
	err := ReadStream(ctx, c.log, c.codec, stream, snapshot.Version, func(e events.Event) bool {
		snapshot = snapshot.Evolve(e)
		return true
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raise(entry, snapshot)
	entry.loaded = entry.loaded || err == nil
	close(entry.reading)
	entry.reading = nil
	return err
}

// ReadStream passes visit, in order, each event of a stream whose version is
// above after, until visit returns false.
func ReadStream(ctx context.Context, log store.Log, codec events.Codec, stream events.Stream, after int64, visit func(events.Event) bool) error {
	for {
		records, err := within(ctx, 5*readTimeout, func(ctx context.Context) ([]events.Record, error) {
			return log.ReadStream(ctx, stream, after, pageSize)
		})
		if err != nil {
			return err
		}
		for _, record := range records {
			e, err := codec.Decode(record)
			if err != nil || !visit(e) {
				return err
			}
			after = e.Version
		}
		if len(records) < pageSize {
			return nil
		}
	}
}
