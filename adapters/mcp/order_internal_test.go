package mcp

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRequestsPassInTheOrderOfTheirIdsHoweverTheyArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Some never arrive, as when they go to another node.
		arriving := rapid.SliceOfNDistinct(rapid.Int64Range(1, 9), 1, 9, rapid.ID).Draw(t, "ids")
		rapid.SyncTest(t, func(t *rapid.T) {
			s := newSequence()
			s.begin([]byte("0"))
			var passed []int64
			var requests sync.WaitGroup
			for _, id := range arriving {
				requests.Go(func() {
					defer s.pass(id)
					if !s.arrive(id) {
						_ = s.await(context.Background(), id, gapTimeout) // it never ends
					}
					passed = append(passed, id)
				})
				time.Sleep(gapTimeout / 10)
			}
			requests.Wait()
			require.Equal(t, slices.Sorted(slices.Values(arriving)), passed)
		})
	})
}
