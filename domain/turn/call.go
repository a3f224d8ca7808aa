package turn

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/budget"
	"github.com/onceward/onceward/events"
)

// Call is the state of one call. It never changes: Evolve returns a new one.
type Call struct {
	*events.CallSubmitted
	Turn        *events.TurnOpened
	SubmittedAt onceward.Instant
	Trace       string `json:",omitzero"`
	State       onceward.State
	// Deadline is when the call moves on by itself. It is zero once the call is
	// settled, and while it waits behind an undecided call of its own turn or chat.
	Deadline onceward.Instant     `json:",omitzero"`
	Assessed *events.CallAssessed `json:",omitzero"`
	Decided  *events.CallDecided  `json:",omitzero"`
	// BudgetFrom is since when the budget has been running, or zero while it stands
	// still for a person. Spent is what had been used of it before then.
	BudgetFrom onceward.Instant `json:",omitzero"`
	Spent      onceward.Millis  `json:",omitzero"`
	// Returned holds the tokens of the claims that the device gave back.
	Returned []events.Hash `json:",omitempty"`
	// Held is set while the call waits for an earlier one of its chat, and Released from then on.
	Held     *events.CallHeld `json:",omitzero"`
	Released bool             `json:",omitzero"`
	// Started is set from the first renewal of a claim, if the call holds up others only until it has started.
	Started bool `json:",omitzero"`
	// Joined is set once the call was sent to its slot's line.
	Joined     bool                 `json:",omitzero"`
	HandedOver bool                 `json:",omitzero"`
	Claimed    *events.CallClaimed  `json:",omitzero"`
	LeaseEnd   onceward.Instant     `json:",omitzero"`
	BudgetEnd  onceward.Instant     `json:",omitzero"`
	Settled    *events.CallSettled  `json:",omitzero"`
	SettledAt  onceward.Instant     `json:",omitzero"`
	Resolved   *events.CallResolved `json:",omitzero"`
	ResolvedAt onceward.Instant     `json:",omitzero"`
	// SilentUntil is when a device that has had the cancel counts as not running the call, unless it is heard from.
	SilentUntil onceward.Instant `json:",omitzero"`
	// Confined is set once the runner has reported that the call ran in a sandbox.
	Confined bool `json:",omitzero"`
	// LeftRunning is set for as long as processes outlive the call.
	LeftRunning     bool             `json:",omitzero"`
	StopRequestedAt onceward.Instant `json:",omitzero"`

	order int
}

// NewCall returns the call that e, a CallSubmitted, adds to a turn.
func NewCall(turn *events.TurnOpened, e events.Event) *Call {
	submitted, _ := e.Data.(*events.CallSubmitted)
	return &Call{CallSubmitted: submitted, Turn: turn, SubmittedAt: e.Time, Trace: e.Trace, State: onceward.Queued}
}

// Evolve returns the call after one more of its events.
func (c *Call) Evolve(e events.Event) *Call {
	next := *c
	switch data := e.Data.(type) {
	case *events.CallApprovalRequested:
		next.State, next.Deadline, next.Decided = onceward.AwaitingApproval, e.Time.Add(data.Window), nil
	case *events.CallAssessed:
		next.Assessed = data
	case *events.CallDecided:
		next.State, next.Deadline, next.Decided = onceward.Queued, 0, data
	case *events.CallQueued:
		next.Joined = true
		next.queue(e.Time)
	case *events.CallHeld:
		next.pause(e.Time)
		if next.Held = data; !data.ForPerson {
			next.queue(e.Time)
		}
	case *events.CallReleased:
		next.Held, next.Released = nil, true
		next.pause(e.Time)
	case *events.CallOffered:
		next.wait(onceward.Offered, e.Time, data.Window)
	case *events.CallHandedOver:
		next.HandedOver = true
		next.wait(onceward.HandedOver, e.Time, data.Window)
	case *events.CallClaimed:
		next.State, next.Claimed = onceward.Running, data
		next.LeaseEnd, next.BudgetEnd = e.Time.Add(data.Lease), e.Time.Add(data.TimeLeft)
		next.Deadline = next.LeaseEnd
	case *events.CallReturned:
		next.Claimed, next.Returned, next.LeaseEnd, next.BudgetEnd = nil, append(slices.Clip(c.Returned), data.Token), 0, 0
		next.Started = false
		next.pause(e.Time)
	case *events.CallRenewed:
		next.LeaseEnd, next.Started = e.Time.Add(data.Lease), c.Order == events.OrderStart
		next.Deadline = next.LeaseEnd
	case *events.CallSettled:
		next.State, next.Deadline, next.Settled, next.SettledAt, next.Held = onceward.Settled, 0, data, e.Time, nil
	case *events.CallResolved:
		next.Resolved, next.ResolvedAt = data, e.Time
	case *events.CallCancelDelivered:
		next.SilentUntil = e.Time.Add(data.Lease)
	case *events.CallConfined:
		next.Confined = true
	case *events.CallLeftRunning:
		next.LeftRunning = true
	case *events.CallStopRequested:
		next.StopRequestedAt = e.Time
	case *events.CallLeftoversEnded:
		next.LeftRunning, next.StopRequestedAt = false, 0
	}
	return &next
}

// wait enters a state that spends budget.
func (c *Call) wait(state onceward.State, now onceward.Instant, window onceward.Millis) {
	c.State, c.Deadline = state, now.Add(window)
	if c.BudgetFrom == 0 {
		c.BudgetFrom = now
	}
}

// queue waits for as long as enough of the budget is left to start.
func (c *Call) queue(now onceward.Instant) {
	c.wait(onceward.Queued, now, max(0, c.budget().TooLate()-c.Waited(now)))
}

// pause stops the budget, and with it every deadline.
func (c *Call) pause(now onceward.Instant) {
	c.State, c.Spent, c.BudgetFrom, c.Deadline = onceward.Queued, c.Waited(now), 0, 0
}

// IsOpen reports whether the call has yet to be settled.
func (c *Call) IsOpen() bool { return c.Settled == nil }

// IsOverdue reports whether the call's deadline has come. Until it has, and no
// longer, the call can be decided, claimed or renewed.
func (c *Call) IsOverdue(now onceward.Instant) bool { return c.Deadline != 0 && now >= c.Deadline }

// IsUnconfirmed reports whether the call is settled but may still be running,
// because its runner has not reported.
func (c *Call) IsUnconfirmed() bool {
	return c.Settled != nil && c.Settled.Outcome == onceward.OutcomeUnknown && c.LastReport() == nil
}

// MayBeRunning reports whether the call is settled, and yet something of it may still run.
func (c *Call) MayBeRunning() bool { return c.IsUnconfirmed() || c.LeftRunning && !c.IsOpen() }

// OutlastsInterruption reports whether the runner cut the call short, and says that some of it goes on all the same.
// That is the call's own work, unlike what a finished call leaves running.
func (c *Call) OutlastsInterruption() bool {
	switch {
	case !c.LeftRunning || c.IsOpen():
		return false
	case c.Resolved != nil:
		return c.Resolved.Finding == onceward.FoundInterrupted
	default:
		return c.Settled.Reason == onceward.Interrupted || c.Settled.Reason == onceward.TimedOut
	}
}

// CancelledAt returns since when the runner has been asked to end what may still
// run of a settled call. It is zero if the runner is not being asked to.
func (c *Call) CancelledAt() onceward.Instant {
	if c.IsUnconfirmed() {
		return c.SettledAt
	}
	return c.StopRequestedAt
}

// GatedBy returns who asked that the call be approved, at its submit or since.
func (c *Call) GatedBy() onceward.Gate {
	if c.Gate == "" && len(c.Returned) > 0 {
		return onceward.GatedByDevice
	}
	return c.Gate
}

// LastReport returns the runner's report, whether it settled or resolved the call, or nil.
func (c *Call) LastReport() *events.Report {
	switch {
	case c.Resolved != nil:
		return c.Resolved.Report
	case c.Settled != nil:
		return c.Settled.Report
	default:
		return nil
	}
}

// Runner returns who may claim the call.
func (c *Call) Runner() Runner {
	if c.HandedOver {
		return Backend
	}
	return Runner(c.Turn.Device)
}

// Waited returns how much of its budget the call had spent by now.
func (c *Call) Waited(now onceward.Instant) onceward.Millis {
	if c.BudgetFrom == 0 {
		return c.Spent
	}
	return c.Spent + now.Sub(c.BudgetFrom)
}

func (c *Call) budget() budget.Budget { return budget.Budget{Total: c.Budget, MinTime: c.MinTime} }

// isActive reports whether a Stop may have an event to record for the call.
func (c *Call) isActive() bool { return c.IsOpen() || c.LeftRunning }

func (c *Call) isBeforeLine() bool { return c.Slot != "" && !c.Joined && c.IsOpen() }

// Runner is who runs a call: a device, by its id, or Backend.
type Runner string

// Backend is the runner of an unbound turn's calls, and of calls that were handed over.
const Backend Runner = ""
