package conformance

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/store"
)

func payloadsKept(t *testing.T, s store.Store) {
	first, empty := Payload("ada", everyByte()), Payload("", nil)
	_, err := s.Payloads.Get(t.Context(), first.ID)
	require.ErrorIs(t, err, store.ErrAbsent)
	require.NoError(t, s.Payloads.Put(t.Context(), nil))
	require.NoError(t, s.Payloads.Put(t.Context(), []store.Payload{first}))

	changed := first
	changed.User, changed.Sealed = "bob", []byte("other")
	require.NoError(t, s.Payloads.Put(t.Context(), []store.Payload{changed, empty, empty}))
	entry := Entry("turn-a", 0, 1)
	entry.Payloads = []store.Payload{changed}
	Commit(t, s.Log, entry)

	got, err := s.Payloads.Get(t.Context(), first.ID)
	require.NoError(t, err)
	assert.Equal(t, first, got)
	got, err = s.Payloads.Get(t.Context(), empty.ID)
	require.NoError(t, err)
	assert.Empty(t, got.Sealed)
}

func payloadsListed(t *testing.T, s store.Store) {
	var all []store.Payload
	for _, user := range []string{"ada", "bob", "ada", "Ada", "ada"} {
		all = append(all, Payload(user, nil))
	}
	for _, i := range []int{3, 0, 4, 2, 1} {
		payload := all[i]
		payload.Sealed = []byte("content")
		require.NoError(t, s.Payloads.Put(t.Context(), []store.Payload{payload}))
	}
	list := func(user string, after ulid.ULID, limit int) []store.Payload {
		found, err := s.Payloads.List(t.Context(), user, after, limit)
		require.NoError(t, err)
		return found
	}
	assert.Equal(t, all, list("", ulid.Zero, 10))
	assert.Equal(t, all[2:4], list("", all[1].ID, 2))
	assert.Equal(t, []store.Payload{all[2], all[4]}, list("ada", all[0].ID, 2))
	assert.Empty(t, list("eve", ulid.Zero, 10))

	require.NoError(t, s.Payloads.Delete(t.Context(), nil))
	require.NoError(t, s.Payloads.Delete(t.Context(), []ulid.ULID{all[0].ID, ulid.Make(), all[1].ID}))
	require.NoError(t, s.Payloads.Scrub(t.Context()))
	assert.Equal(t, all[2:], list("", ulid.Zero, 10))
	_, err := s.Payloads.Get(t.Context(), all[0].ID)
	assert.ErrorIs(t, err, store.ErrAbsent)
}

// scrubs reads, adds and deletes payloads beside two scrubs at a time.
func scrubs(t *testing.T, s store.Store) {
	var live []store.Payload
	for range 1200 {
		live = append(live, Payload("ada", []byte("content")))
	}
	require.NoError(t, s.Payloads.Put(t.Context(), live))
	var scrubbers sync.WaitGroup
	defer scrubbers.Wait()
	var left atomic.Int32
	left.Store(2)
	for range 2 {
		scrubbers.Go(func() {
			defer left.Add(-1)
			for range 2 {
				assert.NoError(t, s.Payloads.Scrub(t.Context()))
			}
		})
	}
	for version, last := int64(0), false; !last; version++ {
		last = left.Load() == 0
		entry := Entry("turn-a", version, 1)
		entry.Payloads = []store.Payload{Payload("ada", []byte("content"))}
		Commit(t, s.Log, entry)
		require.NoError(t, s.Payloads.Delete(t.Context(), []ulid.ULID{live[0].ID, live[600].ID}))
		live = slices.Delete(live, 600, 601)[1:]
		live = append(live, entry.Payloads[0], Payload("ada", []byte("content")))
		require.NoError(t, s.Payloads.Put(t.Context(), live[len(live)-3:]))

		got, err := s.Payloads.Get(t.Context(), live[900].ID)
		require.NoError(t, err)
		require.Equal(t, live[900], got)
		listed, err := s.Payloads.List(t.Context(), "ada", ulid.Zero, 2*len(live))
		require.NoError(t, err)
		require.True(t, slices.EqualFunc(live, listed, func(a, b store.Payload) bool { return a.ID == b.ID }))
	}
}

func checkpoints(t *testing.T, s store.Store) {
	_, err := s.Checkpoints.Load(t.Context(), "inbox")
	require.ErrorIs(t, err, store.ErrAbsent)
	earlier := store.Checkpoint{Name: "inbox", Version: 2, Position: 3, State: everyByte()}
	for _, checkpoint := range []store.Checkpoint{{Name: "inbox", Version: 1, Position: 1 << 40}, earlier, {Name: "slots"}} {
		require.NoError(t, s.Checkpoints.Save(t.Context(), checkpoint))
	}
	got, err := s.Checkpoints.Load(t.Context(), "inbox")
	require.NoError(t, err)
	assert.Equal(t, earlier, got)
}

func settings(t *testing.T, s store.Store) {
	standing := make([][]byte, 8)
	var racers sync.WaitGroup
	for i := range standing {
		racers.Go(func() {
			var err error
			standing[i], err = s.Settings.Establish(t.Context(), "key", []byte{byte(i)})
			assert.NoError(t, err)
		})
	}
	racers.Wait()
	for _, value := range standing {
		require.Len(t, value, 1)
		assert.Equal(t, standing[0], value)
	}
	require.NoError(t, s.Settings.Replace(t.Context(), "key", everyByte()))
	require.NoError(t, s.Settings.Replace(t.Context(), "other", nil))
	all, err := s.Settings.All(t.Context())
	require.NoError(t, err)
	assert.Len(t, all, 2)
	assert.Equal(t, everyByte(), all["key"])
}

func presence(t *testing.T, s store.Store) {
	wall, err := s.Wall.Read(t.Context())
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), wall, time.Minute)
	now := onceward.InstantOf(wall)
	s.Presence.Touch("laptop", now)
	s.Presence.Touch("laptop", now-1)
	seen, err := s.Presence.LastSeen(t.Context(), "laptop")
	require.NoError(t, err)
	assert.Equal(t, now, seen)
	seen, err = s.Presence.LastSeen(t.Context(), "stranger")
	require.NoError(t, err)
	assert.Zero(t, seen)
}
