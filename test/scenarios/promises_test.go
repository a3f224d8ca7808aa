package scenarios_test

import (
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

// checkPromises checks what must hold of every log, whatever a story expects.
func (w *world) checkPromises() {
	records, err := w.db.Store().Log.ReadAll(w.ctx, 0, math.MaxInt32)
	require.NoError(w.t, err)
	log, err := events.NewCodec(events.Catalogue()).DecodeAll(records)
	require.NoError(w.t, err)
	w.checkCalls(log)
	w.checkSlots(log)

	replayed := live.New()
	replayed.Apply(log, func(live.Change) {})
	want, err := replayed.Checkpoint()
	require.NoError(w.t, err)
	got, err := w.broker.View().Checkpoint()
	require.NoError(w.t, err)
	require.True(w.t, slices.Equal(want.State, got.State), "the live view differs from a replay")
}

func (w *world) checkCalls(log []events.Event) {
	unapproved, claimed, settled := map[string]bool{}, map[string]bool{}, map[string]bool{}
	closed := map[events.Stream]bool{}
	for _, e := range log {
		id := callOf(e)
		switch data := e.Data.(type) {
		case *events.TurnStopped, *events.TurnEnded:
			closed[e.Stream] = true
		case *events.TurnOpened:
			closed[e.Stream] = data.Stopped
		case *events.CallSubmitted:
			unapproved[id] = data.Gate != ""
		case *events.CallDecided:
			unapproved[id] = data.Decision == onceward.Skip
		case *events.CallClaimed:
			require.False(w.t, claimed[id] || settled[id] || unapproved[id] || closed[e.Stream], "%s may not be claimed", id)
			claimed[id] = true
		case *events.CallSettled:
			require.False(w.t, settled[id], "%s is settled twice", id)
			require.False(w.t, data.Outcome == onceward.NotStarted && claimed[id] && data.Report == nil, "nothing proves that %s did not start", id)
			settled[id] = true
		}
	}
}

// checkSlots judges by the turns' events alone: a call may be using its slot from
// its offer until it is known to be over, unless its hold was forced or timed out.
func (w *world) checkSlots(log []events.Event) {
	slotOf, user, line := map[string]string{}, map[string]string{}, map[string][]string{}
	free := func(id string) {
		if user[slotOf[id]] == id {
			delete(user, slotOf[id])
		}
	}
	for _, e := range log {
		id := callOf(e)
		slot := slotOf[id]
		switch data := e.Data.(type) {
		case *events.CallSubmitted:
			slotOf[id] = data.Slot
		case *events.CallQueued:
			line[slot] = append(line[slot], id)
		case *events.CallOffered, *events.CallHandedOver:
			if slot != "" && user[slot] != id {
				require.Empty(w.t, user[slot], "%s has two owners", slot)
				require.Equal(w.t, line[slot][0], id, "%s is served out of order", slot)
				user[slot], line[slot] = id, line[slot][1:]
			}
		case *events.CallSettled:
			line[slot] = slices.DeleteFunc(line[slot], func(other string) bool { return other == id })
			if data.Report == nil && data.Outcome != onceward.OutcomeUnknown || data.Report != nil && data.Report.Detached == "" {
				free(id)
			}
		case *events.CallResolved:
			if data.Report.Detached == "" {
				free(id)
			}
		case *events.SlotReleased:
			if data.Why != events.ReleasedCallOver {
				free(data.Call)
			}
		}
	}
}

func callOf(e events.Event) string {
	if data, ok := e.Data.(events.CallData); ok {
		_, turn := e.Stream.Split()
		return onceward.CallID(turn, data.CallKey())
	}
	return ""
}
