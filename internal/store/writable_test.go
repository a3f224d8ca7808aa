package store_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
)

// disk takes only writes of fewer than free bytes. An append needs 4096.
type disk struct {
	store.Log
	store.Settings
	free, writes int
}

func (d *disk) Replace(_ context.Context, _ string, value []byte) error {
	if d.writes++; len(value) >= d.free {
		return errors.New("no space")
	}
	return nil
}

func (d *disk) Append(ctx context.Context, _ []store.Append) []store.Appended {
	return []store.Appended{{Err: d.Replace(ctx, "", make([]byte, 4096))}}
}

func TestWritableFollowsTheStoreWithoutTraffic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &disk{}
		monitor := store.NewWriteMonitor(store.Store{Log: d, Settings: d})
		after := func(free int) error {
			d.free = free
			time.Sleep(time.Second)
			return monitor.Writable(t.Context())
		}
		require.ErrorIs(t, after(0), store.ErrUnavailable, "read-only, and no append has been tried")
		require.NoError(t, after(1<<20))

		d.free = 100
		require.Error(t, monitor.Append(t.Context(), nil)[0].Err)
		require.Error(t, monitor.Writable(t.Context()), "at once, though a small write would fit")
		require.Error(t, after(100))
		require.NoError(t, after(1<<20))

		before := d.writes
		for range 100 {
			require.NoError(t, monitor.Writable(t.Context()))
		}
		require.Equal(t, before, d.writes, "anyone may ask, so asking must not cause a write each time")
	})
}
