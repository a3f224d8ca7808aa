package room_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/room"
)

const (
	largest = onceward.MaxBodyBytes
	// fitAtOnce is how many of the largest answers an empty room holds.
	fitAtOnce = 25
)

// fill takes room for answers of that size until there is none, and returns how to give back each.
func fill(r *room.Room, size int) (leaves []func()) {
	for {
		ctx, leave := r.Enter(context.Background())
		if !room.Keep(ctx, size) {
			return leaves
		}
		leaves = append(leaves, leave)
	}
}

func TestARequestWaitsForRoomButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := room.New(), time.Now()
		readers := fill(r, largest)
		ctx, leave := r.Enter(t.Context())
		defer leave()
		require.ErrorIs(t, room.Await(ctx, largest), room.ErrFull)
		require.Equal(t, 10*time.Second, time.Since(start))

		for _, reader := range readers {
			time.AfterFunc(time.Second, reader)
		}
		require.NoError(t, room.Await(ctx, largest))
		require.Equal(t, 11*time.Second, time.Since(start))
	})
}

func TestLargeAnswersHoldUpNoSmallerOnes(t *testing.T) {
	r := room.New()
	fill(r, room.Medium+1)
	ctx, leave := r.Enter(t.Context())
	defer leave()
	require.NoError(t, room.Await(ctx, room.Medium))
	fill(r, room.Small+1)
	require.NoError(t, room.Await(ctx, room.Small))
	require.True(t, room.Keep(ctx, room.Small))
}

func TestAnAnswerTakesMoreRoomToMakeThanToSend(t *testing.T) {
	r := room.New()
	ctx, leave := r.Enter(t.Context())
	defer leave()
	require.NoError(t, room.Await(ctx, largest))
	require.Len(t, fill(r, largest), fitAtOnce-4)
	require.True(t, room.Keep(ctx, largest))
	require.Len(t, fill(r, largest), 3)
}

func TestAllRoomComesBackWhateverRequestsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := room.New()
		var requests [3]context.Context
		var leaves [3]func()
		for i := range requests {
			requests[i], leaves[i] = r.Enter(context.Background())
		}
		which, size := rapid.IntRange(0, 2), rapid.SampledFrom([]int{0, room.Small + 1, room.Medium, room.Medium + 1, largest})
		t.Repeat(map[string]func(*rapid.T){
			"await": func(t *rapid.T) { _ = room.Await(requests[which.Draw(t, "request")], size.Draw(t, "size")) },
			"keep":  func(t *rapid.T) { room.Keep(requests[which.Draw(t, "request")], size.Draw(t, "size")) },
			"leave": func(t *rapid.T) { leaves[which.Draw(t, "request")]() },
		})
		for i, leave := range leaves {
			leave()
			require.ErrorIs(t, room.Await(requests[i], largest), room.ErrFull, "nothing would give this back")
		}
		require.Len(t, fill(r, 4<<20), 64)
		require.Len(t, fill(r, 1<<20), 64)
	})
}
