package eventstore

import (
	"cmp"
	"slices"
	"sync"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
)

// maxKnownPositions bounds the memory of knownPositions, at 256 KiB.
const maxKnownPositions = 1 << 14

// knownPositions is a sample of the positions in $all that the server has given.
// To the server a position is an offset in a file, and a read from one at which no
// event begins fails with an error that looks like any other. So reads start only here.
type knownPositions struct {
	mu     sync.Mutex
	sorted []esdb.Position
}

func (k *knownPositions) add(p esdb.Position) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.sorted) == maxKnownPositions {
		// Every second one goes, so the rest still span the log. The first, its start, stays.
		for i := range maxKnownPositions / 2 {
			k.sorted[i] = k.sorted[2*i]
		}
		k.sorted = k.sorted[:maxKnownPositions/2]
	}
	if i, found := k.search(p.Commit); !found {
		k.sorted = slices.Insert(k.sorted, i, p)
	}
}

// around returns the nearest known positions at or below commit, and above it.
// above is zero if there is none. commit must not precede the log's start.
func (k *knownPositions) around(commit uint64) (below, above esdb.Position) {
	k.mu.Lock()
	defer k.mu.Unlock()
	i, _ := k.search(commit + 1)
	if i < len(k.sorted) {
		above = k.sorted[i]
	}
	return k.sorted[i-1], above
}

func (k *knownPositions) search(commit uint64) (index int, found bool) {
	return slices.BinarySearchFunc(k.sorted, commit, func(p esdb.Position, commit uint64) int { return cmp.Compare(p.Commit, commit) })
}
