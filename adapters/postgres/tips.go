package postgres

import (
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// tipsKept bounds the memory spent on saving a search for each entry of an append.
const tipsKept = 1 << 14

// tips remembers the versions that streams had when the log ended at head. The
// database believes them only while it still ends there. Like all that a node
// remembers, they hold unless the log loses events.
type tips struct {
	mu       sync.Mutex
	head     events.Position
	versions *simplelru.LRU[events.Stream, int64]
}

func newTips() *tips {
	versions, _ := simplelru.NewLRU[events.Stream, int64](tipsKept, nil) // Only a size below 1 fails.
	return &tips{versions: versions}
}

// vouch reports which entries of a batch expect the version that their stream had at head.
func (t *tips) vouch(batch []store.Append) (head events.Position, fit []bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fit = make([]bool, len(batch))
	for i, entry := range batch {
		version, known := t.versions.Peek(entry.Stream)
		fit[i] = known && version == entry.Expected
	}
	return t.head, fit
}

// note takes in an entry that was written, ending at last.
func (t *tips) note(entry store.Append, last events.Position) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last-events.Position(len(entry.Records)) != t.head { // others have written in between
		t.versions.Purge()
	}
	t.head = last
	t.versions.Add(events.Stream(strings.Clone(string(entry.Stream))), entry.Expected+int64(len(entry.Records)))
}
