package console

import (
	"slices"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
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
	// Data is the body of Current.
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
func stepsOf(v visit, all []api.HistoryEvent) steps {
	all = all[slices.IndexFunc(all, isSubmit):]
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

	return s
}

func isSubmit(e api.HistoryEvent) bool { return e.Type == new(events.CallSubmitted).Type() }

// IsInThePast reports whether events follow the chosen one.
func (s steps) IsInThePast() bool { return s.Current.Number < s.Count }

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
