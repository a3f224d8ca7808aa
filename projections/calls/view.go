package calls

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections"
)

// View reads the projection.
type View struct{ set *projections.Set }

// NewView returns the view of a Set that has the Projection.
func NewView(set *projections.Set) View { return View{set} }

// FirstVersions returns, for each of the calls that the projection has, the version of its first event in its turn's stream.
func (v View) FirstVersions(ctx context.Context, ids ...string) (firsts map[string]int64, err error) {
	firsts = make(map[string]int64, len(ids))
	for _, id := range ids {
		firsts[id] = 0
	}
	keys := projections.Keys(firsts)
	err = v.set.Read(ctx, Name, func(tx *projections.Tx) error {
		return tx.Get(ctx, callsTable(), "id", keys, func(rows *sql.Rows) error {
			found, err := scanRow(rows)
			firsts[found.id] = found.first
			return err
		})
	})
	return firsts, err
}

// Devices returns up to limit of the devices that a user, or anyone if user is empty, has ever registered.
func (v View) Devices(ctx context.Context, user string, limit int) (ids []string, err error) {
	err = v.set.Read(ctx, Name, func(tx *projections.Tx) error {
		ids = nil
		query := fmt.Sprintf(`SELECT id FROM %s WHERE $1 = '' OR user_id = $1 LIMIT %d`, tx.Table(devicesTable()), limit)
		return tx.Each(ctx, query, []any{user}, func(rows *sql.Rows) error {
			ids = append(ids, "")
			return rows.Scan(&ids[len(ids)-1])
		})
	})
	return ids, err
}

// Selection is which calls a list holds, and in what order.
type Selection struct {
	api.CallFilter
	// Devices, unless nil, takes the place of the filter's Device: a call must be of one of them.
	Devices []string
	// OldestFirst reverses the usual order.
	OldestFirst bool
}

// List returns a page of the calls that match and that the caller may know of, newest
// first and without content. A cursor stays good through rebuilds, and on every node.
func (v View) List(ctx context.Context, who access.Caller, filter api.CallFilter, paging api.Paging) (api.Page[api.CallSummary], error) {
	return v.Select(ctx, who, Selection{CallFilter: filter}, paging)
}

// Select is List for a Selection.
func (v View) Select(ctx context.Context, who access.Caller, selection Selection, paging api.Paging) (api.Page[api.CallSummary], error) {
	return v.page(ctx, who, selection, paging, query.run)
}

// finder returns the rows of a query, in its direction.
type finder func(query, context.Context, *projections.Tx) ([]*row, error)

func (v View) page(ctx context.Context, who access.Caller, selection Selection, paging api.Paging, find finder) (page api.Page[api.CallSummary], err error) {
	size, err := paging.Size()
	if err := cmp.Or(who.May(access.Read), check(selection.CallFilter), err); err != nil {
		return page, err
	}
	// A cursor is the number of the call next to its page, after a minus if the page comes before that call.
	cursor, err := strconv.ParseInt(cmp.Or(paging.Cursor, "0"), 10, 64)
	if err != nil || cursor == math.MinInt64 || cursor == 0 && paging.Cursor != "" {
		return page, onceward.Refuse(onceward.CodeInvalid, "cursor must be the nextCursor or previousCursor of another page")
	}
	backwards := cursor < 0
	q := newQuery(who, selection)
	q.rising, q.from, q.limit = selection.OldestFirst != backwards, max(cursor, -cursor), size+1
	var found []*row
	if err := v.set.Read(ctx, Name, func(tx *projections.Tx) (err error) {
		found, err = find(q, ctx, tx)
		return err
	}); err != nil {
		return page, err
	}
	hasNext, hasPrevious := len(found) > size, cursor != 0
	if found = found[:min(size, len(found))]; backwards {
		slices.Reverse(found)
		hasNext, hasPrevious = true, hasNext
	}
	for _, r := range found {
		page.Items = append(page.Items, r.summary())
	}
	if hasNext && len(found) > 0 {
		page.NextCursor = strconv.FormatInt(found[len(found)-1].number, 10)
	}
	if hasPrevious && len(found) > 0 {
		page.PreviousCursor = strconv.FormatInt(-found[0].number, 10)
	}
	return page, nil
}

func check(f api.CallFilter) error {
	for _, t := range []term{{"id", f.ID}, {"user", f.User}, {"chat", f.Chat}, {"turn", f.Turn}, {"tool", f.Tool}, {"slot", f.Slot}, {"device", f.Device}} {
		if t.value != "" {
			if err := onceward.CheckOpaque(t.field, t.value); err != nil {
				return err
			}
		}
	}
	outcomes := []onceward.Outcome{onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown}
	return cmp.Or(
		oneOf("state", f.State, onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running, onceward.Settled),
		oneOf("outcome", f.Outcome, outcomes...), oneOf("result", f.Result, outcomes...), oneOf("reason", f.Reason, onceward.Reasons()...),
	)
}

func oneOf[T ~string](name string, value T, allowed ...T) error {
	if value != "" && !slices.Contains(allowed, value) {
		return onceward.Refuse(onceward.CodeInvalid, "%s must be one of %q", name, allowed)
	}
	return nil
}
