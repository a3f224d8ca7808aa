package invariants

import (
	"cmp"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

type turn struct {
	place
	// midway is set if some of the turn's first events are not shown, and gap if that is so of those before its next.
	midway, gap bool
	opened      *events.TurnOpened
	closed      bool
	// calls holds nil for a call that is over, and unfinished counts the others.
	calls      map[string]*call
	unfinished int
}

func (c *Checker) checkTurn(id string, e events.Event) error {
	t := c.turns[id]
	if t == nil {
		// A Stop before the opening belongs to no user or call, so their exports lack it.
		if _, opens := e.Data.(*events.TurnOpened); e.Version > 1 && !c.midway && (c.whole || !opens) {
			return errors.New("the turn is over, or its first events are missing")
		}
		t = &turn{place: place{version: e.Version - 1}, midway: c.midway && e.Version > 1, calls: map[string]*call{}}
		c.turns[id] = t
	}
	err := cmp.Or(t.advance(e, c.sampled || t.gap), c.moveTurn(id, t, e))
	// An export of a period can have a turn's earlier opening, and nothing of what came between.
	t.gap = c.midway && e.Time < c.since
	t.midway = t.midway || t.gap
	if t.closed && t.unfinished == 0 {
		delete(c.turns, id)
		c.forgotten.add(e.Stream)
	}
	return err
}

func (c *Checker) moveTurn(id string, t *turn, e events.Event) error {
	isOpen := !t.closed && (t.opened != nil || t.midway)
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		d, first := c.devices[data.Device], t.opened == nil && len(t.calls) == 0
		t.opened, t.midway, t.closed = data, false, data.Stopped
		return cmp.Or(require(first, "the turn is open already"), require(d == nil || d.user == data.User, "it is bound to another user's device"))
	case *events.TurnStopped:
		wasClosed := t.closed
		t.closed = t.opened != nil || len(t.calls) > 0 // else it may have come before the opening
		return require(!wasClosed, "the turn is closed already")
	case *events.TurnEnded:
		t.closed = true
		return require(isOpen, "the turn is not open")
	case *events.TurnIdled, *events.TurnResumed:
		return require(isOpen, "the turn is not open")
	case *events.CallSubmitted:
		_, used := t.calls[data.Key]
		t.calls[data.Key], t.unfinished = &call{stage: submitted, terms: data, approved: data.Gate == "", behind: data.Behind}, t.unfinished+1
		return cmp.Or(require(isOpen, "the turn is not open"), require(!used, "the key is in use"))
	case events.CallData:
		return c.moveCall(id, t, data.CallKey(), e)
	default:
		return errWrongStream
	}
}

func (c *Checker) moveCall(turnID string, t *turn, key string, e events.Event) error {
	k, known := t.calls[key]
	switch {
	case !known && !t.midway:
		return errors.New("the call was never submitted")
	case !known:
		k = &call{stage: anyStage, approved: true}
		t.calls[key], t.unfinished = k, t.unfinished+1
	case k == nil:
		return errors.New("the call is over")
	}
	if err := k.move(t, e); err != nil {
		return err
	}
	switch {
	case k.stage == over:
		t.calls[key], t.unfinished = nil, t.unfinished-1
	case t.closed && k.stage&(unconfirmed|leftRunning) == 0:
		return errors.New("the turn is closed")
	case c.whole && k.terms.Slot != "" && k.stage&(offered|handedOver|running) != 0:
		s := c.slots[k.terms.Slot]
		return require(s != nil && s.call == onceward.CallID(turnID, key), "the call does not hold its slot")
	}
	return nil
}
