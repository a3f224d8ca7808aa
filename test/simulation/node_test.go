package simulation

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/projections/live"
)

// The windows are short, so that a run of a few seconds meets every deadline.
const (
	pickupWindow    = 1200 * time.Millisecond
	lease           = 1500 * time.Millisecond
	offlineAfter    = 2 * time.Second
	approvalTimeout = 2 * time.Second
	longestDowntime = 1500 * time.Millisecond
)

// node is a machine that starts its server again after each crash.
type node struct {
	w       *world
	name    string
	dice    dice
	serving atomic.Pointer[runningNode]
}

type runningNode struct {
	*storeLink
	broker *server.Broker
	api    *httpapi.API
}

func (n *node) run() {
	for n.serve(); n.w.pause(n.w.outside, "restart "+n.name, n.dice.upTo(longestDowntime)); {
		n.serve()
	}
}

func (n *node) serve() {
	w := n.w
	ctx, kill := context.WithCancel(w.outside.ctx)
	defer kill()
	p := &process{name: n.name, ctx: ctx, crash: func(d dice) {
		w.note("node crash", n.name)
		if s := n.serving.Swap(nil); s != nil {
			w.checkReplay(s.broker.View())
			if d.chance(0.5) { // as if it had saved one just now
				w.must(s.broker.View().Save(ctx, w.store.Checkpoints))
			}
		}
		kill()
	}}
	link := &storeLink{Payloads: w.store.Payloads, Checkpoints: w.store.Checkpoints, Presence: w.store.Presence, w: w, p: p}
	link.setSkew(n.dice)
	if err := link.startClock(ctx); err != nil {
		w.mustBeUnavailable(err)
		return
	}
	broker, err := server.OpenBroker(ctx, link.store(), content.Secret{}, server.BrokerConfig{
		PickupWindow: pickupWindow, Lease: lease, OfflineAfter: offlineAfter, ApprovalTimeout: approvalTimeout,
		Status: statusURL{link}, Yield: func() {}, Log: zerolog.Nop(),
	})
	if err != nil {
		w.mustBeUnavailable(err)
		return
	}
	n.serving.Store(&runningNode{link, broker, httpapi.New(broker.APIConfig())})
	w.spawn(func() { broker.Deadlines.Run(ctx) })
	w.must(broker.Run(ctx))
}

// statusURL says truthfully whether a detached execution is over.
type statusURL struct{ link *storeLink }

func (s statusURL) Settled(ctx context.Context, execution string) (bool, error) {
	return answered(ctx, s.link, "status of "+execution, s.link.w.hasEnded(execution), nil)
}

// checkAnswers has a node, once it is up, show every call, and compares that with the log.
func (w *world) checkAnswers(n *node) {
	for n.serving.Load() == nil {
		if !w.pause(w.outside, "await "+n.name, 300*time.Millisecond) {
			return
		}
	}
	ctx, broker := w.outside.ctx, n.serving.Load().broker
	if broker.Feed().Sync(ctx) != nil { // it joined a round that the storm had delayed
		w.must(broker.Feed().Sync(ctx))
	}
	for _, id := range w.callIDs() {
		call, err := broker.Queries.Calls.Call(ctx, access.Server(), id, queries.Wait{})
		w.must(err)
		w.expect(err != nil || call.Settlement != nil, rebuildable, "%s shows %s as %s, and the log as settled", n.name, id, call.State)
		w.saw(call)
	}
}

// checkReplay compares a view with a replay of the log up to the same event, and
// with a view that is restored from its checkpoint.
func (w *world) checkReplay(view *live.View) {
	replayed, restored := live.New(), live.New()
	replayed.Apply(w.upTo(view.Position()), func(live.Change) {})
	saved, err := view.Checkpoint()
	w.must(err)
	w.must(restored.Restore(saved))
	for _, other := range []*live.View{replayed, restored} {
		checkpoint, err := other.Checkpoint()
		w.must(err)
		w.expect(slices.Equal(saved.State, checkpoint.State), rebuildable, "the live view differs from a rebuilt one at position %d", saved.Position)
		ours, theirs := w.indexesOf(view), w.indexesOf(other)
		w.expect(slices.Equal(ours, theirs), rebuildable, "the live agenda and inboxes are %v, and rebuilt ones %v", ours, theirs)
	}
}

// indexesOf lists what a view derives from its tables, and no checkpoint holds.
func (w *world) indexesOf(view *live.View) (entries []live.Task) {
	view.Agenda(func(task live.Task) bool {
		entries = append(entries, task)
		return true
	})
	for _, c := range w.computers {
		for _, call := range view.Inbox(c.id, onceward.InstantOf(time.Now())) {
			entries = append(entries, live.Task{Kind: live.TaskKind(c.name), ID: call.ID})
		}
	}
	return entries
}
