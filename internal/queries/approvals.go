package queries

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/projections/live"
)

// Approvals lists the calls that await approval, oldest first, each with its
// arguments. A page ends early rather than grow past the limit of a body.
func (c *Calls) Approvals(ctx context.Context, who access.Caller, user string, paging api.Paging) (page api.Page[api.Call], err error) {
	size, err := paging.Size()
	after, badCursor := positionIn(paging)
	if err := cmp.Or(who.May(access.Read), err, badCursor); err != nil {
		return page, err
	}
	undecided, bytes := c.undecided(who, user, after, size+1), 0
	for i, call := range undecided {
		if bytes += call.Args.Size; i == size || bytes > onceward.MaxBodyBytes {
			page.NextCursor = strconv.FormatInt(int64(undecided[i-1].Submitted), 10)
			break
		}
		turnID, _ := onceward.SplitCallID(call.ID)
		shown, err := c.ShowCall(ctx, turnID, call.Call, nil) // it has no result yet
		if err != nil {
			return api.Page[api.Call]{}, err
		}
		page.Items = append(page.Items, shown)
	}
	items := make([]*api.Call, len(page.Items))
	for i := range items {
		items[i] = &page.Items[i]
	}
	return page, c.Questions.AddTo(ctx, who, items...)
}

// AwaitApproval returns once the page that Approvals would give is not empty, or after wait.For.
func (c *Calls) AwaitApproval(ctx context.Context, who access.Caller, user string, paging api.Paging, wait Wait) error {
	after, badCursor := positionIn(paging)
	if err := cmp.Or(who.May(access.Read), wait.Check(), badCursor); err != nil || wait.For == 0 {
		return err
	}
	ids, wanted := []string{notify.ApprovalsOf(cmp.Or(who.User, user))}, func(onceward.State) bool { return true }
	err := c.blockUntil(ctx, who, ids, wanted, wait, func() (bool, time.Duration, error) { return len(c.undecided(who, user, after, 1)) > 0, 0, nil })
	return cmp.Or(c.Auth.Recheck(who), err) // a wait can outlast its credential
}

func (c *Calls) undecided(who access.Caller, user string, after events.Position, limit int) []*live.Call {
	user, reachable := userFor(who, user)
	if !reachable {
		return nil
	}
	now := c.Clock.Now()
	return c.View.Undecided(user, after, limit, func(call *live.Call) bool { return who.Sees(call.Turn) && !call.IsOverdue(now) })
}

func positionIn(paging api.Paging) (events.Position, error) {
	after, err := strconv.ParseInt(cmp.Or(paging.Cursor, "0"), 10, 64)
	if err != nil {
		return 0, onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this list gave")
	}
	return events.Position(after), nil
}

// CountApprovals counts, up to limit, the calls that await approval and that who may know of.
func (c *Calls) CountApprovals(who access.Caller, limit int) int {
	return len(c.View.Undecided(who.User, 0, limit, func(call *live.Call) bool { return who.Sees(call.Turn) }))
}
