package turn

import (
	"cmp"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Claim asks for the right to start a call. It succeeds for one Token only, and
// may be repeated with that one while the call is running.
type Claim struct {
	Key         string
	Runner      Runner
	Token       events.Hash
	SelfFencing bool
}

var (
	errDevicesCall = onceward.Refuse(onceward.CodeWrongRunner, "the call is its device's alone unless it is handed over")
	errHandedOver  = onceward.Refuse(onceward.CodeWrongRunner, "the call was handed over to the backend")
	errNotWaiting  = onceward.Refuse(onceward.CodeNotWaiting, "the call is not waiting to be claimed")
	// ErrLeaseLost is every refusal of a renewal: the runner must stop.
	ErrLeaseLost = onceward.Refuse(onceward.CodeLeaseLost, "the lease is lost; stop the action and report")
)

func (cl Claim) decide(c *change) error {
	if !c.State.shows(cl.Runner) {
		return ErrNoCall
	}
	call, err := c.current(cl.Key)
	if err != nil {
		return err
	}
	if err := c.requireOpen(); err != nil {
		return err
	}
	waited := call.Waited(c.Now)
	switch {
	case call.Runner() != cl.Runner && call.HandedOver:
		return errHandedOver
	case call.Runner() != cl.Runner:
		return errDevicesCall
	case call.lacksConsent():
		return onceward.Refuse(onceward.CodeNotApproved, "the call has not been approved")
	case call.State == onceward.Running && call.Claimed.Token == cl.Token:
		return nil
	case call.State != onceward.Offered && call.State != onceward.HandedOver:
		return errNotWaiting
	case slices.Contains(call.Returned, cl.Token): // a late copy of a claim that has been given back
		return errNotWaiting
	case !call.budget().CanStart(waited):
		c.abandon(call, onceward.OutOfTime)
		return errNotWaiting
	}
	left := call.budget().Left(waited)
	c.Record(&events.CallClaimed{
		OfCall: call.OfCall, Token: cl.Token, SelfFencing: cl.SelfFencing,
		Lease: min(c.leaseOf(call), left), TimeLeft: left,
	})
	return nil
}

// Renew extends the lease of a running call, as far as the end of its budget.
type Renew struct {
	Key    string
	Runner Runner
	Token  events.Hash
}

func (r Renew) decide(c *change) error {
	call, err := c.current(r.Key)
	if err != nil || !call.isClaimedBy(r.Runner, r.Token) && !call.wasRestoredFor(r.Runner) {
		return ErrLeaseLost
	}
	if call.State != onceward.Running {
		c.noteRefusedRenewal(call)
		return ErrLeaseLost
	}
	if end := min(c.Now.Add(c.leaseOf(call)), call.BudgetEnd); end > call.LeaseEnd || call.awaitsStart() {
		c.Record(&events.CallRenewed{OfCall: call.OfCall, Lease: end.Sub(c.Now)})
	}
	return nil
}

func (c *change) leaseOf(call *Call) onceward.Millis { return cmp.Or(call.Lease, c.timing.Lease) }

// shows reports whether a runner may learn that the turn's calls exist.
func (t Turn) shows(runner Runner) bool {
	return t.Opened != nil && (runner == Backend || runner == Runner(t.Opened.Device))
}

func (c *Call) isClaimedBy(runner Runner, token events.Hash) bool {
	return c.Claimed != nil && c.Claimed.Token == token && c.Runner() == runner
}

// IsRunBy reports whether the call is running under that runner's claim.
func (c *Call) IsRunBy(runner Runner, token events.Hash) bool {
	return c.State == onceward.Running && c.isClaimedBy(runner, token)
}
