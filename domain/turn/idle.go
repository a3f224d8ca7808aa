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

// IsIdle reports whether the turn is open, and has left the nodes' memory until its next call.
func (t Turn) IsIdle() bool { return t.idle && t.State() == onceward.TurnIsOpen }

// endIfRestoredIdle does for an idle turn what the restore did for the others. Say that the turn
// is idle in the backup, and then runs the call k. After the restore, a repeat of k would run again.
func (c *change) endIfRestoredIdle() {
	if c.State.idle && c.State.lastActive < c.restoredAt {
		c.close(&events.TurnEnded{Reason: onceward.Restored}, onceward.Restored)
	}
}

func (c *change) resumeIfIdle() {
	if c.State.idle {
		c.Record(&events.TurnResumed{TurnOpened: *c.State.Opened})
	}
}
