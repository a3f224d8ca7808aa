package turn_test

import (
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

func TestATurnThatWasIdleInABackupTakesNoMoreCalls(t *testing.T) {
	idle, plain := these(opened, &events.TurnIdled{}), submit(turn.Submission{Call: submitted})
	check(t, map[string]spec{
		"restored since": {
			given: idle, restoredAt: start.Add(onceward.Hour), after: 2 * onceward.Hour, when: plain,
			then: these(&events.TurnEnded{Reason: onceward.Restored}), refused: onceward.CodeTurnClosed,
		},
		"opened after the restore": {
			given: idle, restoredAt: start - 1, after: onceward.Hour, when: plain,
			then: these(&events.TurnResumed{TurnOpened: *opened}, submitted, offered),
		},
	})
}

func TestARestoredCallsSlotWaitsALeaseForADeviceThatIgnoresItsCancel(t *testing.T) {
	inSlot := &events.CallSubmitted{OfCall: k, Tool: "x", Budget: onceward.Hour, Slot: "s"}
	restored := these(opened, inSlot, &events.CallQueued{OfCall: k}, offered, &events.TurnEnded{Reason: onceward.Restored}, settled(onceward.OutcomeUnknown, onceward.Restored))
	delivered := &events.CallCancelDelivered{OfCall: k, Lease: lease}
	check(t, map[string]spec{
		"pulled": {given: restored, when: turn.DeliverCancel{Key: "k"}, then: these(delivered)},
		"renewed under a claim that the backup lacks": {
			given: append(restored, delivered), after: lease / 2, when: turn.Renew{Key: "k", Runner: laptop, Token: token},
			then: these(delivered), refused: onceward.CodeLeaseLost,
		},
		"renewed by another": {given: append(restored, delivered), after: lease / 2, when: turn.Renew{Key: "k", Runner: "other"}, refused: onceward.CodeLeaseLost},
	})
}
