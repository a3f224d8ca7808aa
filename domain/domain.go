// Package domain says what an aggregate is. The packages below it hold the
// rules, as pure functions: none has a clock, I/O, randomness or a logger.
//
// A decision takes a state, a command and the time. It returns events, a
// refusal, or neither when there is nothing to do. It returns both when the
// command came too late: the events then record the deadline that it missed.
package domain

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Aggregate is a state that events move on. Its zero value is the initial state,
// and Evolve leaves its receiver as it was, so a state can be shared freely.
type Aggregate[S any] interface {
	Evolve(events.Event) S
}

// Change gathers the events of one decision, so that each step of the decision
// sees the state that the steps before it left.
type Change[S Aggregate[S]] struct {
	State  S
	Now    onceward.Instant
	Events []events.Data
}

// Record adds an event, and moves State past it.
func (c *Change[S]) Record(data events.Data) {
	c.State = c.State.Evolve(events.Event{Record: events.Record{Time: c.Now}, Data: data})
	c.Events = append(c.Events, data)
}
