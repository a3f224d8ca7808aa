package conformance

import (
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/store"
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
	now := s.Clock.Now()
	assert.WithinDuration(t, time.Now(), now.Time(), time.Minute)
	s.Presence.Touch("laptop", now)
	s.Presence.Touch("laptop", now-1)
	seen, err := s.Presence.LastSeen(t.Context(), "laptop")
	require.NoError(t, err)
	assert.Equal(t, now, seen)
	seen, err = s.Presence.LastSeen(t.Context(), "stranger")
	require.NoError(t, err)
	assert.Zero(t, seen)
}
