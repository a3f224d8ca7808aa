package quota_test

import (
	"context"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/internal/quota"
)

const mib = 1 << 20

// fill has requests take a step until one is refused, and returns their shares.
func fill(r quota.Pool, size int, step func(*quota.Share, int) error) (requests []*quota.Share) {
	for {
		share := r.Open(4)
		if step(share, size) != nil {
			share.Close()
			return requests
		}
		requests = append(requests, share)
	}
}

func build(share *quota.Share, size int) error {
	return share.ReserveToBuild(context.Background(), size)
}

func send(share *quota.Share, size int) error { return share.ReserveToSend(size) }

func answer(share *quota.Share, size int) error {
	if err := build(share, size); err != nil {
		return err
	}
	return send(share, size)
}

func TestAResultWaitsUntilOthersAreMadeButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := quota.New(), time.Now()
		making := fill(r, 10*mib, build)
		require.Len(t, making, 3)
		require.Equal(t, 25*time.Second, time.Since(start))

		share := r.Open(4)
		require.NoError(t, build(share, quota.Small))
		time.AfterFunc(time.Second, func() { _ = send(making[0], 10*mib) })
		require.NoError(t, build(share, 10*mib))
		require.Equal(t, 26*time.Second, time.Since(start))
	})
}

func TestAStalledConnectionHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := quota.New()
		for _, size := range []int{mib, 4 * mib} {
			require.Len(t, fill(r.ForConnection(), size, answer), 64*mib/size)
			other, start := r.ForConnection(), time.Now()
			share := other.Open(4)
			require.NoError(t, answer(share, size))
			require.Zero(t, time.Since(start))
		}
	})
}

func TestAMediumAnswerIsSentHoweverFullTheNode(t *testing.T) {
	r := quota.New()
	require.Len(t, fill(r, 4*mib, send), 64)
	require.Len(t, fill(r.ForConnection(), mib, send), 128+8)
	require.Len(t, fill(r.ForConnection(), mib, send), 8)
	alone := r.Open(4)
	require.NoError(t, send(alone, quota.Medium))
	require.ErrorIs(t, send(alone, quota.Medium+1), quota.ErrFull)
	sent := httptest.NewRecorder()
	_, err := alone.Writer(sent).Write(make([]byte, quota.Medium+1))
	require.ErrorIs(t, err, quota.ErrFull)
	require.Zero(t, sent.Body.Len())
}

func TestAllQuotaComesBackWhateverRequestsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			r := quota.New().ForConnection()
			var requests [5]*quota.Share
			for i := range requests {
				requests[i] = r.Open(4 * i)
			}
			which, size := rapid.IntRange(0, 4), rapid.SampledFrom([]int{0, quota.Small + 1, quota.Medium, 10 * mib, 300 * mib})
			t.Repeat(map[string]func(*rapid.T){
				"build": func(t *rapid.T) { _ = build(requests[which.Draw(t, "request")], size.Draw(t, "size")) },
				"send":  func(t *rapid.T) { _ = send(requests[which.Draw(t, "request")], size.Draw(t, "size")) },
				"close": func(t *rapid.T) { requests[which.Draw(t, "request")].Close() },
			})
			for i := range requests {
				requests[i].Close()
				require.ErrorIs(t, build(requests[i], mib), quota.ErrFull, "nothing would give this back")
			}
			require.Len(t, fill(r, 4*mib, send), 64)
			require.Len(t, fill(r, mib, send), 128+8)
			require.Len(t, fill(r, mib, build), 32)
		})
	})
}
