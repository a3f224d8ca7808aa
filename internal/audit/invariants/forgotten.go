package invariants

import (
	"crypto/sha256"

	"github.com/onceward/onceward/events"
)

// forgotten holds the SHA-256 of each stream whose state was dropped. With a
// shorter hash, a new stream could be mistaken for one that begins a second time.
type forgotten map[[sha256.Size]byte]struct{}

func newForgotten() forgotten { return forgotten{} }

func (f forgotten) add(stream events.Stream) { f[sha256.Sum256([]byte(stream))] = struct{}{} }

func (f forgotten) has(stream events.Stream) bool {
	_, ok := f[sha256.Sum256([]byte(stream))]
	return ok
}
