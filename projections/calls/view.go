package calls

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

// View reads the projection.
type View struct{ set *projections.Set }

// NewView returns the view of a Set that has the Projection.
func NewView(set *projections.Set) View { return View{set} }

// FirstVersion returns the version of a call's first event in its turn's stream.
func (v View) FirstVersion(ctx context.Context, who access.Caller, id string) (int64, error) {
	turn, key := onceward.SplitCallID(id)
	if err := cmp.Or(who.May(access.Read), onceward.TurnIDs.Check(turn), onceward.CallKeys.Check(key)); err != nil {
		return 0, err
	}
	var found *row
	err := v.set.Read(ctx, Name, func(tx *projections.Tx) error {
		return tx.Get(ctx, callsTable(), "id", []any{id}, func(rows *sql.Rows) (err error) {
			found, err = scanRow(rows)
			return err
		})
	})
	if err != nil {
		return 0, err
	}
	if found == nil || !who.Sees(&events.TurnOpened{User: found.user, Owner: found.owner}) {
		return 0, onceward.Refuse(onceward.CodeNotFound, "no such call")
	}
	return found.first, nil
}

// List returns a page of the calls that match and that the caller may know of,
// newest first. A cursor stays good through rebuilds, and on every node.
func (v View) List(ctx context.Context, who access.Caller, filter api.CallFilter, paging api.Paging) (page api.Page[api.CallSummary], err error) {
	q, err := newQuery(who, filter, paging)
	if err != nil {
		return page, err
	}
	var found []*row
	err = v.set.Read(ctx, Name, func(tx *projections.Tx) (err error) {
		found, err = q.run(ctx, tx)
		return err
	})
	return q.page(found), err
}

// page cuts what run found to the size of a page.
func (q query) page(found []*row) (page api.Page[api.CallSummary]) {
	if len(found) > q.size {
		found, page.NextCursor = found[:q.size], strconv.FormatInt(found[q.size-1].number, 10)
	}
	for _, r := range found {
		page.Items = append(page.Items, r.summary())
	}
	return page
}

type query struct {
	// A call must have all of terms, and none of without.
	terms, without []term
	since          int64
	before         int64
	size           int
}

func newQuery(who access.Caller, filter api.CallFilter, paging api.Paging) (q query, err error) {
	if err := cmp.Or(who.May(access.Read), check(filter)); err != nil {
		return q, err
	}
	if q.size, err = paging.Size(); err != nil {
		return q, err
	}
	if q.before = math.MaxInt64; paging.Cursor != "" {
		if q.before, err = strconv.ParseInt(paging.Cursor, 10, 64); err != nil || q.before < 1 {
			return q, onceward.Refuse(onceward.CodeInvalid, "cursor must be the nextCursor of an earlier page")
		}
	}
	q.since = filter.Since.UnixMilli()
	q.terms = slices.DeleteFunc([]term{
		{"turn", filter.Turn}, {"chat", filter.Chat}, {"owner", who.Owner()}, {"device", filter.Device}, {"user", who.User}, {"user", filter.User},
		{"tool", filter.Tool}, {"outcome", string(filter.Outcome)}, {"state", string(filter.State)},
	}, func(t term) bool { return t.value == "" })
	return q, nil
}

func check(filter api.CallFilter) error {
	for _, t := range []term{{"user", filter.User}, {"device", filter.Device}, {"chat", filter.Chat}, {"turn", filter.Turn}, {"tool", filter.Tool}} {
		if t.value != "" {
			if err := onceward.CheckOpaque(t.field, t.value); err != nil {
				return err
			}
		}
	}
	return cmp.Or(
		oneOf("state", filter.State, onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running, onceward.Settled),
		oneOf("outcome", filter.Outcome, onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown),
	)
}

func oneOf[T ~string](name string, value T, allowed ...T) error {
	if value != "" && !slices.Contains(allowed, value) {
		return onceward.Refuse(onceward.CodeInvalid, "%s must be one of %q", name, allowed)
	}
	return nil
}

// run returns the calls of the page, and one more if there is a next.
func (q query) run(ctx context.Context, tx *projections.Tx) ([]*row, error) {
	last, _, err := newest(ctx, tx)
	var found []*row
	for below := min(q.before, last+1); err == nil && below > 1 && len(found) <= q.size; {
		var numbers []any
		if numbers, err = q.matches(ctx, tx, below, q.size+1-len(found)); err != nil || len(numbers) == 0 {
			break
		}
		below = numbers[len(numbers)-1].(int64)
		err = tx.Get(ctx, callsTable(), "number", numbers, func(rows *sql.Rows) error {
			r, err := scanRow(rows)
			if r.submitted >= q.since {
				found = append(found, r)
			} else if r.latest < q.since {
				below = 0 // Every earlier call is too old as well.
			}
			return err
		})
	}
	slices.SortFunc(found, func(a, b *row) int { return cmp.Compare(b.number, a.number) })
	return found, err
}

// matches returns, falling, up to limit numbers below a bound of calls that have all the terms.
func (q query) matches(ctx context.Context, tx *projections.Tx, below int64, limit int) (numbers []any, err error) {
	// Most pages are in the newest block. The rarer the calls, the more blocks are read at once.
	for top, width := (below-1)/blockSize, int64(1); top >= 0; top, width = top-width, min(width*32, 1024) {
		bottom := max(top-width+1, 0)
		matching, err := q.intersect(ctx, tx, bottom, top)
		if err != nil {
			return nil, err
		}
		for block := top; block >= bottom; block-- {
			if matching[block] == nil {
				continue
			}
			matching[block].RemoveRange(uint64(min(below-block*blockSize, blockSize)), blockSize)
			for each := matching[block].ReverseIterator(); each.HasNext(); {
				if numbers = append(numbers, block*blockSize+int64(each.Next())); len(numbers) == limit {
					return numbers, nil
				}
			}
		}
	}
	return numbers, nil
}

// intersect returns the calls that have all the terms, for the blocks that have any.
func (q query) intersect(ctx context.Context, tx *projections.Tx, bottom, top int64) (map[int64]*roaring.Bitmap, error) {
	matching := map[int64]*roaring.Bitmap{}
	for block := bottom; block <= top; block++ {
		matching[block] = roaring.New()
		matching[block].AddRange(0, blockSize)
	}
	for _, t := range q.terms {
		var keys []any
		for block := range matching {
			keys = append(keys, t.key(block))
		}
		bitmaps, err := loadBitmaps(ctx, tx, keys)
		if err != nil {
			return nil, err
		}
		for block, calls := range matching {
			having := bitmaps[t.key(block)]
			if having != nil {
				calls.And(having)
			}
			if having == nil || calls.IsEmpty() {
				delete(matching, block)
			}
		}
	}
	return matching, q.exclude(ctx, tx, matching)
}
