package slot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/events"
)

const now onceward.Instant = 1_000_000

func move(kind slot.MoveKind, call string, at events.Position) slot.Move {
	return slot.Move{Kind: kind, Move: events.Move{Call: call, At: at}}
}

func decide(t *testing.T, s slot.Slot, command slot.Command, pending ...slot.Move) (slot.Slot, []events.Data) {
	decided, err := s.Decide(pending, command, now)
	require.NoError(t, err)
	for _, data := range decided {
		s = s.Evolve(events.Event{Record: events.Record{Time: now}, Data: data})
	}
	return s, decided
}

func TestAReleaseAdmitsTheOldestWaiterInTheSameDecision(t *testing.T) {
	s, _ := decide(t, slot.Slot{}, slot.Advance{}, move(slot.Join, "a", 1), move(slot.Join, "b", 2), move(slot.Join, "c", 3))
	_, then := decide(t, s, slot.Advance{}, move(slot.Leave, "a", 4))
	assert.Equal(t, []events.Data{
		&events.SlotReleased{Call: "a", Why: events.ReleasedCallOver, Applied: 4},
		&events.SlotAdmitted{Call: "b"},
	}, then)
}

func TestAStatusURLThatKeepsFailingEndsTheHoldUnlessItIsFollowed(t *testing.T) {
	s := slot.Slot{Owner: slot.Owner{Kind: onceward.OwnedInterrupted, Until: now.Add(onceward.Hour), FailedReads: slot.MaxFailedReads - 1}}
	s.Owner.Call, s.Owner.Execution = "a", "e"
	failed := slot.NoteStatus{Of: s.Owner, Status: slot.StatusUnreadable}
	_, then := decide(t, s, failed)
	assert.Equal(t, []events.Data{
		&events.SlotStatusRead{Failed: true},
		&events.SlotReleased{Call: "a", Execution: "e", Why: events.ReleasedStatusUnreadable},
	}, then)

	followed, _ := decide(t, s, slot.Follow{Owner: "e", Lease: onceward.Minute})
	_, then = decide(t, followed, failed)
	assert.Equal(t, []events.Data{&events.SlotStatusRead{Failed: true}}, then)
}

func TestAnyNodeMayProposeAMoveAgain(t *testing.T) {
	moves := []slot.Move{move(slot.Join, "a", 1), move(slot.Join, "b", 2), move(slot.Leave, "a", 3)}
	s, _ := decide(t, slot.Slot{}, slot.Advance{}, moves...)
	_, then := decide(t, s, slot.Advance{}, moves...)
	assert.Empty(t, then)
}

// A reader that forgot a free slot restores it from one event, and must still ignore old moves.
func TestOneEventSaysWhichMovesAreOld(t *testing.T) {
	join := move(slot.Join, "a", 1)
	free, released := decide(t, slot.Slot{}, slot.Advance{}, join, move(slot.Leave, "a", 2))
	_, held := decide(t, free, slot.Hold{Execution: "e", Lease: onceward.Minute})
	for _, last := range []events.Data{released[len(released)-1], held[0]} {
		assert.True(t, slot.Slot{}.Evolve(events.Event{Data: last}).Ignores(join), last.Type())
	}
}

func TestAHoldDoesNotJumpAPendingJoin(t *testing.T) {
	then, err := slot.Slot{}.Decide([]slot.Move{move(slot.Join, "a", 1)}, slot.Hold{Execution: "e", Lease: onceward.Minute}, now)
	assert.Equal(t, onceward.CodeSlotTaken, onceward.CodeOf(err))
	assert.Contains(t, then, &events.SlotAdmitted{Call: "a"})
}

func TestAReadingCountsOnceHoweverManyNodesMadeIt(t *testing.T) {
	linger := move(slot.Linger, "a", 3)
	linger.Execution = "e"
	s, _ := decide(t, slot.Slot{}, slot.Advance{}, move(slot.Join, "a", 1), move(slot.Join, "b", 2), linger)
	note := slot.NoteStatus{Of: s.Owner, Status: slot.StatusUnreadable}
	s, first := decide(t, s, note)
	_, second := decide(t, s, note)
	assert.Equal(t, []events.Data{&events.SlotStatusRead{Failed: true}}, first)
	assert.Empty(t, second)
}

func TestAReadingOfAnEarlierOwnerReleasesNothing(t *testing.T) {
	first, second := move(slot.Linger, "a", 3), move(slot.Linger, "b", 4)
	first.Execution, second.Execution = "e", "f"
	s, _ := decide(t, slot.Slot{}, slot.Advance{}, move(slot.Join, "a", 1), move(slot.Join, "b", 2), first)
	note := slot.NoteStatus{Of: s.Owner, Status: slot.StatusSettled}
	s, _ = decide(t, s, note)
	s, _ = decide(t, s, note, second)
	assert.Equal(t, "f", s.Owner.Execution)
}
