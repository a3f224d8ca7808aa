package invariants_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/invariants"
)

func TestOnlyTheLastEventOfEachRunIsIllegal(t *testing.T) {
	type run = []events.Data
	k := events.OfCall{Key: "k"}
	opened, submitted := &events.TurnOpened{User: "u"}, &events.CallSubmitted{OfCall: k}
	offered, claimed := &events.CallOffered{OfCall: k, Window: 9}, &events.CallClaimed{OfCall: k, Lease: 9}
	notStarted := &events.CallSettled{OfCall: k, Outcome: onceward.NotStarted}
	a, b := &events.SlotJoined{Move: events.Move{Call: "a"}}, &events.SlotJoined{Move: events.Move{Call: "b"}}
	registered := &events.DeviceRegistered{User: "u"}
	for stream, runs := range map[events.Stream]map[string]run{
		"turn-t": {
			"not on offer":           {opened, submitted, offered, claimed, claimed},
			"not been approved":      {opened, &events.CallSubmitted{OfCall: k, Gate: onceward.GatedBySubmit}, offered},
			"after the call's dead":  {opened, submitted, &events.CallOffered{OfCall: k, Window: 1}, claimed},
			"turn is closed":         {opened, submitted, offered, &events.TurnStopped{}, claimed},
			"may have run":           {opened, submitted, offered, claimed, notStarted},
			"call is over":           {opened, submitted, notStarted, notStarted},
			"key is in use":          {opened, submitted, notStarted, submitted},
			"turn is over":           {opened, &events.TurnEnded{}, submitted},
			"no runner reported":     {opened, submitted, offered, claimed, &events.CallSettled{OfCall: k, Outcome: onceward.Succeeded}},
			"not its runner's":       {&events.TurnOpened{Device: "d"}, submitted, offered, claimed},
			"lease has not run out":  {opened, submitted, offered, claimed, &events.CallLapsed{OfCall: k}},
			"does not hold its slot": {opened, &events.CallSubmitted{OfCall: k, Slot: "s"}, &events.CallQueued{OfCall: k}, offered},
		},
		"slot-s": {
			"not the first in line": {a, b, &events.SlotAdmitted{Call: "b"}},
			"has an owner":          {a, &events.SlotAdmitted{Call: "a"}, b, &events.SlotAdmitted{Call: "b"}},
			"in use":                {&events.SlotHeld{Execution: "x"}, &events.SlotHeld{Execution: "y"}},
			"not name the owner":    {&events.SlotHeld{Execution: "x"}, &events.SlotReleased{Execution: "y"}},
		},
		"device-d": {
			"another user's": {registered, &events.DeviceRegistered{User: "v"}},
			"is revoked":     {registered, &events.DeviceRevoked{User: "u"}, registered},
		},
	} {
		for rule, all := range runs {
			checker := invariants.NewChecker(api.ExportScope{})
			for i, data := range all {
				err := checker.Check(events.Event{Record: events.Record{Stream: stream, Version: int64(i + 1), Time: onceward.Instant(i + 1)}, Data: data})
				if i < len(all)-1 {
					require.NoError(t, err, rule)
				} else {
					require.ErrorContains(t, err, rule)
				}
			}
		}
	}
}

func TestAStreamThatIsOverCannotBeginAgain(t *testing.T) {
	for stream, life := range map[events.Stream][]events.Data{
		"turn-t":   {&events.TurnOpened{User: "u"}, &events.TurnEnded{}},
		"slot-s":   {&events.SlotHeld{Execution: "x"}, &events.SlotReleased{Execution: "x"}},
		"device-d": {&events.DeviceRegistered{User: "u"}, &events.DeviceRevoked{User: "u"}},
	} {
		for _, scope := range []api.ExportScope{{}, {User: "u"}, {Since: time.Unix(1, 0)}} {
			checker := invariants.NewChecker(scope)
			check := func(stream events.Stream, i int) error {
				return checker.Check(events.Event{Record: events.Record{Stream: stream, Version: int64(i + 1)}, Data: life[i]})
			}
			require.NoError(t, check(stream, 0))
			require.NoError(t, check(stream, 1))
			require.NoError(t, check(stream+"2", 0))
			require.ErrorContains(t, check(stream, 0), "begins a second time", stream)
		}
	}
}
