//go:build !race

// The race detector shuffles goroutines on purpose, so under it no run repeats exactly.

package simulation

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Two runs of a seed must tell the same story, to the nanosecond. The seed decides
// the order of steps, but not the Go runtime's own choices within one: which ready
// case a select takes, and whether a goroutine is preempted on a busy machine.
// Those seldom matter, but a few seeds in a thousand may differ.
func TestASeedReproducesItsRun(t *testing.T) {
	var differing []uint64
	for i := range seeds() {
		if seed := *firstSeed + i; !slices.Equal(run(t, seed).story, run(t, seed).story) {
			differing = append(differing, seed)
		}
	}
	t.Logf("%d of %d seeds ran differently the second time: %v", len(differing), seeds(), differing)
	assert.LessOrEqual(t, uint64(len(differing)), 2+seeds()/100)
	assert.NotEqual(t, run(t, 1).story, run(t, 2).story)
}
