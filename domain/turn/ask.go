package turn

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// maxReturns bounds how often a device may give one call back.
const maxReturns = 4

// Assess records what a call that awaits approval would do on its device. It
// does nothing once the call has been answered, since the person did not see it.
type Assess struct{ Assessed *events.CallAssessed }

func (a Assess) decide(c *change) error {
	call, err := c.current(a.Assessed.Key)
	if err == nil && call.State == onceward.AwaitingApproval && (call.Assessed == nil || call.Assessed.Scope != a.Assessed.Scope || call.Assessed.Sandbox != a.Assessed.Sandbox) {
		c.Record(a.Assessed)
	}
	return err
}

// Return gives back a call that its device has claimed and not started, because
// it lacks an approval that covers what it would do. The budget stands still until
// the call is offered again. Repeating a Return does nothing.
type Return struct {
	Runner   Runner
	Token    events.Hash
	Assessed *events.CallAssessed
	// Anew is set if no earlier answer may stand.
	Anew bool
	// Grant is the remembered answer that covers the call as assessed, if there is one.
	Grant *events.Grant
}

func (r Return) decide(c *change) error {
	call, err := c.current(r.Assessed.Key)
	switch {
	case err != nil:
		return err
	case slices.Contains(call.Returned, r.Token):
		return nil
	case call.State != onceward.Running || !call.isClaimedBy(r.Runner, r.Token):
		return ErrLeaseLost
	case len(call.Returned) == maxReturns:
		return onceward.Refuse(onceward.CodeLimitReached, "a call can be given back at most %d times; report it as not started", maxReturns)
	}
	c.Record(&events.CallReturned{OfCall: call.OfCall, Token: r.Token})
	c.Record(r.Assessed)
	switch {
	case !r.Anew && call.Assessed == nil && call.Decided != nil && call.Decided.By != onceward.ApprovedByGrant:
		// A person allowed the arguments before the device had said anything of them. That answer stands.
		c.proceed(call.Key)
	case r.Assessed.Once, call.wasAllowedForAnotherVersion(r.Assessed):
		c.seekApproval(call.OfCall, nil)
	default:
		c.seekApproval(call.OfCall, r.Grant)
	}
	return nil
}

// wasAllowedForAnotherVersion reports whether a person allowed a change to a file that has changed
// since. They are then asked again, even if their answer left a grant that covers the call.
func (c *Call) wasAllowedForAnotherVersion(now *events.CallAssessed) bool {
	return c.Decided != nil && c.Decided.By != onceward.ApprovedByGrant && c.Assessed != nil && c.Assessed.FileVersion != now.FileVersion
}
