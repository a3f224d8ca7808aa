package drill

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/postgres"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/e2e"
)

// Broken counts the calls for which a promise did not hold.
type Broken struct {
	// Duplicates ran more than once.
	Duplicates int
	// LostAcknowledgements were accepted and are gone, or no longer have the settlement that their caller was given.
	LostAcknowledgements int
	// FalseNotStarted ran, though their settlement or resolution says that they did not. FalseSuccesses are the reverse.
	FalseNotStarted, FalseSuccesses int
	// UnresolvedUnknowns were settled as unknown by the server, and their desktop has not said what happened.
	UnresolvedUnknowns int
	// NotSettledOnce have no settlement in the log, or several.
	NotSettledOnce int
	// TypedTwice are inputs that reached their command more than once.
	TypedTwice int
	// RepeatedOutput gave their reader a line twice, and DisorderedOutput one after a later one.
	RepeatedOutput, DisorderedOutput int
}

// Tally is what became of a load.
type Tally struct {
	Broken
	Calls, Succeeded, Failed, NotStarted int
	// Resolved were unknown until their desktop reported. Interrupted were under way when it was killed, as it reported itself.
	Resolved, Interrupted int
	// Typed are the inputs that reached their command, and Lines those of output that were read.
	Typed, Lines int
}

func (t Tally) String() string {
	return fmt.Sprintf("%d calls: %d succeeded, %d failed, %d not started, %d unknown and then resolved, %d reported as interrupted\n"+
		"duplicates %d, lost acknowledgements %d, false not_started %d, false successes %d, unresolved unknowns %d, not settled exactly once %d\n"+
		"%d inputs typed, %d twice; %d lines of output read, repeated in %d calls, out of order in %d",
		t.Calls, t.Succeeded, t.Failed, t.NotStarted, t.Resolved, t.Interrupted,
		t.Duplicates, t.LostAcknowledgements, t.FalseNotStarted, t.FalseSuccesses, t.UnresolvedUnknowns, t.NotSettledOnce,
		t.Typed, t.TypedTwice, t.Lines, t.RepeatedOutput, t.DisorderedOutput)
}

// Check waits for the callers to finish and the desktops to report, logs the Tally,
// and requires that no promise was broken. The faults must have ended.
func (l *Load) Check(log store.Log) {
	var tally Tally
	l.callers.Wait()
	final, deadline := map[string]api.Call{}, time.Now().Add(e2e.Timeout)
	for id := range l.told {
		call, err := l.read(id, 0)
		for ; err == nil && awaitsReport(call) && time.Now().Before(deadline); call, err = l.read(id, 0) {
			time.Sleep(retryPause)
		}
		if onceward.CodeOf(err) != onceward.CodeNotFound {
			require.NoError(l.t, err)
		}
		final[id] = call
	}
	effects, err := os.ReadFile(l.effects)
	require.NoError(l.t, err, "no call ran")
	runs, settlements := map[string]int{}, l.settlements(log)
	for id := range strings.FieldsSeq(string(effects)) {
		runs[id]++
	}
	for id, told := range l.told {
		tally.add(told, final[id], runs[id], settlements[id], l.inputs[id])
		tally.addOutput(l.watched[id])
	}
	l.t.Log(tally)
	require.Zero(l.t, tally.Broken)
	require.Positive(l.t, tally.Succeeded)
	require.Positive(l.t, tally.Lines)
}

// Log opens the log of a server that may be running: in the database at a URL or, if that is empty, in its data folder.
func Log(t *testing.T, data, database string) store.Log {
	if database == "" {
		db, err := sqlite.OpenReadOnly(t.Context(), data)
		require.NoError(t, err)
		t.Cleanup(func() { db.Close() })
		return db.Store().Log
	}
	db, err := postgres.Open(t.Context(), database, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db.Store().Log
}

// settlements counts those of each call in the log.
func (l *Load) settlements(log store.Log) map[string]int {
	all, err := events.NewCodec(events.Catalogue()).DecodeAll(conformance.ReadAll(l.t, log))
	require.NoError(l.t, err)
	counts := map[string]int{}
	for _, e := range all {
		if settled, ok := e.Data.(*events.CallSettled); ok {
			_, turn := e.Stream.Split()
			counts[turn+"."+settled.Key]++
		}
	}
	return counts
}

func awaitsReport(call api.Call) bool {
	s := call.Settlement
	return s != nil && s.Outcome == onceward.OutcomeUnknown && s.Reason != onceward.Interrupted && call.Resolution == nil
}

// add counts a call, as its caller last saw it and as it is now: the zero Call if it is gone.
func (t *Tally) add(told, now api.Call, runs, settlements int, isInput bool) {
	count := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	var settlement api.Settlement
	var resolution api.Resolution
	if now.Settlement != nil {
		settlement = *now.Settlement
	}
	if now.Resolution != nil {
		resolution = *now.Resolution
	}
	t.Calls++
	count(&t.Succeeded, settlement.Outcome == onceward.Succeeded)
	count(&t.Failed, settlement.Outcome == onceward.Failed)
	count(&t.NotStarted, settlement.Outcome == onceward.NotStarted)
	count(&t.Resolved, settlement.Outcome == onceward.OutcomeUnknown && now.Resolution != nil)
	count(&t.Interrupted, settlement.Reason == onceward.Interrupted)

	count(&t.Typed, isInput && runs > 0)
	count(&t.TypedTwice, isInput && runs > 1)
	count(&t.Duplicates, !isInput && runs > 1)
	count(&t.LostAcknowledgements, now.ID == "" || told.Settlement != nil && !reflect.DeepEqual(told.Settlement, now.Settlement))
	count(&t.FalseNotStarted, runs > 0 && (settlement.Outcome == onceward.NotStarted || resolution.Finding == onceward.FoundNeverStarted))
	// A command can be killed before it has read what was typed.
	count(&t.FalseSuccesses, !isInput && runs == 0 && (settlement.Outcome == onceward.Succeeded || resolution.Status == onceward.StatusSuccess))
	count(&t.UnresolvedUnknowns, awaitsReport(now))
	count(&t.NotSettledOnce, settlements != 1)
}

// addOutput counts the live output of a call, whose lines rise. Some may be lost.
func (t *Tally) addOutput(watched string) {
	lines := strings.Fields(watched)
	t.Lines += len(lines)
	switch distinct := slices.Compact(slices.Sorted(slices.Values(lines))); {
	case len(distinct) < len(lines):
		t.RepeatedOutput++
	case !slices.IsSorted(lines):
		t.DisorderedOutput++
	}
}
