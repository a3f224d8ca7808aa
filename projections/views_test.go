package projections_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/activity"
	"github.com/onceward/onceward/projections/calls"
)

func listAll(t testing.TB, view calls.View, who access.Caller, filter api.CallFilter, size int) (all []api.CallSummary) {
	for paging := (api.Paging{Limit: size}); ; {
		page, err := view.List(t.Context(), who, filter, paging)
		require.NoError(t, err)
		if all, paging.Cursor = append(all, page.Items...), page.NextCursor; page.NextCursor == "" {
			return all
		}
		require.Len(t, page.Items, size)
	}
}

func TestListsAgreeWithAModelWhereverBatchesEnd(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		h, set := newHistory(t, s.Store.Log, 1), s.set()
		view, listed := calls.NewView(set), 0
		for range 120 {
			h.wander(1 + h.random.IntN(8))
			who := pick(h, access.Server(), access.Server(), access.Caller{Principal: access.Principal{Role: onceward.RoleSession, ID: "s", User: "ada"}},
				access.Caller{Principal: access.Principal{Role: onceward.RoleAgent, ID: "agent1", User: "ada"}})
			filter := api.CallFilter{
				User: pick(h, "", "", "", "ada", "bo 'b"), Device: pick(h, "", "", "", "d1"), Turn: pick(h, "", "", "", "t3"), Tool: pick(h, "", "", "read"),
				State: pick(h, "", "", pick(h, allStates()...)), Outcome: pick(h, "", "", "", pick(h, allOutcomes()...)),
			}
			if len(h.calls) > 0 && h.random.IntN(2) == 0 {
				filter.Since = pick(h, h.calls...).SubmittedAt
			}
			switch some := pick(h, append(h.calls, &modelCall{})...); h.random.IntN(10) {
			case 0, 1, 2:
				filter.Until = some.SubmittedAt
			case 3:
				filter = api.CallFilter{ID: some.ID}
			case 4:
				filter = api.CallFilter{Chat: some.ChatID, Reason: pick(h, "", onceward.Stopped)}
			case 5:
				filter = api.CallFilter{Result: some.Result, Unconfirmed: some.Unconfirmed}
			}
			want := h.matching(filter, who.User, who.Owner())
			require.Equal(t, want, listAll(t, view, who, filter, pick(h, 3, 100)), "%+v as %+v", filter, who)
			listed += len(want)

			// Oldest first, the page before the second is the first.
			oldest := calls.Selection{CallFilter: filter, OldestFirst: true}
			first := must(view.Select(t.Context(), who, oldest, api.Paging{Limit: 2}))
			for i, call := range first.Items {
				require.Equal(t, want[len(want)-1-i], call)
			}
			if require.Equal(t, len(want) > 2, first.NextCursor != ""); len(want) > 2 {
				second := must(view.Select(t.Context(), who, oldest, api.Paging{Limit: 2, Cursor: first.NextCursor}))
				require.Equal(t, first, must(view.Select(t.Context(), who, oldest, api.Paging{Limit: 2, Cursor: second.PreviousCursor})))
			}
		}
		require.Greater(t, listed, 200)
		for _, c := range h.calls {
			require.Equal(t, c.first, must(view.FirstVersions(t.Context(), c.ID))[c.ID])
		}
		require.Empty(t, differences(t, set), "one batch gives the rows that many gave")
	})
}

func TestListsCrossBlocks(t *testing.T) {
	s := openSite(t, "")
	h, set := newHistory(t, s.Store.Log, 2), s.set()
	h.open("long", &events.TurnOpened{User: "ada"})
	for i := range 1<<15 + 10 {
		h.submit("long", map[bool]string{true: "rare", false: "usual"}[i%5000 == 0 || i > 1<<15-4])
	}
	h.commit()
	require.NoError(t, set.CatchUp(t.Context()))
	h.move(h.calls[0], onceward.Settled, onceward.Failed)
	h.commit()
	for _, filter := range []api.CallFilter{{Tool: "rare"}, {Outcome: onceward.Failed}, {Tool: "rare", State: onceward.Queued}} {
		for _, size := range []int{1, 4} {
			require.Equal(t, h.matching(filter, "", ""), listAll(t, calls.NewView(set), access.Server(), filter, size))
		}
	}
}

func TestACallIsAbsentToThoseWhoMayNotSeeIt(t *testing.T) {
	s := openSite(t, "")
	h, view := newHistory(t, s.Store.Log, 1), calls.NewView(s.set())
	h.open("t", &events.TurnOpened{User: "ada", Owner: "mine"})
	id := h.submit("t", "read").ID
	h.commit()
	for who, code := range map[access.Caller]onceward.Code{
		{Principal: access.Principal{Role: onceward.RoleAgent, ID: "mine", User: "ada"}}:  "",
		{Principal: access.Principal{Role: onceward.RoleAgent, ID: "other", User: "ada"}}: onceward.CodeNotFound,
		{Principal: access.Principal{Role: onceward.RoleSession, ID: "s", User: "bo"}}:    onceward.CodeNotFound,
		{}: onceward.CodeForbidden,
	} {
		page, err := view.List(t.Context(), who, api.CallFilter{ID: id}, api.Paging{})
		if err == nil && len(page.Items) == 0 {
			err = onceward.Refuse(onceward.CodeNotFound, "it is not listed")
		}
		require.Equal(t, code, onceward.CodeOf(err), "%+v", who)
	}
}

func TestBadFiltersAreRefused(t *testing.T) {
	view := calls.NewView(openSite(t, "").set())
	for _, bad := range []struct {
		api.CallFilter
		api.Paging
	}{
		{CallFilter: api.CallFilter{State: "done"}}, {CallFilter: api.CallFilter{Outcome: "ok"}}, {CallFilter: api.CallFilter{User: "a\x00"}},
		{Paging: api.Paging{Cursor: "x"}}, {Paging: api.Paging{Cursor: "0"}}, {Paging: api.Paging{Limit: 1001}},
	} {
		_, err := view.List(t.Context(), access.Server(), bad.CallFilter, bad.Paging)
		require.Equal(t, onceward.CodeInvalid, onceward.CodeOf(err), "%+v", bad)
	}
	require.Empty(t, must(view.List(t.Context(), access.Server(), api.CallFilter{}, api.Paging{Cursor: fmt.Sprint(int64(math.MaxInt64))})).Items)
}

func TestActivityAgreesWithAModel(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		h, set := newHistory(t, s.Store.Log, 3), s.set()
		for range 20 {
			h.wander(30)
			require.NoError(t, set.CatchUp(t.Context()))
		}
		for _, step := range []time.Duration{time.Minute, 5 * time.Minute, time.Hour} {
			points, settled := must(activity.NewView(set).Series(t.Context(), access.Server(), dawn.Time(), h.now.Time(), step)), int64(0)
			for _, point := range points {
				want := activity.Point{Start: point.Start, Counts: activity.Counts{Outcomes: map[onceward.Outcome]int64{}, Latency: activity.Histogram{}}}
				for _, c := range h.calls {
					if c.Settlement != nil && c.Settlement.At.Truncate(step).Equal(point.Start) {
						want.Outcomes[c.Result]++
						want.Latency.Add(activity.HistogramOf(onceward.MillisOf(c.Settlement.At.Sub(c.SubmittedAt))))
					}
				}
				require.Equal(t, want, point)
				settled += point.Latency.Count()
			}
			require.Greater(t, settled, int64(50))
		}
		_, err := activity.NewView(set).Series(t.Context(), access.Server(), dawn.Time(), dawn.Time().AddDate(1, 0, 0), time.Minute)
		require.Equal(t, onceward.CodeInvalid, onceward.CodeOf(err))
		_, err = activity.NewView(set).Series(t.Context(), access.Caller{Principal: access.Principal{Role: onceward.RoleAgent, User: "ada"}}, dawn.Time(), dawn.Time(), time.Minute)
		require.Equal(t, onceward.CodeForbidden, onceward.CodeOf(err))
	})
}

func TestQuantilesAreWithinFivePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		latencies := rapid.SliceOfN(rapid.Map(rapid.Int64Range(0, 1e8), func(n int64) onceward.Millis { return onceward.Millis(n) }), 1, 50).Draw(t, "latencies")
		slices.Sort(latencies)
		for _, q := range []float64{0.5, 0.99, 1} {
			exact := latencies[int(math.Ceil(q*float64(len(latencies))))-1].Duration()
			require.InDelta(t, exact, activity.HistogramOf(latencies...).Quantile(q), 0.05*float64(exact))
		}
	})
	require.Zero(t, activity.Histogram{}.Quantile(0.5))
}

func TestEveryTableCanBeReadInPages(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		h, set := newHistory(t, s.Store.Log, 4), s.set()
		h.wander(60)
		read := func(name, table string, size int) (rows []api.ProjectionRow) {
			for paging := (api.Paging{Limit: size}); ; {
				page := must(set.Rows(t.Context(), access.Server(), name, table, paging))
				if rows, paging.Cursor = append(rows, page.Items...), page.NextCursor; page.NextCursor == "" {
					return rows
				}
			}
		}
		for _, p := range must(set.List(t.Context(), access.Server())) {
			for _, table := range p.Tables {
				require.Equal(t, read(p.Name, table, 1000), read(p.Name, table, 3))
			}
		}
		rows := read("calls", "", 5)
		require.Len(t, rows, len(h.calls))
		require.Equal(t, strconv.Quote(h.calls[0].ID), string(rows[0]["id"]))
		for _, bad := range [][3]string{{"live", "", ""}, {"index", "", ""}, {"calls", "absent", ""}, {"calls", "", "'"}} {
			_, err := set.Rows(t.Context(), access.Server(), bad[0], bad[1], api.Paging{Cursor: bad[2]})
			require.Contains(t, []onceward.Code{onceward.CodeInvalid, onceward.CodeNotFound}, onceward.CodeOf(err), bad)
		}
	})
}
