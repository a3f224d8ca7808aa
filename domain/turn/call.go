package turn

import (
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
	// settled, and while it waits behind an undecided call of its own turn.
	Deadline onceward.Instant    `json:",omitzero"`
	Decided  *events.CallDecided `json:",omitzero"`
	// BudgetFrom is when the budget began to run: after every wait for a person.
	BudgetFrom onceward.Instant `json:",omitzero"`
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
		next.State, next.Deadline = onceward.AwaitingApproval, e.Time.Add(data.Window)
	case *events.CallDecided:
		next.State, next.Deadline, next.Decided = onceward.Queued, 0, data
	case *events.CallQueued:
		next.Joined = true
		next.wait(onceward.Queued, e.Time, c.budget().TooLate())
	case *events.CallOffered:
		next.wait(onceward.Offered, e.Time, data.Window)
	case *events.CallHandedOver:
		next.HandedOver = true
		next.wait(onceward.HandedOver, e.Time, data.Window)
	case *events.CallClaimed:
		next.State, next.Claimed = onceward.Running, data
		next.LeaseEnd, next.BudgetEnd = e.Time.Add(data.Lease), e.Time.Add(data.TimeLeft)
		next.Deadline = next.LeaseEnd
	case *events.CallRenewed:
		next.LeaseEnd = e.Time.Add(data.Lease)
		next.Deadline = next.LeaseEnd
	case *events.CallSettled:
		next.State, next.Deadline, next.Settled, next.SettledAt = onceward.Settled, 0, data, e.Time
	case *events.CallResolved:
		next.Resolved, next.ResolvedAt = data, e.Time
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
		return 0
	}
	return now.Sub(c.BudgetFrom)
}

func (c *Call) budget() budget.Budget { return budget.Budget{Total: c.Budget, MinTime: c.MinTime} }

func (c *Call) isBeforeLine() bool { return c.Slot != "" && !c.Joined && c.IsOpen() }

// Runner is who runs a call: a device, by its id, or Backend.
type Runner string

// Backend is the runner of an unbound turn's calls, and of calls that were handed over.
const Backend Runner = ""
