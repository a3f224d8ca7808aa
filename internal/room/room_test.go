package room_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/internal/room"
)

const mib = 1 << 20

// fill has requests take a step until one is refused, and returns their contexts.
func fill(r room.Room, size int, step func(context.Context, int) error) (requests []context.Context) {
	for {
		ctx, leave := r.Enter(context.Background(), 4)
		if step(ctx, size) != nil {
			leave()
			return requests
		}
		requests = append(requests, ctx)
	}
}

func answer(ctx context.Context, size int) error {
	if err := room.Await(ctx, size); err != nil {
		return err
	}
	return room.Keep(ctx, size)
}

func TestAResultWaitsUntilOthersAreMadeButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := room.New(), time.Now()
		making := fill(r, 10*mib, room.Await)
		require.Len(t, making, 3)
		require.Equal(t, 25*time.Second, time.Since(start))

		ctx, _ := r.Enter(t.Context(), 4)
		require.NoError(t, room.Await(ctx, room.Small))
		time.AfterFunc(time.Second, func() { _ = room.Keep(making[0], 10*mib) })
		require.NoError(t, room.Await(ctx, 10*mib))
		require.Equal(t, 26*time.Second, time.Since(start))
	})
}

func TestAStalledConnectionHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := room.New()
		for _, size := range []int{mib, 4 * mib} {
			require.Len(t, fill(r.Shared(), size, answer), 64*mib/size)
			other, start := r.Shared(), time.Now()
			ctx, _ := other.Enter(t.Context(), 4)
			require.NoError(t, answer(ctx, size))
			require.Zero(t, time.Since(start))
		}
	})
}

func TestAMediumAnswerIsSentHoweverFullTheNode(t *testing.T) {
	r := room.New()
	require.Len(t, fill(r, 4*mib, room.Keep), 64)
	require.Len(t, fill(r.Shared(), mib, room.Keep), 128+8)
	require.Len(t, fill(r.Shared(), mib, room.Keep), 8)
	alone, _ := r.Enter(t.Context(), 4)
	require.NoError(t, room.Keep(alone, room.Medium))
	require.ErrorIs(t, room.Keep(alone, room.Medium+1), room.ErrFull)
}

func TestAllRoomComesBackWhateverRequestsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			r := room.New().Shared()
			var requests [5]context.Context
			var leaves [5]func()
			for i := range requests {
				requests[i], leaves[i] = r.Enter(context.Background(), 4*i)
			}
			which, size := rapid.IntRange(0, 4), rapid.SampledFrom([]int{0, room.Small + 1, room.Medium, 10 * mib, 300 * mib})
			t.Repeat(map[string]func(*rapid.T){
				"await": func(t *rapid.T) { _ = room.Await(requests[which.Draw(t, "request")], size.Draw(t, "size")) },
				"keep":  func(t *rapid.T) { _ = room.Keep(requests[which.Draw(t, "request")], size.Draw(t, "size")) },
				"leave": func(t *rapid.T) { leaves[which.Draw(t, "request")]() },
			})
			for i, leave := range leaves {
				leave()
				require.ErrorIs(t, room.Await(requests[i], mib), room.ErrFull, "nothing would give this back")
			}
			require.Len(t, fill(r, 4*mib, room.Keep), 64)
			require.Len(t, fill(r, mib, room.Keep), 128+8)
			require.Len(t, fill(r, mib, room.Await), 32)
		})
	})
}
