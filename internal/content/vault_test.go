package content_test

import (
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

var place = content.Place{User: "u", Stream: "turn-t", Call: "k"}

func open(t *testing.T) (vault *content.Vault, payloads store.Payloads, keep func([]byte) (events.Ref, store.Payload)) {
	db, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	payloads = db.Store().Payloads
	vault = content.NewVault(payloads, content.Secret{1}, stoppedClock(1000))
	return vault, payloads, func(plain []byte) (events.Ref, store.Payload) {
		ref, payload := vault.Seal(place, plain)
		require.NoError(t, payloads.Put(t.Context(), []store.Payload{payload}))
		vault.Forget()
		return ref, payload
	}
}

func TestAnyBytesReadBackUnchanged(t *testing.T) {
	vault, _, keep := open(t)
	rapid.Check(t, func(r *rapid.T) {
		plain := rapid.SliceOf(rapid.Byte()).Draw(r, "content")
		ref, _ := keep(plain)
		got, err := vault.Open(t.Context(), place, ref)
		require.NoError(r, err)
		require.Equal(r, string(plain), string(got))
	})
}

func TestContentOpensOnlyInItsPlace(t *testing.T) {
	vault, payloads, keep := open(t)
	ref, payload := keep([]byte("rm -r build"))
	assert.NotContains(t, string(payload.Sealed), "build")
	again, _ := keep([]byte("rm -r build"))
	assert.NotEqual(t, ref.Digest, again.Digest, "a digest must not confirm a guess")

	for _, other := range []content.Place{{User: "v", Stream: "turn-t", Call: "k"}, {User: "u", Stream: "turn-s", Call: "k"}, {User: "u", Stream: "turn-t"}} {
		_, err := vault.Open(t.Context(), other, ref)
		require.ErrorContains(t, err, "does not open")
	}
	_, err := content.NewVault(payloads, content.Secret{2}, stoppedClock(1000)).Open(t.Context(), place, ref)
	require.ErrorContains(t, err, "does not open")
	_, err = vault.Open(t.Context(), place, events.Ref{ID: ref.ID, Digest: again.Digest})
	require.ErrorContains(t, err, "does not match")

	require.NoError(t, payloads.Delete(t.Context(), []ulid.ULID{ref.ID}))
	_, err = vault.Open(t.Context(), place, ref)
	require.ErrorIs(t, err, content.ErrErased)
}

type stoppedClock onceward.Instant

func (c stoppedClock) Now() onceward.Instant { return onceward.Instant(c) }

func TestAPayloadIsDatedByTheStoresClock(t *testing.T) {
	ref, _ := content.NewVault(nil, content.Secret{1}, stoppedClock(1000)).Seal(content.Place{}, []byte("x"))
	require.EqualValues(t, 1000, ref.ID.Time())
}
