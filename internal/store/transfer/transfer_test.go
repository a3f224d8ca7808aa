package transfer_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/adapters/postgres"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/transfer"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

func inFolder(t testing.TB, dir string) store.Store {
	db, err := sqlite.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db.Store()
}

func inSQLite(t testing.TB) store.Store { return inFolder(t, t.TempDir()) }

func inPostgres(t *testing.T) store.Store {
	db, err := postgres.Open(t.Context(), pgtest.URL(t), zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db.Store()
}

// fill appends to streams that interleave, about 10 events and 5 payloads a round.
func fill(t testing.TB, s store.Store, rounds int) store.Store {
	random, versions := rand.New(rand.NewPCG(1, 2)), [20]int64{}
	for range rounds {
		var batch []store.Append
		for _, i := range random.Perm(len(versions))[:5] {
			entry := conformance.Entry(events.Turns.Stream(fmt.Sprint(i)), versions[i], 1+random.IntN(3))
			entry.Payloads = []store.Payload{conformance.Payload(fmt.Sprint("user", i), []byte("\x00\xff")[:random.IntN(3)])}
			batch, versions[i] = append(batch, entry), versions[i]+int64(len(entry.Records))
		}
		conformance.Commit(t, s.Log, batch...)
	}
	require.NoError(t, s.Settings.Replace(t.Context(), "key", []byte("\x00\xff")))
	return s
}

func backup(t testing.TB, s store.Store) []byte {
	var file bytes.Buffer
	_, err := transfer.Backup(t.Context(), s, &file)
	require.NoError(t, err)
	return file.Bytes()
}

func restore(t *testing.T, file []byte, into store.Store) error {
	_, err := transfer.Restore(t.Context(), bytes.NewReader(file), into, nil)
	return err
}

func payloads(t *testing.T, s store.Store) []store.Payload {
	all, err := s.Payloads.List(t.Context(), "", ulid.Zero, 1e6)
	require.NoError(t, err)
	for i := range all {
		all[i], err = s.Payloads.Get(t.Context(), all[i].ID)
		require.NoError(t, err)
	}
	return all
}

func TestFromSQLiteToPostgresAndBack(t *testing.T) {
	source, middle, back := fill(t, inSQLite(t), 450), inPostgres(t), inSQLite(t)
	file := backup(t, source)
	summary, err := transfer.Restore(t.Context(), bytes.NewReader(file), middle, nil)
	require.NoError(t, err)
	log := conformance.ReadAll(t, source.Log)
	assert.Equal(t, transfer.Summary{Events: int64(len(log)), Payloads: 2250, Settings: 1, Head: events.Position(len(log))}, summary)
	assert.Equal(t, log, conformance.ReadAll(t, middle.Log))
	assert.Equal(t, payloads(t, source), payloads(t, middle))
	key, err := middle.Settings.Establish(t.Context(), "key", nil)
	require.NoError(t, err)
	assert.Equal(t, "\x00\xff", string(key))

	require.NoError(t, restore(t, backup(t, middle), back))
	assert.Equal(t, file, backup(t, back))
}

// reversing is a log that places the entries of a batch last to first.
type reversing struct{ store.Log }

func (l reversing) Append(ctx context.Context, batch []store.Append) []store.Appended {
	batch = slices.Clone(batch)
	slices.Reverse(batch)
	answers := l.Log.Append(ctx, batch)
	slices.Reverse(answers)
	return answers
}

func TestOrderIsKeptInALogThatReordersBatches(t *testing.T) {
	file, into := backup(t, fill(t, inSQLite(t), 5)), inSQLite(t)
	into.Log = reversing{into.Log}
	require.NoError(t, restore(t, file, into))
	assert.Equal(t, file, backup(t, into))
}

// busy is a store that gains an event and a payload whenever the backup reads from it.
type busy struct {
	store.Log
	store.Payloads
	t *testing.T
}

func (b busy) work() {
	entry := conformance.Entry(events.Turns.Stream(ulid.Make().String()), 0, 1)
	entry.Payloads = []store.Payload{conformance.Payload("late", []byte("content"))}
	assert.NoError(b.t, b.Append(b.t.Context(), []store.Append{entry})[0].Err)
}

func (b busy) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	b.work()
	return b.Log.ReadAll(ctx, after, limit)
}

func (b busy) Get(ctx context.Context, id ulid.ULID) (store.Payload, error) {
	b.work()
	return b.Payloads.Get(ctx, id)
}

func TestBackupBesideAServerThatKeepsWriting(t *testing.T) {
	dir := t.TempDir()
	server := fill(t, inFolder(t, dir), 10)
	log, content := conformance.ReadAll(t, server.Log), payloads(t, server)
	beside, err := sqlite.OpenReadOnly(t.Context(), dir)
	require.NoError(t, err)
	defer beside.Close()
	assert.Equal(t, backup(t, server), backup(t, beside.Store()))

	writing := busy{server.Log, server.Payloads, t}
	server.Log, server.Payloads = writing, writing
	into := inSQLite(t)
	require.NoError(t, restore(t, backup(t, server), into))
	assert.Equal(t, log, conformance.ReadAll(t, into.Log))
	assert.Subset(t, payloads(t, into), content)
}

// erasing deletes each payload between its listing and its reading.
type erasing struct{ store.Payloads }

func (e erasing) Get(ctx context.Context, id ulid.ULID) (store.Payload, error) {
	if err := e.Delete(ctx, []ulid.ULID{id}); err != nil {
		return store.Payload{}, err
	}
	return e.Payloads.Get(ctx, id)
}

func TestContentErasedDuringABackupIsLeftOut(t *testing.T) {
	s := fill(t, inSQLite(t), 2)
	s.Payloads = erasing{s.Payloads}
	summary, err := transfer.Backup(t.Context(), s, io.Discard)
	require.NoError(t, err)
	assert.Zero(t, summary.Payloads)
}

func TestADamagedBackupWritesNothing(t *testing.T) {
	file, into := backup(t, fill(t, inSQLite(t), 1)), inSQLite(t)
	empty := backup(t, into)
	for i := range file {
		require.Error(t, restore(t, file[:i], into), "cut off at byte %d", i)
		for _, bit := range []byte{0x01, 0x80} {
			changed := slices.Clone(file)
			changed[i] ^= bit
			require.Error(t, restore(t, changed, into), "byte %d changed", i)
		}
	}
	assert.ErrorIs(t, restore(t, append(slices.Clone(file), '\n'), into), transfer.ErrDamaged)
	assert.ErrorIs(t, restore(t, bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")), into), transfer.ErrDamaged)
	assert.ErrorContains(t, restore(t, []byte("onceward backup 2\n"), into), "upgrade Onceward")
	assert.ErrorContains(t, restore(t, []byte("SQLite format 3\x00"), into), "not a file made by onceward backup")
	assert.Equal(t, empty, backup(t, into))
}

func TestOnlyAnEmptyStoreIsRestoredInto(t *testing.T) {
	file, withEvent, withPayload := backup(t, fill(t, inSQLite(t), 1)), inSQLite(t), inSQLite(t)
	conformance.Commit(t, withEvent.Log, conformance.Entry("turn-a", 0, 1))
	require.NoError(t, withPayload.Payloads.Put(t.Context(), []store.Payload{conformance.Payload("ada", nil)}))
	for _, s := range []store.Store{withEvent, withPayload} {
		before := backup(t, s)
		assert.ErrorIs(t, restore(t, file, s), transfer.ErrNotEmpty)
		assert.Equal(t, before, backup(t, s))
	}
}

type full struct{ store.Payloads }

func (full) Put(context.Context, []store.Payload) error { return store.ErrUnavailable }

func TestAnInterruptedRestoreIsUnusableUntilRunAgain(t *testing.T) {
	file, into := backup(t, fill(t, inSQLite(t), 20)), inSQLite(t)
	failing := into
	failing.Payloads = full{into.Payloads}
	require.ErrorIs(t, restore(t, file, failing), store.ErrUnavailable)
	assert.ErrorIs(t, transfer.Usable(t.Context(), into.Settings), transfer.ErrUnfinished)
	_, err := transfer.Backup(t.Context(), into, io.Discard)
	assert.ErrorIs(t, err, transfer.ErrUnfinished)
	assert.ErrorIs(t, restore(t, backup(t, inSQLite(t)), into), transfer.ErrNotEmpty, "another backup")

	unsettled := errors.New("unsettled")
	_, err = transfer.Restore(t.Context(), bytes.NewReader(file), into, func(context.Context) error { return unsettled })
	require.ErrorIs(t, err, unsettled)
	assert.ErrorIs(t, transfer.Usable(t.Context(), into.Settings), transfer.ErrUnfinished)

	require.NoError(t, restore(t, file, into))
	assert.Equal(t, file, backup(t, into))
}

func TestBackupFileIsWholeOrAbsent(t *testing.T) {
	s, dir := fill(t, inSQLite(t), 1), t.TempDir()
	path := filepath.Join(dir, "monday")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := transfer.BackupFile(ended, s, path)
	require.Error(t, err)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)

	written, err := transfer.BackupFile(t.Context(), s, path)
	require.NoError(t, err)
	_, err = transfer.BackupFile(t.Context(), inSQLite(t), path)
	assert.ErrorContains(t, err, "already exists")
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	read, err := transfer.Check(t.Context(), bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, written, read)
}

// FuzzCheck checks that whatever frames a backup holds, it is either read or
// called damaged, and is never read without its checksum.
func FuzzCheck(f *testing.F) {
	const header, end = "onceward backup 1\n", "z\x00"
	file := backup(f, fill(f, inSQLite(f), 1))
	f.Add(file[len(header) : len(file)-len(end)-sha256.Size])
	f.Add([]byte("s\x03\x01kv"))
	f.Fuzz(func(t *testing.T, frames []byte) {
		body := slices.Concat([]byte(header), frames, []byte(end))
		sum := sha256.Sum256(body)
		if _, err := transfer.Check(t.Context(), bytes.NewReader(slices.Concat(body, sum[:]))); err != nil {
			require.ErrorIs(t, err, transfer.ErrDamaged)
			return
		}
		sum[0]++
		_, err := transfer.Check(t.Context(), bytes.NewReader(slices.Concat(body, sum[:])))
		require.ErrorIs(t, err, transfer.ErrDamaged)
	})
}
