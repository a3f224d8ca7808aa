package desktop

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/sleep"
)

// fenceTick is how soon after waking an action past its lease is stopped. Timers
// stand still in sleep, so the fence looks at the clock instead of setting one.
const fenceTick = 250 * time.Millisecond

// lease is the right to run one call. Its end counts from when each request was
// sent, so it comes here no later than on the server.
type lease struct {
	clock   func() time.Duration
	end     atomic.Int64 // by clock
	renewed broadcast
	release context.CancelFunc
}

// Left implements tool.Lease.
func (l *lease) Left() (time.Duration, <-chan struct{}) {
	renewed := l.renewed.next().Done() // first, so that no renewal falls between the two
	return l.left(), renewed
}

func (l *lease) left() time.Duration { return time.Duration(l.end.Load()) - l.clock() }

// holdLease renews a call's lease until it is released, and calls stop if it is lost.
func (e *Executor) holdLease(entry journal.Entry, call claimed, stop context.CancelCauseFunc) *lease {
	ctx, release := context.WithCancel(e.lingering)
	l := &lease{clock: e.config.Clock, release: release}
	l.end.Store(int64(call.sent + call.LeaseLeft.Duration()))
	e.tasks.Go(func() {
		for l.left() > 0 {
			if !sleep.For(ctx, min(l.left(), fenceTick)) {
				return
			}
		}
		stop(errLapsed)
	})
	leaseLeft, timeLeft := call.LeaseLeft, call.TimeLeft // copied, so that the goroutine does not keep the call's arguments
	e.tasks.Go(func() {
		// A lease that reaches the end of the budget cannot be extended.
		for leaseLeft < timeLeft {
			if !sleep.For(ctx, min(time.Duration(e.renewEvery.Load()), max(l.left()/3, time.Millisecond))) {
				return
			}
			renewed, err := e.renew(ctx, entry, l, leaseLeft)
			if client.StatusOf(err) == http.StatusGone {
				stop(errStopped)
				return
			}
			if err == nil {
				leaseLeft, timeLeft = renewed.LeaseLeft, renewed.TimeLeft
			} else if l.left() <= 0 || e.working.Err() != nil {
				return
			}
		}
	})
	return l
}

func (e *Executor) renew(ctx context.Context, entry journal.Entry, l *lease, length onceward.Millis) (api.Renewed, error) {
	return persist(ctx, e, func(ctx context.Context) (api.Renewed, error) {
		// An attempt on a dead connection must leave time for another.
		ctx, cancel := context.WithTimeout(ctx, length.Duration()/4)
		defer cancel()
		sent := l.clock()
		renewed, err := e.device.Renew(ctx, entry.ID, entry.Token.String())
		if err == nil {
			l.end.Store(int64(sent + renewed.LeaseLeft.Duration()))
			l.renewed.fire()
		}
		return renewed, err
	})
}
