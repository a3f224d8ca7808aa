package turn_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

var (
	inFolderA = &events.CallAssessed{OfCall: k, Scope: events.Hash{'a'}}
	inFolderB = &events.CallAssessed{OfCall: k, Scope: events.Hash{'b'}}
	onceOnly  = &events.CallAssessed{OfCall: k, Scope: events.Hash{'c'}, Once: true}
	returned  = &events.CallReturned{OfCall: k, Token: token}
	allowed   = &events.CallDecided{OfCall: k, Decision: onceward.Allow, By: onceward.ApprovedByUser}
	granted   = &events.CallDecided{OfCall: k, Decision: onceward.Allow, By: onceward.ApprovedByGrant, Under: "g"}
	allow     = turn.Answer{Key: "k", Decision: onceward.Allow, By: onceward.ApprovedByUser}
)

func TestAssess(t *testing.T) {
	assess := turn.Assess{Assessed: inFolderA}
	check(t, map[string]spec{
		"while it waits":    {given: these(opened, gated, asked), when: assess, then: these(inFolderA)},
		"the same again":    {given: these(opened, gated, asked, inFolderA), when: assess},
		"in another folder": {given: these(opened, gated, asked, inFolderB), when: assess, then: these(inFolderA)},
		"after the answer":  {given: these(opened, gated, asked, allowed, offered), when: assess},
	})
}

func TestReturn(t *testing.T) {
	running, grant := these(opened, submitted, offered, claimed), &events.Grant{ID: "g"}
	giveBack := func(assessed *events.CallAssessed, grant *events.Grant) turn.Return {
		return turn.Return{Runner: laptop, Token: token, Assessed: assessed, Grant: grant}
	}
	often := these(opened, submitted, offered)
	for i := range byte(4) {
		often = append(often, claimed, &events.CallReturned{OfCall: k, Token: events.Hash{2, i}}, granted, offered)
	}
	check(t, map[string]spec{
		"asks a person":      {given: running, when: giveBack(inFolderA, nil), then: these(returned, inFolderA, asked)},
		"finds a grant":      {given: running, when: giveBack(inFolderA, grant), then: these(returned, inFolderA, granted, offered)},
		"no grant for Once":  {given: running, when: giveBack(onceOnly, grant), then: these(returned, onceOnly, asked)},
		"repeated":           {given: append(running, returned, inFolderA, asked), when: giveBack(inFolderA, nil)},
		"with another token": {given: running, when: turn.Return{Runner: laptop, Assessed: inFolderA}, refused: onceward.CodeLeaseLost},
		"by another runner":  {given: running, when: turn.Return{Runner: "other", Token: token, Assessed: inFolderA}, refused: onceward.CodeLeaseLost},
		"too often":          {given: append(often, claimed), when: giveBack(inFolderA, grant), refused: onceward.CodeLimitReached},
		"after Stop": {
			given: append(running, settled(onceward.OutcomeUnknown, onceward.Stopped)), when: giveBack(inFolderA, nil), refused: onceward.CodeLeaseLost,
		},
		"under a grant for another folder": {
			given: these(opened, gated, granted, offered, claimed), when: giveBack(inFolderB, nil), then: these(returned, inFolderB, asked),
		},
		"allowed for another folder": {
			given: these(opened, gated, asked, inFolderA, allowed, offered, claimed), when: giveBack(inFolderB, nil), then: these(returned, inFolderB, asked),
		},
		"allowed by a rule that has gone": {
			given: these(opened, gated, asked, allowed, offered, claimed), when: turn.Return{Runner: laptop, Token: token, Assessed: inFolderA, Anew: true},
			then: these(returned, inFolderA, asked),
		},
		"allowed before any assessment": {
			given: these(opened, gated, asked, allowed, offered, claimed), when: giveBack(inFolderA, nil), then: these(returned, inFolderA, offered),
		},
	})
}

func TestAReturnedCall(t *testing.T) {
	waiting := these(opened, submitted, offered, claimed, returned, onceOnly, asked)
	onSlot := &events.CallSubmitted{OfCall: k, Tool: "x", Budget: onceward.Hour, Slot: "s"}
	always := turn.Answer{Key: "k", Decision: onceward.AlwaysAllow, By: onceward.ApprovedByUser, Grant: &events.Grant{ID: "g"}}
	check(t, map[string]spec{
		"is offered once allowed": {given: waiting, when: allow, then: these(allowed, offered)},
		"has not started":         {given: waiting, when: turn.StopCall{Key: "k"}, then: these(settled(onceward.NotStarted, onceward.Stopped))},
		"takes no report": {
			given: waiting, when: turn.Complete{Key: "k", Runner: laptop, Token: token, Report: &events.Report{}}, refused: onceward.CodeNotFound,
		},
		"is not claimed by the old token": {
			given: append(waiting, allowed, offered), when: turn.Claim{Key: "k", Runner: laptop, Token: token}, refused: onceward.CodeNotWaiting,
		},
		"keeps its slot": {
			given: these(opened, onSlot, &events.CallQueued{OfCall: k}, offered, claimed, returned, onceOnly, asked), when: allow, then: these(allowed, offered),
		},
		"leaves no grant if assessed Once": {
			given: waiting, when: always, then: these(&events.CallDecided{OfCall: k, Decision: onceward.AlwaysAllow, By: onceward.ApprovedByUser}, offered),
		},
	})
}

func TestTheBudgetStandsStillWhileAReturnedCallWaitsForAPerson(t *testing.T) {
	state := stateAfter(these(opened, submitted, offered, claimed))
	at := func(after onceward.Millis, data ...events.Data) {
		for _, each := range data {
			state = state.Evolve(events.Event{Record: events.Record{Time: start.Add(after)}, Data: each})
		}
	}
	at(2*onceward.Second, returned, inFolderA, asked)
	at(50*onceward.Minute, allowed, offered)
	assert.Equal(t, 3*onceward.Second, state.Call("k").Waited(start.Add(50*onceward.Minute+onceward.Second)))
}
