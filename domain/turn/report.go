package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Complete delivers a runner's report. It settles an open call, even one whose
// lease has just run out; resolves one that the server settled; and does nothing
// if a report came before, except to confirm that what the call left running has ended.
type Complete struct {
	Key    string
	Runner Runner
	Token  events.Hash
	Report *events.Report
	// LeftRunning is set while processes of the call go on.
	LeftRunning bool
	// Confined is set if the call ran in a sandbox.
	Confined bool
	// These are as the report's data has them.
	NotStarted, OutOfTime, OutcomeUnknown, TimedOut bool
}

func (r Complete) decide(c *change) error {
	call := c.State.Call(r.Key)
	switch {
	case call == nil:
		return ErrNoCall
	case r.Runner == Backend && call.Runner() != Backend && !call.mayHaveBeenHandedOver():
		return errDevicesCall
	case !call.isClaimedBy(r.Runner, r.Token) && !call.wasRestoredFor(r.Runner):
		return ErrNoCall
	}
	outcome, reason, finding := r.meaning()
	if finding == onceward.FoundNeverStarted && call.mayHaveBeenHandedOver() {
		return nil // the other runner may have started it
	}
	if r.Confined && finding != onceward.FoundNeverStarted && (call.IsOpen() || call.IsUnconfirmed()) {
		c.Record(&events.CallConfined{OfCall: call.OfCall})
	}
	if r.LeftRunning && (call.IsOpen() || call.IsUnconfirmed()) {
		c.Record(&events.CallLeftRunning{OfCall: call.OfCall})
	}
	switch {
	case call.IsOpen():
		c.settle(call, &events.CallSettled{OfCall: call.OfCall, Outcome: outcome, Reason: reason, Report: r.Report})
	case call.IsUnconfirmed():
		c.Record(&events.CallResolved{OfCall: call.OfCall, Finding: finding, Report: r.Report})
		c.stopLeftovers(c.State.Call(r.Key)) // the call was cancelled, and that goes for all of it
	case call.LeftRunning && !r.LeftRunning:
		c.Record(&events.CallLeftoversEnded{OfCall: call.OfCall})
	}
	return nil
}

// meaning returns how the report settles an open call, and how it resolves a settled one.
func (r Complete) meaning() (onceward.Outcome, onceward.Reason, onceward.Finding) {
	switch status := r.Report.Status; {
	case status == onceward.StatusSuccess:
		return onceward.Succeeded, "", onceward.FoundFinished
	case r.NotStarted && r.OutOfTime:
		return onceward.NotStarted, onceward.OutOfTime, onceward.FoundNeverStarted
	case r.NotStarted:
		return onceward.NotStarted, onceward.RefusedByDevice, onceward.FoundNeverStarted
	case r.OutcomeUnknown || status == onceward.StatusCancelled:
		return onceward.OutcomeUnknown, onceward.Interrupted, onceward.FoundInterrupted
	case r.TimedOut:
		return onceward.Failed, onceward.TimedOut, onceward.FoundInterrupted
	default:
		return onceward.Failed, "", onceward.FoundFinished
	}
}

// wasRestoredFor reports whether runner may hold a claim that a restored backup does not show.
func (c *Call) wasRestoredFor(runner Runner) bool {
	return c.wasRestored() && c.Runner() == runner || runner == Backend && c.mayHaveBeenHandedOver()
}

func (c *Call) wasRestored() bool { return c.Settled != nil && c.Settled.Reason == onceward.Restored }

// mayHaveBeenHandedOver reports whether a restored backup leaves it open who ran the call.
// It was its device's in the backup, and may have gone to the backend afterwards.
func (c *Call) mayHaveBeenHandedOver() bool {
	return c.wasRestored() && c.Fallback == onceward.FallbackBackend && c.Runner() != Backend
}

// MayNeverHaveReachedDevice reports whether the call was restored unclaimed, and only its
// device could have run it. The device then resolves it by having no record of it.
func (c *Call) MayNeverHaveReachedDevice() bool {
	return c.wasRestored() && c.Claimed == nil && c.Runner() != Backend && !c.mayHaveBeenHandedOver()
}
