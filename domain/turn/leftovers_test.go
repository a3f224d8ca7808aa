package turn_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

func TestWhatACallLeavesRunning(t *testing.T) {
	var (
		report    = &events.Report{Status: onceward.StatusSuccess}
		succeeded = &events.CallSettled{OfCall: k, Outcome: onceward.Succeeded, Report: report}
		left      = &events.CallLeftRunning{OfCall: k}
		requested = &events.CallStopRequested{OfCall: k}
		ended     = &events.CallLeftoversEnded{OfCall: k}
		leaving   = turn.Complete{Key: "k", Runner: laptop, Token: token, Report: report, LeftRunning: true}
		confirm   = turn.Complete{Key: "k", Runner: laptop, Token: token, Report: report}
	)
	after := func(data ...events.Data) []events.Data {
		return append(these(opened, submitted, offered, claimed), data...)
	}
	check(t, map[string]spec{
		"is recorded with the report":   {given: after(), when: leaving, then: these(left, succeeded)},
		"is not ended by a repeat":      {given: after(left, succeeded), when: leaving},
		"is ended by the runner's word": {given: after(left, succeeded), when: confirm, then: these(ended)},
		"is not revived by a late copy": {given: after(left, succeeded, ended), when: leaving},
		"outlives the turn's end":       {given: after(left, succeeded), when: turn.End{}, then: these(&events.TurnEnded{})},
		"is stopped with its turn":      {given: after(left, succeeded), when: turn.Stop{}, then: these(&events.TurnStopped{}, requested)},
		"even one that has ended":       {given: after(left, succeeded, &events.TurnEnded{}), when: turn.Stop{}, then: these(requested)},
		"is stopped with its call":      {given: after(left, succeeded), when: turn.StopCall{Key: "k"}, then: these(requested)},
		"is stopped once":               {given: after(left, succeeded, requested), when: turn.StopCall{Key: "k"}},
		"is stopped if the Stop came first": {
			given: after(settled(onceward.OutcomeUnknown, onceward.Stopped)), when: leaving,
			then: these(left, &events.CallResolved{OfCall: k, Finding: onceward.FoundFinished, Report: report}, requested),
		},
	})
	assert.True(t, stateAfter(after(left, succeeded, requested)).Call("k").MayBeRunning())
	assert.False(t, stateAfter(after(left, succeeded, requested, ended)).Call("k").MayBeRunning())
}
