package turn_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

const (
	start  onceward.Instant = 1_000_000
	laptop turn.Runner      = "laptop"
	pickup                  = 15 * onceward.Second
	lease                   = onceward.Minute
)

var (
	k     = events.OfCall{Key: "k"}
	token = events.Hash{1}

	opened    = &events.TurnOpened{User: "u", Device: string(laptop)}
	submitted = &events.CallSubmitted{OfCall: k, Tool: "x", Budget: onceward.Hour}
	gated     = &events.CallSubmitted{OfCall: k, Tool: "x", Budget: onceward.Hour, Gate: onceward.GatedBySubmit}
	asked     = &events.CallApprovalRequested{OfCall: k, Window: onceward.Hour}
	offered   = &events.CallOffered{OfCall: k, Window: pickup}
	claimed   = &events.CallClaimed{OfCall: k, Token: token, Lease: lease, TimeLeft: onceward.Hour}
)

func settled(outcome onceward.Outcome, reason onceward.Reason) *events.CallSettled {
	return &events.CallSettled{OfCall: k, Outcome: outcome, Reason: reason}
}

// spec is one rule: given these events at the start, when a command comes some
// time after, then these events follow, and perhaps a refusal.
type spec struct {
	given      []events.Data
	after      onceward.Millis
	offline    bool
	restoredAt onceward.Instant
	when       turn.Command
	then       []events.Data
	refused    onceward.Code
}

func these(data ...events.Data) []events.Data { return data }

func stateAfter(given []events.Data) (state turn.Turn) {
	for _, data := range given {
		state = state.Evolve(events.Event{Record: events.Record{Time: start}, Data: data})
	}
	return state
}

func check(t *testing.T, specs map[string]spec) {
	for name, s := range specs {
		t.Run(name, func(t *testing.T) {
			state := stateAfter(s.given)
			got, err := state.Decide(s.when, turn.Situation{
				Timing: turn.Timing{Pickup: pickup, Lease: lease, Approval: onceward.Hour}, Now: start.Add(s.after), Offline: s.offline, RestoredAt: s.restoredAt,
			})
			assert.Equal(t, s.then, got)
			assert.Equal(t, s.refused, onceward.CodeOf(err))
			assert.Equal(t, stateAfter(s.given), state, "deciding changed the state")
		})
	}
}
