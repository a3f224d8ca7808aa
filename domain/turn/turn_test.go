package turn_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

func submit(s turn.Submission) turn.Submit { return turn.Submit{Calls: []turn.Submission{s}} }

func TestSubmit(t *testing.T) {
	plain := submit(turn.Submission{Call: submitted})
	check(t, map[string]spec{
		"is offered":       {given: these(opened), when: plain, then: these(submitted, offered)},
		"needs a turn":     {when: plain, refused: onceward.CodeNotFound},
		"not after Stop":   {given: these(opened, &events.TurnStopped{}), when: plain, refused: onceward.CodeTurnClosed},
		"device offline":   {given: these(opened), offline: true, when: plain, then: these(submitted, settled(onceward.NotStarted, onceward.Offline))},
		"gated, offline":   {given: these(opened), offline: true, when: submit(turn.Submission{Call: gated}), then: these(gated, asked)},
		"repeat":           {given: these(opened, submitted, offered), when: submit(turn.Submission{Call: submitted, Repeats: &turn.Call{}})},
		"unchecked repeat": {given: these(opened, submitted, offered), when: plain, refused: onceward.CodeUnavailable},
		"granted": {
			given: these(opened), when: submit(turn.Submission{Call: gated, Grant: &events.Grant{ID: "g"}}),
			then: these(gated, &events.CallDecided{OfCall: k, Decision: onceward.Allow, By: onceward.ApprovedByGrant, Under: "g"}, offered),
		},
	})
}

func TestATurnHoldsTenThousandCalls(t *testing.T) {
	given := these(opened)
	for i := range onceward.MaxCallsPerTurn {
		of := events.OfCall{Key: strconv.Itoa(i)}
		given = append(given, &events.CallSubmitted{OfCall: of}, &events.CallSettled{OfCall: of})
	}
	check(t, map[string]spec{
		"the last": {given: given[:len(given)-2], when: submit(turn.Submission{Call: submitted}), then: these(submitted, offered)},
		"one more": {given: given, when: submit(turn.Submission{Call: submitted}), refused: onceward.CodeLimitReached},
	})
}

func TestClaim(t *testing.T) {
	claim := turn.Claim{Key: "k", Runner: laptop, Token: token}
	check(t, map[string]spec{
		"on offer":      {given: these(opened, submitted, offered), when: claim, then: these(claimed)},
		"same token":    {given: these(opened, submitted, offered, claimed), when: claim},
		"another token": {given: these(opened, submitted, offered, claimed), when: turn.Claim{Key: "k", Runner: laptop}, refused: onceward.CodeNotWaiting},
		"other device":  {given: these(opened, submitted, offered), when: turn.Claim{Key: "k", Runner: "other"}, refused: onceward.CodeNotFound},
		"undecided":     {given: these(opened, gated, asked), when: claim, refused: onceward.CodeNotApproved},
		"as the window closes": {
			given: these(opened, submitted, offered), after: pickup, when: claim,
			then: these(settled(onceward.NotStarted, onceward.NotResponding)), refused: onceward.CodeNotWaiting,
		},
		"same token, lease over": {
			given: these(opened, submitted, offered, claimed), after: lease, when: claim,
			then: these(&events.CallLapsed{OfCall: k}, settled(onceward.OutcomeUnknown, onceward.LeaseLapsed)), refused: onceward.CodeNotWaiting,
		},
	})
}

func TestATimerOnlyProposes(t *testing.T) {
	running, expire := these(opened, submitted, offered, claimed), turn.Expire{Key: "k"}
	check(t, map[string]spec{
		"early":   {given: running, after: lease - 1, when: expire},
		"renewed": {given: append(running, &events.CallRenewed{OfCall: k, Lease: 2 * lease}), after: lease, when: expire},
		"settled": {given: append(running, settled(onceward.Succeeded, "")), after: lease, when: expire},
		"due":     {given: running, after: lease, when: expire, then: these(&events.CallLapsed{OfCall: k}, settled(onceward.OutcomeUnknown, onceward.LeaseLapsed))},
	})
}

func TestAHandOverNeedsBudgetToBeLeft(t *testing.T) {
	offeredWith := func(budget onceward.Millis) []events.Data {
		return these(opened, &events.CallSubmitted{OfCall: k, Tool: "x", Budget: budget, Fallback: onceward.FallbackBackend}, offered)
	}
	expire := turn.Expire{Key: "k"}
	check(t, map[string]spec{
		"enough":     {given: offeredWith(pickup + 100), after: pickup, when: expire, then: these(&events.CallHandedOver{OfCall: k, Window: 100})},
		"too little": {given: offeredWith(pickup + 99), after: pickup, when: expire, then: these(settled(onceward.NotStarted, onceward.OutOfTime))},
		"none":       {given: offeredWith(pickup), after: pickup, when: expire, then: these(settled(onceward.NotStarted, onceward.NotResponding))},
	})
}

func TestNoAgentDisplacesAnEarlyStop(t *testing.T) {
	byAgent, byBackend := &events.TurnStopped{Owner: "a"}, &events.TurnStopped{}
	check(t, map[string]spec{
		"another agent's":    {given: these(byAgent), when: turn.Stop{Owner: "b"}, refused: onceward.CodeNotFound},
		"the backend's":      {given: these(byBackend), when: turn.Stop{Owner: "b"}},
		"but a backend does": {given: these(byAgent), when: turn.Stop{}, then: these(byBackend)},
	})
}

func TestClosingSettlesHonestly(t *testing.T) {
	stop, restored := &events.TurnStopped{}, &events.TurnEnded{Reason: onceward.Restored}
	report := &events.Report{Status: onceward.StatusSuccess}
	check(t, map[string]spec{
		"unclaimed": {given: these(opened, submitted, offered), when: turn.Stop{}, then: these(stop, settled(onceward.NotStarted, onceward.Stopped))},
		"claimed":   {given: these(opened, submitted, offered, claimed), when: turn.Stop{}, then: these(stop, settled(onceward.OutcomeUnknown, onceward.Stopped))},
		"again":     {given: these(opened, stop), when: turn.Stop{}},
		"overdue in a backup": {
			given: these(opened, submitted, offered), after: onceward.Hour, when: turn.End{Reason: onceward.Restored},
			then: these(restored, settled(onceward.OutcomeUnknown, onceward.Restored)),
		},
		"restored, resolved with any token": {
			given: these(opened, submitted, offered, restored, settled(onceward.OutcomeUnknown, onceward.Restored)),
			when:  turn.Complete{Key: "k", Runner: laptop, Report: report},
			then:  these(&events.CallResolved{OfCall: k, Finding: onceward.FoundFinished, Report: report}),
		},
		"restored, another device": {
			given: these(opened, submitted, offered, restored, settled(onceward.OutcomeUnknown, onceward.Restored)),
			when:  turn.Complete{Key: "k", Runner: "other", Report: report}, refused: onceward.CodeNotFound,
		},
	})
}

func TestEitherRunnerMayHaveRunARestoredCallWithAFallback(t *testing.T) {
	withFallback := *submitted
	withFallback.Fallback = onceward.FallbackBackend
	restored := func(submitted *events.CallSubmitted) []events.Data {
		return these(opened, submitted, offered, &events.TurnEnded{Reason: onceward.Restored}, settled(onceward.OutcomeUnknown, onceward.Restored))
	}
	success, failure := &events.Report{Status: onceward.StatusSuccess}, &events.Report{Status: onceward.StatusError}
	finished := these(&events.CallResolved{OfCall: k, Finding: onceward.FoundFinished, Report: success})
	check(t, map[string]spec{
		"the device ran it":   {given: restored(&withFallback), when: turn.Complete{Key: "k", Runner: laptop, Report: success}, then: finished},
		"the backend ran it":  {given: restored(&withFallback), when: turn.Complete{Key: "k", Runner: turn.Backend, Report: success}, then: finished},
		"the device did not":  {given: restored(&withFallback), when: turn.Complete{Key: "k", Runner: laptop, Report: failure, NotStarted: true}},
		"the backend did not": {given: restored(&withFallback), when: turn.Complete{Key: "k", Runner: turn.Backend, Report: failure, NotStarted: true}},
		"another device":      {given: restored(&withFallback), when: turn.Complete{Key: "k", Runner: "other", Report: success}, refused: onceward.CodeNotFound},
		"with no fallback":    {given: restored(submitted), when: turn.Complete{Key: "k", Runner: turn.Backend, Report: success}, refused: onceward.CodeWrongRunner},
	})
}

func TestEveryReportSettlesOrResolves(t *testing.T) {
	for name, c := range map[string]struct {
		status  onceward.Status
		flags   turn.Complete
		outcome onceward.Outcome
		reason  onceward.Reason
		finding onceward.Finding
	}{
		"success":     {onceward.StatusSuccess, turn.Complete{NotStarted: true}, onceward.Succeeded, "", onceward.FoundFinished},
		"error":       {onceward.StatusError, turn.Complete{}, onceward.Failed, "", onceward.FoundFinished},
		"refused":     {onceward.StatusCancelled, turn.Complete{NotStarted: true}, onceward.NotStarted, onceward.RefusedByDevice, onceward.FoundNeverStarted},
		"out of time": {onceward.StatusError, turn.Complete{NotStarted: true, OutOfTime: true}, onceward.NotStarted, onceward.OutOfTime, onceward.FoundNeverStarted},
		"unknown":     {onceward.StatusError, turn.Complete{OutcomeUnknown: true}, onceward.OutcomeUnknown, onceward.Interrupted, onceward.FoundInterrupted},
		"cancelled":   {onceward.StatusCancelled, turn.Complete{}, onceward.OutcomeUnknown, onceward.Interrupted, onceward.FoundInterrupted},
		"timed out":   {onceward.StatusError, turn.Complete{TimedOut: true}, onceward.Failed, onceward.TimedOut, onceward.FoundInterrupted},
	} {
		report := c.flags
		report.Key, report.Runner, report.Token, report.Report = "k", laptop, token, &events.Report{Status: c.status}
		running := these(opened, submitted, offered, claimed)
		settlement := &events.CallSettled{OfCall: k, Outcome: c.outcome, Reason: c.reason, Report: report.Report}
		check(t, map[string]spec{
			name + ", open":  {given: running, when: report, then: these(settlement)},
			name + ", twice": {given: append(running, settlement), when: report},
			name + ", late": {
				given: append(running, settled(onceward.OutcomeUnknown, onceward.Stopped)), when: report,
				then: these(&events.CallResolved{OfCall: k, Finding: c.finding, Report: report.Report}),
			},
		})
	}
}

func TestEveryMessageExplainsAndForbidsARetry(t *testing.T) {
	for outcome, reasons := range map[onceward.Outcome][]onceward.Reason{
		onceward.NotStarted: {
			onceward.Offline, onceward.NotResponding, onceward.ChatNotOpen, onceward.Declined, onceward.ApprovalExpired, onceward.Stopped,
			onceward.TurnEnded, onceward.DeviceRevoked, onceward.OutOfTime, onceward.Busy, onceward.LineFull, onceward.UnsupportedTool,
		},
		onceward.OutcomeUnknown: {onceward.LeaseLapsed, onceward.Stopped, onceward.TurnEnded, onceward.DeviceRevoked, onceward.OutOfTime, onceward.Restored},
	} {
		for _, reason := range reasons {
			message := stateAfter(these(opened, submitted, settled(outcome, reason))).Call("k").Explain()
			assert.Contains(t, message, "Do not retry it in this turn.")
			assert.NotContains(t, message, ": "+string(reason)+".", "the reason has no words of its own")
		}
	}
}
