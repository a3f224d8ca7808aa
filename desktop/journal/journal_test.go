package journal_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
)

// disk is storage that can be slow, or full.
type disk struct {
	journal.Memory
	full    bool
	latency time.Duration
	appends int
	read    int
}

func (d *disk) Append(offset int64, frame []byte) error {
	time.Sleep(d.latency)
	if d.appends++; d.full {
		return errors.Join(errors.New("no space left"), d.Memory.Append(offset, frame[:len(frame)/2]))
	}
	return d.Memory.Append(offset, frame)
}

func (d *disk) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.Memory.ReadAt(p, offset)
	d.read += n
	return n, err
}

func open(t require.TestingT, storage journal.Storage) *journal.Journal {
	j, err := journal.Open(storage)
	require.NoError(t, err)
	return j
}

func lookup(t require.TestingT, j *journal.Journal, id string) journal.Entry {
	entry, err := j.Lookup(id)
	require.NoError(t, err)
	entry.At = 0
	return entry
}

func TestFileKeepsAReportExactlyAndPrivately(t *testing.T) {
	dir, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer dir.Close()
	entry := journal.Entry{ID: "t.a", Stage: journal.Ended, Token: journal.NewToken(), Ending: journal.Failed, Report: &api.Report{
		Message: api.TextOf("a\nb"), Data: api.JSON("{\"n\":9007199254740993,\"s\":\"\\ud800\\u0000\xff\"}"),
	}}
	file := journal.NewFile(dir, "journal")
	j := open(t, file)
	require.NoError(t, j.Record(entry))
	j.Close()
	file.Close()
	path := filepath.Join(dir.Name(), "journal")
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(whole, bytes.Repeat([]byte("torn"), 100)...), 0))

	for _, id := range []string{"t.b", "t.c"} {
		j = open(t, file)
		assert.Equal(t, entry, lookup(t, j, "t.a"))
		require.NoError(t, j.Record(journal.Entry{ID: id, Stage: journal.Started}))
		j.Close()
		file.Close()
	}
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.Less(t, info.Size(), int64(len(whole)+400), "the torn tail is gone")
}

func TestATornLastWriteIsDropped(t *testing.T) {
	var storage journal.Memory
	j := open(t, &storage)
	require.NoError(t, j.Record(journal.Entry{ID: "t.a", Stage: journal.Claiming}))
	before := len(storage.Bytes)
	require.NoError(t, j.Record(journal.Entry{ID: "t.a", Stage: journal.Started}))
	j.Close()
	for cut := before; cut < len(storage.Bytes); cut++ {
		holed := slices.Clone(storage.Bytes)
		clear(holed[before : cut+1])
		for _, torn := range [][]byte{slices.Clone(storage.Bytes[:cut]), holed} {
			j := open(t, &journal.Memory{Bytes: torn})
			require.Equal(t, journal.Claiming, lookup(t, j, "t.a").Stage)
			j.Close()
		}
	}
}

func TestDamageAndNewerVersionsAreRefused(t *testing.T) {
	var storage journal.Memory
	j := open(t, &storage)
	require.NoError(t, j.Record(journal.Entry{ID: "t.a", Stage: journal.Started}))
	require.NoError(t, j.Record(journal.Entry{ID: "t.b", Stage: journal.Started}))
	j.Close()
	changed := func(from, to string) error {
		_, err := journal.Open(&journal.Memory{Bytes: bytes.Replace(storage.Bytes, []byte(from), []byte(to), 1)})
		return err
	}
	assert.ErrorIs(t, changed("t.a", "t.x"), journal.ErrDamaged)
	assert.ErrorIs(t, changed("onceward", "whatever"), journal.ErrDamaged)
	assert.ErrorIs(t, changed("000000000000", "000000000099"), journal.ErrDamaged)
	assert.ErrorContains(t, changed("0001", "0002"), "upgrade Onceward")
}

func TestEntriesRecordedTogetherShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage := &disk{latency: time.Millisecond}
		j := open(t, storage)
		var calls sync.WaitGroup
		for i := range 100 {
			calls.Go(func() { assert.NoError(t, j.Record(journal.Entry{ID: fmt.Sprint(i), Stage: journal.Started})) })
		}
		calls.Wait()
		j.Close()
		assert.LessOrEqual(t, storage.appends, 2)
	})
}

func TestAnApprovalNeverTakesACallBack(t *testing.T) {
	j := open(t, &journal.Memory{})
	defer j.Close()
	require.NoError(t, j.Record(journal.Entry{ID: "t.a", Stage: journal.Started}))
	require.NoError(t, j.Approve("t.a", journal.Approval{Digest: "d"}))
	assert.Equal(t, journal.Started, lookup(t, j, "t.a").Stage)
}

func TestFinishedCallsAreKeptSevenDaysWithoutBeingLoaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 20_000
		storage := &disk{}
		j := open(t, storage)
		require.NoError(t, j.Record(journal.Entry{ID: "0", Stage: journal.Ended, Report: &api.Report{Message: api.TextOf("private")}}))
		for i := range calls {
			j.Finish(journal.Entry{ID: fmt.Sprint(i), Ending: journal.Succeeded})
		}
		time.Sleep(journal.Kept - time.Hour)
		j.Close()
		assert.NotContains(t, string(storage.Bytes), "private")
		assert.Less(t, len(storage.Bytes), 50*calls)

		storage.read = 0
		j = open(t, storage)
		defer j.Close()
		assert.Less(t, storage.read, 100)
		assert.Empty(t, j.Unfinished())
		time.Sleep(30 * time.Minute)
		for i := range calls {
			require.Equal(t, journal.Succeeded, lookup(t, j, fmt.Sprint(i)).Ending)
		}

		time.Sleep(time.Hour)
		j.Finish(journal.Entry{ID: "new", Ending: journal.Failed})
		time.Sleep(time.Hour)
		assert.Empty(t, lookup(t, j, "7").Stage)
		assert.Equal(t, journal.Failed, lookup(t, j, "new").Ending)

		storage.Bytes[40] ^= 1
		_, err := j.Lookup("new")
		assert.ErrorIs(t, err, journal.ErrDamaged)
	})
}

func TestWhatWasAcknowledgedSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			storage, want := &disk{}, map[string]journal.Entry{}
			j := open(t, storage)
			defer func() { j.Close() }()
			ids := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f"})
			t.Repeat(map[string]func(*rapid.T){
				"record": func(t *rapid.T) {
					entry := journal.Entry{ID: ids.Draw(t, "id"), Stage: journal.Started, Token: journal.NewToken()}
					require.NoError(t, j.Record(entry))
					want[entry.ID] = entry
				},
				"finish": func(t *rapid.T) {
					entry := journal.Entry{ID: ids.Draw(t, "id"), Stage: journal.Finished, Token: journal.NewToken(), Ending: journal.Failed}
					j.Finish(entry)
					require.NoError(t, j.Record(journal.Entry{ID: "other", Stage: journal.Started}))
					want[entry.ID] = entry
				},
				"fail": func(t *rapid.T) {
					storage.full = true
					require.Error(t, j.Record(journal.Entry{ID: "other", Stage: journal.Started}))
					storage.full = false
				},
				"compact": func(*rapid.T) { time.Sleep(time.Hour) },
				"crash": func(t *rapid.T) {
					storage = &disk{Memory: journal.Memory{Bytes: slices.Clone(storage.Bytes)}}
					j.Close()
					j = open(t, storage)
				},
				"": func(t *rapid.T) {
					synctest.Wait()
					for id, entry := range want {
						require.Equal(t, entry, lookup(t, j, id))
					}
				},
			})
		})
	})
}

// FuzzOpen checks that any bytes are either refused and left alone, or are a journal that keeps what it is given.
func FuzzOpen(f *testing.F) {
	var seed journal.Memory
	j := open(f, &seed)
	require.NoError(f, j.Record(journal.Entry{ID: "t.a", Stage: journal.Started, Token: journal.Token{1}}))
	j.Finish(journal.Entry{ID: "t.b", Ending: journal.Succeeded})
	j.Close()
	f.Add(seed.Bytes)
	f.Add(seed.Bytes[:len(seed.Bytes)-5])
	f.Add(append([]byte("onceward-journal 0001 000000000001\n"), make([]byte, 49)...))
	f.Fuzz(func(t *testing.T, stored []byte) {
		storage := &journal.Memory{Bytes: slices.Clone(stored)}
		j, err := journal.Open(storage)
		if err != nil {
			require.Equal(t, stored, storage.Bytes)
			return
		}
		if _, err := j.Lookup("t.b"); err != nil {
			require.ErrorIs(t, err, journal.ErrDamaged)
		}
		require.NoError(t, j.Record(journal.Entry{ID: "t.new", Stage: journal.Claiming}))
		j.Close()
		j = open(t, storage)
		defer j.Close()
		require.Equal(t, journal.Claiming, lookup(t, j, "t.new").Stage)
	})
}
