package simulation

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
)

const (
	serverURL = "https://onceward.test"
	adminKey  = "admin"
	user      = "ada"

	stormLasts = 3 * time.Second
	// recovery is how long after the storm every node is back, and no step is late.
	recovery = longestDelay + longestDowntime
	// settleWithin is how long after the storm all must be over.
	settleWithin = 2 * time.Minute
)

// world is one deployment, its users, and all that goes wrong with it.
type world struct {
	scheduler
	*history
	store     store.Store
	nodes     []*node
	computers []*computer
	// wallError is how far the store's time of day is from the true time.
	wallError atomic.Int64
	// outside is the process of the backend, the network and the weather. It ends with the run.
	outside    *process
	backend    *client.Backend
	goroutines sync.WaitGroup
}

// simulate runs one seed. Call it in a synctest bubble.
func simulate(ctx context.Context, seed uint64) *history {
	ctx, end := context.WithCancel(ctx)
	d := newDice(seed)
	w := &world{
		scheduler: scheduler{dice: d.fork(), arrived: make(chan struct{}, 1)},
		history:   newHistory(end), store: memstore.New(), outside: &process{name: "outside", ctx: ctx},
	}
	w.spawn(func() {
		defer end()
		if w.deploy(d); ctx.Err() == nil {
			w.storm(d)
			w.settle()
		}
	})
	w.run(ctx)
	w.goroutines.Wait()
	w.counts["steps"] = w.taken
	return w.history
}

// deploy starts the nodes, and returns when the desktops are registered.
func (w *world) deploy(d dice) {
	for i := range oneOf(d, 1, 2, 2, 3) {
		w.nodes = append(w.nodes, &node{w: w, name: fmt.Sprint("node", i), dice: d.fork()})
	}
	w.store.Shared = len(w.nodes) > 1
	w.store.Sparse = d.chance(0.2) // nodes then read their own commits back
	for _, n := range w.nodes {
		w.spawn(n.run)
	}
	w.pause(w.outside, "boot", 10*time.Millisecond)
	ctx := w.outside.ctx
	w.must(w.nodes[0].serving.Load().broker.Commands.Credentials.AdoptAdminKey(ctx, adminKey))
	var err error
	w.backend, err = client.NewBackend(serverURL, adminKey, client.WithTransport(network{w, w.outside}), client.WithoutRetries())
	w.must(err)
	for i := range oneOf(d, 1, 1, 1, 2) {
		ready := make(chan struct{})
		c := &computer{
			w: w, name: fmt.Sprint("desktop", i), id: fmt.Sprintf("00000000-0000-4000-8000-%012d", i), dice: d.fork(),
			approvals: oneOf(d, onceward.ApprovalsAny, onceward.ApprovalsAny, onceward.ApprovalsLocal), parallel: oneOf(d, 1, 4, 4),
			ready: sync.OnceFunc(func() { close(ready) }),
		}
		w.computers = append(w.computers, c)
		_, err := w.backend.OpenSession(ctx, api.OpenSession{User: user, Token: c.name})
		w.must(err)
		w.spawn(c.run)
		select {
		case <-ready:
		case <-ctx.Done():
		}
	}
}

// storm starts the work, and returns when the faults have ended. Each seed has
// only some kinds of fault, so that no kind hides another.
func (w *world) storm(d dice) {
	w.locked(func() {
		w.faults = faults{
			late: oneOf(d, 0, 0.02, 0.1), lost: oneOf(d, 0, 0.02, 0.15), duplicated: oneOf(d, 0, 0.05, 0.3),
			crash: oneOf(d, 0, 0.003, 0.02), diskFull: oneOf(d, 0, 0, 0, 0.1),
		}
	})
	w.startWork(d)
	var outages sync.WaitGroup
	for i := range d.IntN(4) {
		d := d.fork()
		outages.Go(func() { w.outage(fmt.Sprint("outage", i), d) })
	}
	for i := range oneOf(d, 0, 0, 1, 3) {
		d := d.fork()
		outages.Go(func() { w.stepClock(fmt.Sprint("clock", i), d) })
	}
	w.pause(w.outside, "storm", stormLasts)
	outages.Wait()
	w.locked(func() { w.faults = faults{} })
	w.note("calm", "")
}

// outage is one fault that lasts: a sleep, a partition, or a node's clock that is a little off.
func (w *world) outage(name string, d dice) {
	if !w.pause(w.outside, name, d.upTo(stormLasts/2)) {
		return
	}
	lasts := d.upTo(oneOf(d, stormLasts, stormLasts, stormLasts, 3*stormLasts))
	until := time.Now().Add(lasts)
	desktop, s := oneOf(d, w.computers...).running.Load(), oneOf(d, w.nodes...).serving.Load()
	switch kind := d.IntN(4); {
	case kind == 0:
		w.note("sleep", desktop.name)
		w.locked(func() { desktop.asleepUntil = latest(until, desktop.asleepUntil) })
	case kind == 1 || s == nil:
		w.note("partition", desktop.name)
		w.locked(func() { desktop.cutOffUntil = until })
	case kind == 2:
		w.note("partition", s.p.name)
		w.locked(func() { s.p.cutOffUntil = until })
	default:
		w.note("skew", s.p.name)
		s.setSkew(d)
		return
	}
	w.pause(w.outside, name, lasts)
}

// stepClock sets the store's time of day at some moment of the storm, and may correct it later.
func (w *world) stepClock(name string, d dice) {
	by := oneOf(d, 3*time.Second, 70*time.Second, 24*time.Hour) * oneOf[time.Duration](d, 1, -1)
	for _, step := range []time.Duration{by, -by}[:oneOf(d, 1, 2)] {
		if w.pause(w.outside, name, d.upTo(stormLasts/2)) {
			w.note("clock step", step.String())
			w.wallError.Add(int64(step))
		}
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// settle waits until nothing is left to do, and then compares every node with the log.
func (w *world) settle() {
	w.checkViews()
	calm := time.Now()
	for left := w.unsettled(calm); left != ""; left = w.unsettled(calm) {
		w.expect(time.Since(calm) < settleWithin, settles, "%s after the faults ended, %s", settleWithin, left)
		if !w.pause(w.outside, "settle", 300*time.Millisecond) {
			return
		}
	}
	w.checkOutcomes()
	for _, n := range w.nodes {
		w.checkAnswers(n)
	}
	w.checkViews()
}

func (w *world) checkViews() {
	for _, n := range w.nodes {
		if s := n.serving.Load(); s != nil {
			w.checkReplay(s.broker.View())
		}
	}
}

func (w *world) spawn(run func()) { w.goroutines.Go(run) }

// later does something after a while, and keeps the run from ending before it has.
func (w *world) later(what string, after time.Duration, do func()) {
	w.pending.Add(1)
	w.spawn(func() {
		defer w.pending.Add(-1)
		if w.pause(w.outside, what, after) {
			do()
		}
	})
}

// commit appends to the store, and shows the history what was added.
func (w *world) commit(batch []store.Append) []store.Appended {
	ctx := context.WithoutCancel(w.outside.ctx)
	answers := w.store.Log.Append(ctx, batch)
	added, err := w.store.Log.ReadAll(ctx, w.head(), 1<<20)
	w.must(err)
	w.committed(added)
	return answers
}

func (w *world) must(err error) {
	if err != nil && w.outside.ctx.Err() == nil {
		w.expect(false, noErrors, "%v", err)
	}
}

func (w *world) mustBeUnavailable(err error) {
	if !errors.Is(err, store.ErrUnavailable) {
		w.must(err)
	}
}
