package invariants

import (
	"hash/maphash"

	"github.com/onceward/onceward/events"
)

// forgotten holds a 64-bit hash of each stream whose state was dropped. The seed is
// random, so no name can be chosen to collide, and a chance collision does not recur.
type forgotten struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

func newForgotten() forgotten { return forgotten{maphash.MakeSeed(), map[uint64]struct{}{}} }

func (f forgotten) add(stream events.Stream) {
	f.hashes[maphash.String(f.seed, string(stream))] = struct{}{}
}

func (f forgotten) has(stream events.Stream) bool {
	_, ok := f.hashes[maphash.String(f.seed, string(stream))]
	return ok
}
