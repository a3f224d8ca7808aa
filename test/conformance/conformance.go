// Package conformance holds every store to the contracts of package store.
package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// Trait is a promise that only some stores make.
type Trait int

// Gapless is the promise that positions are 1, 2, 3 and so on.
const Gapless Trait = iota

// Run tests the stores that open returns, each of which must be empty.
func Run(t *testing.T, open func(t *testing.T) store.Store, traits ...Trait) {
	for _, c := range []struct {
		name string
		test func(*testing.T, store.Store)
	}{
		{"an empty log", emptyLog},
		{"any bytes read back unchanged", anyBytes},
		{"a conflict writes nothing and spares its batch", conflicts},
		{"a repeat is answered as before", repeats},
		{"one of many racing appends wins", racingAppends},
		{"a follower sees every event once", follower},
		{"the largest append", largestAppend},
		{"an ended context", endedContext},
		{"the log matches its model", model},
		{"payloads are kept as first put", payloadsKept},
		{"payloads are listed and deleted", payloadsListed},
		{"scrubs disturb nothing", scrubs},
		{"checkpoints", checkpoints},
		{"settings", settings},
		{"presence and clock", presence},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := open(t)
			c.test(t, s)
			for i, record := range ReadAll(t, s.Log) {
				if slices.Contains(traits, Gapless) {
					require.EqualValues(t, i+1, record.Position)
				}
			}
		})
	}
}

// Entry returns an append of count new events to a stream at version expected.
func Entry(stream events.Stream, expected int64, count int) store.Append {
	entry := store.Append{Stream: stream, Expected: expected}
	for i := range int64(count) {
		entry.Records = append(entry.Records, events.Record{
			Stream: stream, Version: expected + i + 1, ID: ulid.Make(), Type: "Tested", Schema: 1,
			Time: 1_800_000_000_000, Actor: "server", Cause: "test", JSON: fmt.Appendf(nil, `{"n":%d}`, expected+i+1),
		})
	}
	return entry
}

// Payload returns a new payload.
func Payload(user string, sealed []byte) store.Payload {
	return store.Payload{ID: ulid.Make(), User: user, Stream: "turn-a", Sealed: sealed}
}

// Commit appends a batch, all of which must succeed, and returns the last entry's position.
func Commit(t testing.TB, log store.Log, batch ...store.Append) events.Position {
	t.Helper()
	answers := log.Append(t.Context(), batch)
	require.Len(t, answers, len(batch))
	for _, answer := range answers {
		require.NoError(t, answer.Err)
	}
	return answers[len(answers)-1].Last
}

// ReadAll returns the whole log.
func ReadAll(t testing.TB, log store.Log) []events.Record {
	t.Helper()
	var all []events.Record
	for after := events.Position(0); ; after = all[len(all)-1].Position {
		page, err := log.ReadAll(t.Context(), after, 1000)
		require.NoError(t, err)
		if all = append(all, page...); len(page) < 1000 {
			return all
		}
	}
}

func appendOne(t testing.TB, log store.Log, entry store.Append) store.Appended {
	return log.Append(t.Context(), []store.Append{entry})[0]
}

// unplaced returns records without their positions, as they were appended.
func unplaced(records []events.Record) []events.Record {
	records = slices.Clone(records)
	for i := range records {
		records[i].Position = 0
	}
	return records
}

// everyByte holds NUL, a lone surrogate and much else that is not UTF-8.
func everyByte() []byte {
	b := []byte("\xed\xa0\x80")
	for i := range 256 {
		b = append(b, byte(i))
	}
	return b
}
