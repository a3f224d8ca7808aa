package queries

import (
	"cmp"
	"context"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

// Approvals lists the calls that await approval, oldest first, each with its
// arguments. A page ends early rather than grow past the limit of a body.
func (c *Calls) Approvals(ctx context.Context, who access.Caller, user string, paging api.Paging) (page api.Page[api.Call], err error) {
	size, err := paging.Size()
	after, badCursor := strconv.ParseInt(cmp.Or(paging.Cursor, "0"), 10, 64)
	if badCursor != nil {
		err = onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this list gave")
	}
	if err := cmp.Or(who.May(access.Read), err); err != nil {
		return page, err
	}
	now, bytes := c.Clock.Now(), 0
	undecided := c.View.Undecided(events.Position(after), size+1, func(call *live.Call) bool {
		return who.Sees(call.Turn) && (user == "" || user == call.Turn.User) && !call.IsOverdue(now)
	})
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

// CountApprovals counts, up to limit, the calls that await approval and that who may know of.
func (c *Calls) CountApprovals(who access.Caller, limit int) int {
	return len(c.View.Undecided(0, limit, func(call *live.Call) bool { return who.Sees(call.Turn) }))
}
