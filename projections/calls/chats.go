package calls

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections"
)

// Chats returns the newest call of each of a user's chats, newest first.
func (v View) Chats(ctx context.Context, who access.Caller, user string, paging api.Paging) (api.Page[api.CallSummary], error) {
	if err := onceward.CheckOpaque("user", user); err != nil {
		return api.Page[api.CallSummary]{}, err
	}
	page, err := v.page(ctx, who, Selection{CallFilter: api.CallFilter{User: user}}, paging, query.newestOfEachChat)
	page.PreviousCursor = ""
	return page, err
}

// newestOfEachChat is run for chats. Each round leaves out the chats that it has met, so a long one costs no more than a short one.
func (q query) newestOfEachChat(ctx context.Context, tx *projections.Tx) (found []*row, _ error) {
	isFirstPage := q.from == 0
	for len(found) < q.limit {
		rows, err := q.run(ctx, tx)
		if err != nil || len(rows) == 0 {
			return found, err
		}
		for _, r := range rows {
			chat := term{"chat", r.chat}
			if slices.Contains(q.without, chat) {
				continue
			}
			q.without = append(q.without, chat)
			if !isFirstPage {
				newest, err := query{groups: append([][]term{{chat}}, q.groups...), until: q.until, limit: 1}.run(ctx, tx)
				if err != nil {
					return nil, err
				}
				if newest[0].number != r.number { // the chat is on an earlier page
					continue
				}
			}
			found = append(found, r)
		}
	}
	return found, nil
}

// exclude removes from each block the calls that have a term of q.without.
func (q query) exclude(ctx context.Context, tx *projections.Tx, matching map[int64]*roaring.Bitmap) error {
	if len(q.without) == 0 {
		return nil
	}
	for block, calls := range matching {
		var keys []any
		for _, t := range q.without {
			keys = append(keys, t.key(block))
		}
		bitmaps, err := loadBitmaps(ctx, tx, keys)
		if err != nil {
			return err
		}
		for _, having := range bitmaps {
			calls.AndNot(having)
		}
	}
	return nil
}
