package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// ErrOpenedOtherwise refuses to open a turn again on other terms.
var ErrOpenedOtherwise = onceward.Refuse(onceward.CodeMismatch, "the turn was opened with other values; use a new turn id")

// Open opens the turn. Asking again for the same does nothing, and the first binding stands.
type Open struct{ Terms *events.TurnOpened }

func (o Open) decide(c *change) error {
	switch {
	case c.State.Opened == nil:
		terms := *o.Terms
		terms.Stopped = c.State.stoppedFor(terms.Owner)
		c.Record(&terms)
	case asked(*c.State.Opened) != asked(*o.Terms):
		return ErrOpenedOtherwise
	}
	return nil
}

// asked leaves out what the server made of the request, and the title, which is content.
func asked(terms events.TurnOpened) events.TurnOpened {
	terms.Device, terms.UnboundReason, terms.Stopped, terms.Title = "", "", false, events.Ref{}
	return terms
}
