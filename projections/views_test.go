package projections_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
			want := h.matching(filter, who.User, who.Owner())
			require.Equal(t, want, listAll(t, view, who, filter, pick(h, 3, 100)), "%+v as %+v", filter, who)
			listed += len(want)
		}
		require.Greater(t, listed, 200)
		for _, c := range h.calls {
			require.Equal(t, c.first, must(view.FirstVersion(t.Context(), access.Server(), c.ID)))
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
		_, err := view.FirstVersion(t.Context(), who, id)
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
		{Paging: api.Paging{Cursor: "x"}}, {Paging: api.Paging{Cursor: "-1"}}, {Paging: api.Paging{Limit: 1001}},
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
				want := activity.Point{Start: point.Start, Outcomes: map[onceward.Outcome]int64{}}
				for _, outcome := range allOutcomes() {
					want.Outcomes[outcome] = 0
				}
				for _, c := range h.calls {
					if c.Settlement != nil && c.Settlement.At.Truncate(step).Equal(point.Start) {
						bucket := 0
						for c.Settlement.At.Sub(c.SubmittedAt) >= activity.Bound(bucket) {
							bucket++
						}
						want.Outcomes[c.Settlement.Outcome]++
						want.Latency[bucket]++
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

func TestQuantiles(t *testing.T) {
	h := activity.Histogram{3: 10}.Add(activity.Histogram{10: 10}) // from 4 to 8 ms, and from 512 to 1,024
	require.Equal(t, 6*time.Millisecond, h.Quantile(0.25))
	require.Equal(t, 768*time.Millisecond, h.Quantile(0.75))
	require.Equal(t, 1024*time.Millisecond, h.Quantile(1))
	require.Zero(t, activity.Histogram{}.Quantile(0.5))
}
