package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/test/servertest"
)

func TestACallsStory(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w, ctx := start(t, on), t.Context()
		w.story()
		story := must(w.Admin.CallHistory(ctx, "t.b", api.Moment{}))
		var types []string
		at := map[string]api.Moment{}
		for _, e := range story.Events {
			types, at[e.Type] = append(types, e.Type), api.Moment{Position: e.Position}
		}
		assert.Subset(t, types, []string{
			"turn.opened", "call.submitted", "call.approval_requested", "call.decided", "call.queued", "slot.joined", "slot.admitted",
			"call.offered", "call.claimed", "turn.stopped", "call.settled", "call.resolved", "slot.released",
		})
		var phases []api.PhaseKind
		var total onceward.Millis
		for _, phase := range story.Phases {
			phases, total = append(phases, phase.Kind), total+phase.Duration
		}
		assert.Equal(t, []api.PhaseKind{api.PhaseApproval, api.PhaseSlot, api.PhasePickup, api.PhaseRun, api.PhaseUnconfirmed}, phases)
		assert.Equal(t, story.Call.Resolution.At.Sub(story.Call.SubmittedAt), total.Duration())
		assert.Equal(t, story.Actors.Submitted, story.Actors.Stopped)
		assert.Contains(t, story.Why, "stopped after")
		assert.Contains(t, story.Learnt, "finished")
		require.Len(t, story.WaitedBehind, 1)
		assert.Equal(t, "u.a", story.WaitedBehind[0].Call)

		waiting := must(w.Admin.CallHistory(ctx, "t.b", at["slot.joined"]))
		assert.Equal(t, onceward.Queued, waiting.Call.State)
		assert.Equal(t, []api.Holder{{Call: "u.a"}}, waiting.WaitedBehind)
		assert.True(t, waiting.Phases[len(waiting.Phases)-1].Ongoing)
		assert.Nil(t, must(w.Admin.CallHistory(ctx, "t.b", at["call.settled"])).Call.Resolution)
		assert.Equal(t, []string{"t.b"}, must(w.Admin.TurnHistory(ctx, "t", at["call.settled"], "")).Turn.Unconfirmed)
		_, err := w.Admin.CallHistory(ctx, "t.b", api.Moment{Time: story.Call.SubmittedAt.Add(-time.Millisecond)})
		assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(err))

		device := w.Device(t, "ann")
		ann := w.Client(t, device.Session.Token)
		assert.Empty(t, must(ann.CallHistory(ctx, "t.b", api.Moment{})).WaitedBehind[0].Call)
		assert.Equal(t, "ann", must(ann.DeviceHistory(ctx, device.ID, api.Moment{}, "")).Device.User)
		_, err = ann.CallHistory(ctx, "u.a", api.Moment{})
		assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(err))
	})
}

func TestASlotAtEachMomentIsAsAWholeReplayHasIt(t *testing.T) {
	w, ctx := start(t), t.Context()
	w.story()
	for range 2 {
		must(w.Admin.HoldSlot(ctx, "s", api.SlotRequest{ExecutionID: "x"}))
	}
	must(w.Admin.ReleaseSlot(ctx, "s", api.SlotRequest{ExecutionID: "x"}))
	for _, key := range []string{"c", "d", "e", "f"} {
		w.submit("u", api.Submit{Key: key, Slot: "s"})
	}
	for _, id := range []string{"u.e", "u.c", "u.d"} {
		must(w.Admin.StopCall(ctx, id))
		must(w.Admin.Slot(ctx, "s"))
	}
	var replayed slot.Slot
	var count, paged int
	require.NoError(t, eventlog.ReadStream(ctx, w.Store.Log, events.NewCodec(events.Catalogue()), "slot-s", 0, func(e events.Event) bool {
		replayed, count = replayed.Evolve(e), count+1
		then := must(w.Admin.SlotHistory(ctx, "s", api.Moment{Position: int64(e.Position)}, ""))
		return assert.Equal(t, queries.ShowSlot("s", replayed), *then.Slot, "after %s", e.Type) && assert.Len(t, then.Events, count)
	}))
	for paging := (api.Paging{Limit: 3}); paged == 0 || paging.Cursor != ""; {
		page := must(w.Broker.Queries.History.Slot(ctx, access.Server(), "s", api.Moment{}, paging))
		paged, paging.Cursor = paged+len(page.Events), page.NextCursor
	}
	assert.Equal(t, count, paged)
}
