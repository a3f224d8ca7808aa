package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Idle marks the turn as idle if it has had no open call for long enough. A timer only proposes this.
type Idle struct{}

func (Idle) decide(c *change) error {
	t := c.State
	isDue := t.Opened != nil && t.State() == onceward.TurnIsOpen && !t.idle && c.Now >= t.lastActive.Add(onceward.IdleAfter)
	if isDue && len(t.Calls((*Call).IsOpen)) == 0 {
		c.Record(&events.TurnIdled{})
	}
	return nil
}

func (c *change) resumeIfIdle() {
	if c.State.idle {
		c.Record(&events.TurnResumed{TurnOpened: *c.State.Opened})
	}
}
