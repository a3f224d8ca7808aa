package console

import (
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// nearbySteps is how many events are listed around the chosen one. A long run has thousands.
const nearbySteps = 15

// steps is a call's events, with one of them chosen.
type steps struct {
	Count   int
	Current step
	Nearby  []step
	// Earlier and Later are the addresses of the steps beside Current, where there are any.
	Earlier, Later string
	// Then is how the call stood after Current, and Data is that event's body.
	Then api.CallSummary
	Data string
}

type step struct {
	events.Record
	// Number counts from 1.
	Number  int
	Offset  onceward.Millis
	Address string
}

// stepsOf chooses the event with the number asked for, or else the last.
func stepsOf(life []moment, asked string) steps {
	number, _ := strconv.Atoi(asked) // what is no number yields 0
	if number < 1 || number > len(life) {
		number = len(life)
	}
	at := func(n int) step {
		if n < 1 || n > len(life) {
			return step{}
		}
		s := step{Record: life[n-1].Record, Number: n, Offset: life[n-1].Time.Sub(life[0].Time), Address: "?step=" + strconv.Itoa(n)}
		if n == len(life) { // so that the page goes on to follow the newest
			s.Address = "?step=last"
		}
		return s
	}
	chosen := life[number-1]
	s := steps{
		Count: len(life), Current: at(number), Earlier: at(number - 1).Address, Later: at(number + 1).Address,
		Then: api.CallSummary{State: chosen.Call.State}, Data: wholeJSON(chosen.JSON),
	}
	if settled := chosen.Call.Settled; settled != nil {
		s.Then.Settlement = &api.SettlementSummary{Outcome: settled.Outcome}
	}
	first := max(1, min(number-nearbySteps/2, len(life)-nearbySteps+1))
	for n := first; n < first+nearbySteps && n <= len(life); n++ {
		s.Nearby = append(s.Nearby, at(n))
	}
	return s
}
