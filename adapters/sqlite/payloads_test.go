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
	"time"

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

// An erasure that moved other users' rows between pages would leave copies for the next to miss.
// The sixth begins a compaction.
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

func count(t require.TestingT, db *DB, query string) (n int) {
	require.NoError(t, db.reader.pool.QueryRow(query).Scan(&n))
	return n
}

// addPayloads stores payloads of a few users, in an order that is not that of their ids.
func addPayloads(t *testing.T, db *DB, random *rand.Rand, n int) []store.Payload {
	added := make([]store.Payload, n)
	for i := range added {
		added[i] = conformance.Payload(fmt.Sprint("user-", random.IntN(1<<random.IntN(6))), []byte("content"))
	}
	random.Shuffle(n, func(i, j int) { added[i], added[j] = added[j], added[i] })
	require.NoError(t, db.Store().Payloads.Put(t.Context(), added))
	return added
}

func idsOf(all []store.Payload, user string) (ids []ulid.ULID) {
	for _, payload := range all {
		if user == "" || payload.User == user {
			ids = append(ids, payload.ID)
		}
	}
	slices.SortFunc(ids, ulid.ULID.Compare)
	return ids
}

func TestAnErasureRewritesNoOtherContent(t *testing.T) {
	db := open(t, t.TempDir())
	all := addPayloads(t, db, rand.New(rand.NewPCG(1, 2)), 3*ownersBlock)
	const placesOfOthers = `SELECT sum(rowid * rowid) FROM payloads WHERE user NOT IN ('', 'user-9')`
	before := count(t, db, placesOfOthers)
	require.NoError(t, db.Store().Payloads.Delete(t.Context(), idsOf(all, "user-9")))
	require.NoError(t, db.Store().Payloads.Scrub(t.Context()))
	assert.Equal(t, before, count(t, db, placesOfOthers))
	assert.LessOrEqual(t, count(t, db, `SELECT count(*) FROM payloads WHERE rowid >= `+firstUnindexed), ownersBlock)
}

func TestListsAreRightThroughDeletionsCompactionsAndRestarts(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	db := open(t, dir)
	var kept []store.Payload
	for round := range 8 {
		kept = append(kept, addPayloads(t, db, random, random.IntN(2*ownersBlock))...)
		random.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
		cut := random.IntN(len(kept))
		require.NoError(t, db.Store().Payloads.Delete(t.Context(), idsOf(kept[:cut], "")))
		kept = kept[cut:]
		require.NoError(t, db.Store().Payloads.Put(t.Context(), kept[:min(len(kept), 100)]))
		if round%3 == 2 {
			require.NoError(t, db.Close())
			db = open(t, dir)
		}
		for _, user := range []string{"", "user-0", "user-20"} {
			var listed []ulid.ULID
			for after := ulid.Zero; ; after = listed[len(listed)-1] {
				page, err := db.Store().Payloads.List(t.Context(), user, after, 700)
				require.NoError(t, err)
				if listed = append(listed, idsOf(page, "")...); len(page) < 700 {
					break
				}
			}
			require.Equal(t, idsOf(kept, user), listed, "round %d, user %q", round, user)
		}
	}
}

func TestTombstonesAreReclaimedWithoutAScrub(t *testing.T) {
	db := open(t, t.TempDir())
	all := addPayloads(t, db, rand.New(rand.NewPCG(5, 6)), 2*ownersBlock)
	require.NoError(t, db.Store().Payloads.Delete(t.Context(), idsOf(all[100:], "")))
	require.Eventually(t, func() bool {
		return count(t, db, `SELECT (SELECT count(*) FROM payloads) + (SELECT count(*) FROM retiring_payloads) + (SELECT count(*) FROM retiring_owners)`) == 100
	}, time.Minute, 10*time.Millisecond)
}
