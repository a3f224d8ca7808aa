package turn

import (
	"fmt"

	"github.com/onceward/onceward"
)

// Explain returns what a model should read about a call that the server settled
// without its runner: what happened, that it must not retry, and what to tell the user.
func (c *Call) Explain() string {
	if c.Settled.Outcome == onceward.NotStarted {
		why, advice := c.whyNotStarted()
		return fmt.Sprintf("This call did not start, so nothing ran: %s. Do not retry it in this turn. %s", why, advice)
	}
	return fmt.Sprintf("The outcome of this call is unknown: %s. It may have run in full, in part or not at all. "+
		"Do not retry it in this turn. Tell the user to look at what it was meant to change before repeating it.", c.whyUnknown())
}

func (c *Call) whyNotStarted() (why, advice string) {
	switch c.Settled.Reason {
	case onceward.Offline:
		return "the user's computer is offline", "Tell the user to open the desktop app and stay signed in."
	case onceward.NotResponding:
		return "the user's computer did not pick it up in time", "Tell the user to check that the desktop app is running and responds."
	case onceward.ChatNotOpen:
		return "nothing picked it up in time", "Tell the user to keep the chat open while tools run."
	case onceward.Declined:
		return "the user declined it", "Ask the user what they would like instead."
	case onceward.ApprovalExpired:
		return "nobody answered the request for approval in time", "Tell the user that it needs their approval."
	case onceward.Stopped:
		return "it was stopped first", "Tell the user that it was stopped before it began."
	case onceward.TurnEnded:
		return "its turn ended first", "Tell the user that it was left undone."
	case onceward.DeviceRevoked:
		return "the computer's access was revoked", "Tell the user to connect the desktop app again."
	case onceward.OutOfTime:
		return fmt.Sprintf("it waited %s, which left too little of its time budget of %s", c.Waited(c.SettledAt).Duration(), c.Budget.Duration()),
			"Tell the user that it ran out of time while waiting."
	case onceward.Busy:
		return fmt.Sprintf("another run, such as the user's own, is using %s", c.Slot), "Tell the user to let that run finish first."
	case onceward.LineFull:
		return fmt.Sprintf("%d calls are already waiting for %s", onceward.MaxWaiters, c.Slot), "Tell the user that too much work is waiting."
	case onceward.UnsupportedTool:
		return fmt.Sprintf("the user's computer does not have the tool %s", c.Tool), "Tell the user that the desktop app lacks this tool."
	default:
		return string(c.Settled.Reason), "Tell the user that it was left undone."
	}
}

func (c *Call) whyUnknown() string {
	switch c.Settled.Reason {
	case onceward.LeaseLapsed:
		return "its runner took it and then stopped answering"
	case onceward.Stopped:
		return "it was stopped after its runner took it"
	case onceward.TurnEnded:
		return "its turn ended after its runner took it"
	case onceward.DeviceRevoked:
		return "the computer's access was revoked after it took the call"
	case onceward.OutOfTime:
		return fmt.Sprintf("its time budget of %s ended with no result", c.Budget.Duration())
	case onceward.Restored:
		return "the server was restored from a backup in which the call was still open"
	default:
		return string(c.Settled.Reason)
	}
}

// Why returns the clause of Explain that says what happened.
func (c *Call) Why() string {
	if c.Settled.Outcome != onceward.NotStarted {
		return c.whyUnknown()
	}
	why, _ := c.whyNotStarted()
	return why
}
