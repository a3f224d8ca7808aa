package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Submit adds calls to the turn in order, all or none. Their keys differ from
// each other. One whose key is in use repeats that call, and adds nothing.
type Submit struct{ Calls []Submission }

// Submission is one call of a Submit, with what is known of its device.
type Submission struct {
	Call *events.CallSubmitted
	// Unsupported is set if the device does not have the tool.
	Unsupported bool
	// Grant is the remembered answer that covers the call, if there is one.
	Grant *events.Grant
	// Repeats is the call that the caller found under the key, and whose arguments
	// it has compared with these. It is nil if the caller found none.
	Repeats *Call
}

// ErrKeyRaced says that a key came into use after the caller looked. The caller
// must compare the arguments, which no aggregate can read, and submit again.
var ErrKeyRaced = onceward.Refuse(onceward.CodeUnavailable, "another submit took the key just now; repeat the request")

// KeyInUse returns the refusal for a key that is submitted again as another call.
func KeyInUse(key string) error {
	return onceward.Refuse(onceward.CodeMismatch, "key %s is in use for a call with another tool, args, slot, approval or fallback; use a new key", key)
}

func (s Submit) decide(c *change) error {
	if c.State.Opened == nil {
		return ErrNoTurn
	}
	fresh := make([]Submission, 0, len(s.Calls))
	for _, submission := range s.Calls {
		asked := submission.Call
		switch known := c.State.Call(asked.Key); {
		case known == nil:
			fresh = append(fresh, submission)
		case known.Tool != asked.Tool, known.Slot != asked.Slot, known.Approval != asked.Approval, known.Fallback != asked.Fallback:
			return KeyInUse(asked.Key)
		case submission.Repeats == nil:
			return ErrKeyRaced
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	c.endIfRestoredIdle()
	if err := c.requireCapacity(len(fresh)); err != nil {
		return err
	}
	c.resumeIfIdle()
	for _, submission := range fresh {
		c.submit(submission)
	}
	return nil
}

func (c *change) requireCapacity(calls int) error {
	switch err := c.requireOpen(); {
	case err != nil:
		return err
	case c.State.Len()+calls > onceward.MaxCallsPerTurn:
		return onceward.Refuse(onceward.CodeLimitReached, "a turn holds at most %d calls; open a new one", onceward.MaxCallsPerTurn)
	case c.State.active+calls > onceward.MaxOpenCalls:
		return onceward.Refuse(onceward.CodeLimitReached, "a turn holds at most %d open calls; wait for some to settle", onceward.MaxOpenCalls)
	default:
		return nil
	}
}

func (c *change) submit(s Submission) {
	of := s.Call.OfCall
	c.Record(s.Call)
	switch {
	case s.Unsupported:
		c.abandon(c.State.Call(of.Key), onceward.UnsupportedTool)
	case s.Call.Gate == "":
		c.proceed(of.Key)
	default:
		c.seekApproval(of, s.Grant)
	}
}
