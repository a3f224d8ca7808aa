package admission

import (
	"context"
	"sync"
	"time"

	"github.com/onceward/onceward"
)

// One unit of work is a request, a call that it submits, or one of these.
const (
	bytesPerUnit = 16 << 10
	timePerUnit  = time.Millisecond
	// commitTime is not charged, so that a slow disk does not count as the caller's work.
	commitTime = 10 * time.Millisecond
)

// Ticket is an admitted request. A nil Ticket has no limits.
type Ticket struct {
	controller *Controller
	principal  string
	account    *account
	places     int
	freeTime   time.Duration

	mu sync.Mutex
	// body is how many bytes the request has read, which it may keep while it is parked.
	body int
	// workingSince is zero unless the request has one of its caller's workers.
	workingSince time.Time
	closed       bool
}

// ChargeCalls charges for calls that the request submits.
func (t *Ticket) ChargeCalls(calls int) { t.charge(calls) }

// ChargeBody charges for the request's body, which it has read, and not for the time that this took.
func (t *Ticket) ChargeBody(bytes int) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.body = bytes; !t.workingSince.IsZero() {
		t.workingSince = time.Now()
	}
	t.charge(bytes / bytesPerUnit)
}

// ChargeAnswer charges for an answer that is built. Sending it needs no worker.
func (t *Ticket) ChargeAnswer(bytes int) {
	if t != nil {
		t.charge(bytes / bytesPerUnit)
		t.pause()
	}
}

// ChargeAllTime is for a request that need not commit anything. Were its first 10 ms
// free, the 500 such requests that a caller may make each second could fill every core.
func (t *Ticket) ChargeAllTime() {
	if t != nil {
		t.freeTime = 0
	}
}

// ChargeSent charges for part of a stream, and returns how long to pause before the next.
func (t *Ticket) ChargeSent(bytes int) (pause time.Duration) { return t.charge(bytes / bytesPerUnit) }

// ChargeWakeUp charges a parked request that was woken, worked for that long, and
// must go on waiting. It returns how long to pause before it may be woken again.
func (t *Ticket) ChargeWakeUp(worked time.Duration) (pause time.Duration) {
	return t.charge(1 + int(worked/timePerUnit))
}

// Park runs wait, which blocks for as long as that many calls take, and lets the
// caller's other requests be worked on meanwhile. It returns when the request
// has its turn again. If the caller has too many waits, Park returns ErrTooManyWaits at once.
func (t *Ticket) Park(ctx context.Context, calls int, wait func() error) error {
	if t == nil {
		return wait()
	}
	t.mu.Lock()
	places := max(calls, t.body/bytesPerUnit)
	t.mu.Unlock()
	parked, err := t.controller.take(accountKey{t.principal, waits}, places)
	if err != nil {
		return err
	}
	defer t.controller.giveBack(parked, places)
	wasWorking := t.pause()
	if err = wait(); err == nil && wasWorking {
		err = t.start(ctx, 0)
	}
	return err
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

// charge never waits, so a request that has begun is not held up halfway. The caller's next one waits for the debt instead.
func (t *Ticket) charge(units int) (debt time.Duration) {
	if t == nil || t.account.credit == nil || units <= 0 {
		return 0
	}
	return t.account.credit.ReserveN(time.Now(), min(units, onceward.WorkInBurst)).Delay()
}

// start waits for one of the caller's workers, and then until the caller has paid its debts and units more.
func (t *Ticket) start(ctx context.Context, units int) error {
	if err := t.account.workers.Acquire(ctx, 1); err != nil {
		return err
	}
	err := t.account.credit.WaitN(ctx, units)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil || t.closed {
		t.account.workers.Release(1)
	} else {
		t.workingSince = time.Now()
	}
	return err
}

// pause frees the request's worker, and reports whether it had one.
func (t *Ticket) pause() (wasWorking bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.workingSince.IsZero() {
		return false
	}
	t.charge(int((time.Since(t.workingSince) - t.freeTime) / timePerUnit))
	t.workingSince = time.Time{}
	t.account.workers.Release(1)
	return true
}
