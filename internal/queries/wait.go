package queries

import (
	"cmp"
	"context"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/quota"
)

// Wait says how long to delay an answer. Waiting never affects a call. The zero Wait answers at once.
type Wait struct {
	// For is the longest time to wait for the call to be settled or handed over.
	For onceward.Millis
	// While, if set, waits instead until the call is in any other state.
	While onceward.State
	// Started also ends the wait for a background command once it has started, and gives its first lines.
	Started bool
	// Quota is the request's share of memory, which a large result waits for. It may be nil.
	Quota *quota.Share
	// Ticket is the request's admission, which bounds the waits of its caller. It may be nil.
	Ticket *admission.Ticket
}

// Check refuses a wait that is malformed.
func (w Wait) Check() error {
	switch w.While {
	case "", onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running:
	default:
		return onceward.Refuse(onceward.CodeInvalid, "while must be awaiting_approval, queued, offered, handed_over or running")
	}
	if w.For < 0 || w.For > onceward.MaxBudget {
		return onceward.Refuse(onceward.CodeInvalid, "waitMs must be from 0 to %d (24 h)", onceward.MaxBudget)
	}
	return nil
}

func (w Wait) endsAt(state onceward.State) bool {
	if w.While != "" {
		return state != w.While
	}
	return state == onceward.Settled || state == onceward.HandedOver
}

func (w Wait) isOver(t turn.Turn, keys []string) bool {
	over := true
	for _, key := range keys {
		state := t.Call(key).State
		if state == onceward.HandedOver && w.endsAt(state) {
			return true // the waiter must run it, or the calls behind it never settle
		}
		over = over && w.endsAt(state)
	}
	return over
}

// Call returns a call, after waiting as asked.
func (c *Calls) Call(ctx context.Context, who access.Caller, id string, wait Wait) (api.Call, error) {
	if err := cmp.Or(who.May(access.Read), wait.Check()); err != nil {
		return api.Call{}, err
	}
	call, turnID, err := c.LoadCall(ctx, who, id)
	if err != nil {
		return api.Call{}, err
	}
	calls, err := c.Await(ctx, who, turnID, []string{call.Key}, wait)
	if err != nil {
		return api.Call{}, err
	}
	err = c.Questions.AddTo(ctx, who, &calls[0])
	return calls[0], err
}

// Await returns calls of a turn that who has loaded, after waiting as asked.
func (c *Calls) Await(ctx context.Context, who access.Caller, turnID string, keys []string, wait Wait) ([]api.Call, error) {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = onceward.CallID(turnID, key)
	}
	if wait.For > 0 {
		if err := c.block(ctx, who, turnID, keys, ids, wait); err != nil {
			return nil, err
		}
	}
	c.Slots.awaitHandOff(ctx, ids)
	t, err := c.Turns.Load(ctx, turnID)
	if err := cmp.Or(c.Auth.Recheck(who), err); err != nil { // a wait can outlast its credential
		return nil, err
	}
	calls, err := c.showCalls(ctx, turnID, t, keys, wait.Quota)
	if err == nil && wait.Started {
		err = c.addFirstLines(ctx, turnID, t, keys, calls)
	}
	return calls, err
}

func (c *Calls) block(ctx context.Context, who access.Caller, turnID string, keys, ids []string, wait Wait) error {
	wanted := func(state onceward.State) bool {
		return wait.endsAt(state) || wait.Started && state == onceward.Running
	}
	return c.blockUntil(ctx, who, ids, wanted, wait, func() (over bool, lookAgain time.Duration, err error) {
		t, err := c.Turns.Load(ctx, turnID)
		rest := keys
		if err == nil && wait.Started {
			rest, lookAgain, err = c.unstarted(ctx, turnID, t, keys)
		}
		return err == nil && wait.isOver(t, rest), lookAgain, err
	})
}

// blockUntil parks a request, for wait.For at most, until look says that the wait is over. It looks whenever one of
// the calls enters a wanted state, or prints if Running is one, and after lookAgain unless that is zero.
func (c *Calls) blockUntil(ctx context.Context, who access.Caller, ids []string, wanted func(onceward.State) bool, wait Wait,
	look func() (over bool, lookAgain time.Duration, err error),
) error {
	return wait.Ticket.Park(ctx, len(ids), func() error {
		woken, end := c.Waiters.Watch(who.Credential, ids, wanted)
		defer end()
		timeout := time.NewTimer(wait.For.Duration())
		defer timeout.Stop()
		for wasWoken := false; ; wasWoken = true {
			began := time.Now()
			over, lookAgain, err := look()
			if err := cmp.Or(c.Auth.Recheck(who), err); err != nil || over {
				return err
			}
			// One event can wake all of a caller's 4,000 waits, so each pays for a look that was in vain.
			if wasWoken {
				if pause := wait.Ticket.ChargeWakeUp(time.Since(began)); pause > 0 && !c.sleep(ctx, pause, nil, timeout) {
					return ctx.Err()
				}
			}
			if !c.sleep(ctx, lookAgain, woken, timeout) {
				return ctx.Err()
			}
		}
	})
}

// sleep returns true when woken, or after longest unless that is zero. It returns false if the wait must end.
func (c *Calls) sleep(ctx context.Context, longest time.Duration, woken <-chan struct{}, timeout *time.Timer) bool {
	var due <-chan time.Time
	if longest > 0 {
		due = time.After(longest)
	}
	select {
	case <-woken:
		return true
	case <-due:
		return true
	case <-timeout.C:
	case <-c.Draining:
	case <-ctx.Done():
	}
	return false
}
