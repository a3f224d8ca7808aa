package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
)

// copies counts how often text is in the files of the store in dir.
func copies(t require.TestingT, dir string, text []byte) (count int) {
	for _, name := range []string{storeFile, storeFile + "-wal"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		count += bytes.Count(content, text)
	}
	return count
}

// Each erasure moves other users' rows between pages, and so could leave copies for the next to miss.
func TestScrubLeavesNothingInTheFiles(t *testing.T) {
	const users = 10
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	s := open(t, dir).Store()
	secret := func(user int) []byte { return fmt.Appendf(nil, "<secret %d>", user) }
	var all []store.Payload
	ids := make([][]ulid.ULID, users)
	for range 5000 {
		user := random.IntN(users)
		payload := conformance.Payload(fmt.Sprint(user), bytes.Repeat(secret(user), 1+random.IntN(1<<random.IntN(11))))
		all, ids[user] = append(all, payload), append(ids[user], payload.ID)
	}
	require.NoError(t, s.Payloads.Put(t.Context(), all))
	for user := range users {
		require.NotZero(t, copies(t, dir, secret(user)))
		require.NoError(t, s.Payloads.Delete(t.Context(), ids[user]))
		require.NoError(t, s.Payloads.Scrub(t.Context()))
		assert.Zero(t, copies(t, dir, secret(user)), "user %d", user)
	}
}

func TestAPayloadIsFoundAndErasedHoweverFarItsIndexLags(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	s, version := db.Store(), int64(0)
	var kept []store.Payload
	rapid.Check(t, func(rt *rapid.T) {
		for range rapid.IntRange(1, 12).Draw(rt, "appends") {
			entry := conformance.Entry("turn-a", version, rapid.SampledFrom([]int{1, 1, 2, 20}).Draw(rt, "events"))
			version += int64(len(entry.Records))
			size := rapid.SampledFrom([]int{30, 900, maxRecentBytes, maxRecentBytes + 1}).Draw(rt, "size")
			entry.Payloads = []store.Payload{conformance.Payload("ada", fmt.Appendf(nil, "<secret %9d>%*s", version, size-18, ""))}
			conformance.Commit(t, s.Log, entry)
			if kept = append(kept, entry.Payloads...); rapid.IntRange(0, 5).Draw(rt, "restart") == 0 {
				db.writer.forget()
			}
		}
		if rapid.IntRange(0, 3).Draw(rt, "erase") == 0 {
			i := len(kept) - 1 - rapid.IntRange(0, min(len(kept)-1, 12)).Draw(rt, "age")
			erased := kept[i]
			kept = slices.Delete(kept, i, i+1)
			require.NotZero(rt, copies(rt, dir, erased.Sealed[:18]))
			require.NoError(rt, s.Payloads.Delete(rt.Context(), []ulid.ULID{erased.ID}))
			require.NoError(rt, s.Payloads.Scrub(rt.Context()))
			require.Zero(rt, copies(rt, dir, erased.Sealed[:18]))
		}
		listed, err := s.Payloads.List(rt.Context(), "ada", ulid.ULID{}, len(kept)+1)
		require.NoError(rt, err)
		require.Len(rt, listed, len(kept))
		for i := max(0, len(kept)-20); i < len(kept); i++ {
			found, err := s.Payloads.Get(rt.Context(), listed[i].ID)
			require.NoError(rt, err)
			require.Equal(rt, kept[i], found)
		}
		var unindexed int64
		require.NoError(rt, db.reader.pool.QueryRow(`SELECT count(*) FROM recent_payloads`).Scan(&unindexed))
		require.LessOrEqual(rt, unindexed, version%indexEvery)
	})
}

func TestAPayloadIsDeletedAfterItsMoveWasRolledBack(t *testing.T) {
	db := open(t, t.TempDir())
	content := payloads{db.reader, db.writer}
	entry, payload := conformance.Entry("turn-a", 0, 1), conformance.Payload("ada", []byte("secret"))
	entry.Payloads = []store.Payload{payload}
	conformance.Commit(t, db.Store().Log, entry)
	require.Error(t, content.change(t.Context(), func() error { return errors.New("the disk is full") }))

	require.NoError(t, content.Delete(t.Context(), []ulid.ULID{payload.ID}))
	_, err := content.Get(t.Context(), payload.ID)
	require.ErrorIs(t, err, store.ErrAbsent)
}
