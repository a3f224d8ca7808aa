package content

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
)

// leastWeight is what a cache counts for small content, which bounds its number of entries.
const leastWeight = 8 << 10

// Cache keeps content in memory, or what was decoded from it, until the vault forgets. It is safe for concurrent use.
type Cache[T any] struct {
	limit int

	mu      sync.Mutex
	entries *simplelru.LRU[ulid.ULID, weighed[T]]
	weight  int
	// purges tells a reader whether what it has read may have been erased since.
	purges int
}

type weighed[T any] struct {
	value  T
	weight int
}

// NewCache returns a cache of limit bytes of content. Call it before v is in use.
func NewCache[T any](v *Vault, limit int) *Cache[T] {
	c := &Cache[T]{limit: limit}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ ulid.ULID, e weighed[T]) { c.weight -= e.weight }) // it fails only for a size below 1
	v.purges = append(v.purges, c.purge)
	return c
}

// Load returns the value for the content that ref points to, calling read unless it is kept. The value is shared: never change it.
func (c *Cache[T]) Load(ref events.Ref, read func() (T, error)) (T, error) {
	value, found, purges := c.get(ref)
	if found {
		return value, nil
	}
	value, err := read()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.purges == purges {
		c.keep(ref, value)
	}
	return value, err
}

func (c *Cache[T]) get(ref events.Ref) (value T, found bool, purges int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries.Get(ref.ID)
	return e.value, found, c.purges
}

func (c *Cache[T]) add(ref events.Ref, value T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(ref, value)
}

func (c *Cache[T]) keep(ref events.Ref, value T) {
	c.entries.Remove(ref.ID)
	weight := max(ref.Size, leastWeight)
	c.entries.Add(ref.ID, weighed[T]{value, weight})
	for c.weight += weight; c.weight > c.limit; {
		c.entries.RemoveOldest()
	}
}

func (c *Cache[T]) purge() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Purge()
	c.purges++
}
