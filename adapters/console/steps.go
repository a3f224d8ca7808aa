package console

import (
	"slices"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// nearbySteps is how many events are listed around the chosen one. A long run has thousands.
const nearbySteps = 17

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
	api.HistoryEvent
	// Number counts from 1.
	Number  int
	Offset  onceward.Millis
	Address string
}

// stepsOf lists a call's events from its submit on, and chooses the one that the visit names, or else the last.
func (c *Console) stepsOf(v visit, call *turn.Call, all []api.HistoryEvent) (steps, error) {
	all = all[slices.IndexFunc(all, func(e api.HistoryEvent) bool { return e.Type == new(events.CallSubmitted).Type() }):]
	number, _ := strconv.Atoi(v.FormValue("step")) // what is no number yields 0
	if number < 1 || number > len(all) {
		number = len(all)
	}
	s := steps{
		Count: len(all), Current: stepAt(all, number), Data: wholeJSON(all[number-1].Data),
		Earlier: stepAt(all, number-1).Address, Later: stepAt(all, number+1).Address,
	}
	first := max(1, min(number-nearbySteps/2, len(all)-nearbySteps+1))
	for n := first; n < first+nearbySteps && n <= len(all); n++ {
		s.Nearby = append(s.Nearby, stepAt(all, n))
	}

	if number < len(all) {
		then, err := c.config.Queries.History.CallStory(v.Context(), v.who, v.PathValue("id"), api.Moment{Position: s.Current.Position})
		if err != nil {
			return steps{}, err
		}
		call = then.Call
	}
	if s.Then.State = call.State; call.Settled != nil {
		s.Then.Settlement = &api.SettlementSummary{Outcome: call.Settled.Outcome}
	}
	return s, nil
}

// stepAt returns the zero step for a number that no event has.
func stepAt(all []api.HistoryEvent, number int) step {
	if number < 1 || number > len(all) {
		return step{}
	}
	e, name := all[number-1], strconv.Itoa(number)
	if number == len(all) { // so that the page goes on to follow the newest
		name = "last"
	}
	return step{HistoryEvent: e, Number: number, Offset: onceward.MillisOf(e.Time.Sub(all[0].Time)), Address: "?step=" + name}
}
