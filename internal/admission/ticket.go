package admission

import (
	"context"
	"sync"
	"sync/atomic"
)

// Ticket is an admitted request. A nil Ticket has no limits.
type Ticket struct {
	controller *Controller
	principal  string
	account    *account
	places     int
	// body is how many bytes the request has read, which it may keep while it is parked.
	body atomic.Int64

	mu              sync.Mutex
	working, closed bool
}

type ticketKey struct{}

// Into returns ctx with the ticket in it, for Park and for charging.
func (t *Ticket) Into(ctx context.Context) context.Context {
	if t == nil {
		return ctx
	}
	return context.WithValue(ctx, ticketKey{}, t)
}

func ticketOf(ctx context.Context) *Ticket {
	t, _ := ctx.Value(ticketKey{}).(*Ticket)
	return t
}

// Close ends the request. It must be called once.
func (t *Ticket) Close() {
	if t == nil {
		return
	}
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.pause()
	t.controller.giveBack(t.account, t.places)
}

// start waits for one of the caller's workers, and then until the caller has paid its debts and cost.
func (t *Ticket) start(ctx context.Context, cost int) error {
	if err := t.account.workers.Acquire(ctx, 1); err != nil {
		return err
	}
	err := t.account.credit.WaitN(ctx, cost)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.working = err == nil && !t.closed; !t.working {
		t.account.workers.Release(1)
	}
	return err
}

// pause frees the request's worker, and reports whether it had one.
func (t *Ticket) pause() (wasWorking bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wasWorking, t.working = t.working, false; wasWorking {
		t.account.workers.Release(1)
	}
	return wasWorking
}

// Park runs wait, which blocks for as long as that many calls take, and lets the
// caller's other requests be worked on meanwhile. It returns when the request
// has its turn again. If the caller has too many waits, Park returns ErrTooManyWaits at once.
func Park(ctx context.Context, calls int, wait func() error) error {
	t := ticketOf(ctx)
	if t == nil {
		return wait()
	}
	places := calls + int(t.body.Load())/bodyPerPlace
	parked, err := t.controller.take(accountKey{t.principal, waits}, places)
	if err != nil {
		return err
	}
	defer t.controller.giveBack(parked, places)
	wasWorking := t.pause()
	err = wait()
	if wasWorking {
		if late := t.start(ctx, 0); err == nil {
			return late
		}
	}
	return err
}
