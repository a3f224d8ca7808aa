package process

import (
	"context"
	"math"
	"time"

	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/uptime"
)

const (
	// Never is the end of a Limit that has neither budget nor lease. Adding a grace to it does not overflow.
	Never = time.Duration(math.MaxInt64 / 2)
	// headStart lets a desktop that is awake stop a call before the supervisor does, since it knows why.
	headStart = 250 * time.Millisecond
)

// Limit is how long a call may run: to the end of its budget or of its lease. Its times are
// moments of the uptime clock rather than durations, so that they do not shift if the desktop
// is suspended between working one out and sending it to a supervisor.
type Limit struct {
	budget time.Duration
	lease  tool.Lease
}

// LimitOf returns the limit of a call whose budget is ctx's deadline. The lease may be nil.
func LimitOf(ctx context.Context, lease tool.Lease) Limit {
	limit := Limit{budget: Never, lease: lease}
	if deadline, ok := ctx.Deadline(); ok {
		limit.budget = uptime.SinceBoot() + time.Until(deadline) + headStart
	}
	return limit
}

// End returns when a supervisor is to stop the call, and a channel that is closed when that changes.
func (l Limit) End() (at time.Duration, changed <-chan struct{}) {
	if l.lease == nil {
		return l.budget, nil
	}
	// The clock is read first. Were it read second, with 10 s left at 100 s and a
	// suspension until 500 s in between, the lease would seem to last until 510 s.
	now := uptime.SinceBoot()
	left, renewed := l.lease.Left()
	return min(l.budget, max(now+left+headStart, 1)), renewed // zero would mean no deadline
}

// IsBudget reports whether a time that End returned was the end of the budget, and not of the lease.
func (l Limit) IsBudget(at time.Duration) bool { return at == l.budget }
