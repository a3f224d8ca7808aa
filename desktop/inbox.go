package desktop

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// Pulls are paced to a fifth of the server's default rate limit, which approvals need too.
	pullsPerSecond, pullBurst = 2, 20
	pullWithin                = 10 * time.Second
	// nextPageAfter lets the claims and reports that a full list has led to take their calls off it.
	nextPageAfter = 100 * time.Millisecond
	// steadyAfter is how long a doorbell must have lasted for its redial to be prompt.
	steadyAfter = 5 * time.Second
	// The computer has slept if a tick of wakeTick took longer than wakeGap.
	wakeTick, wakeGap = time.Second, 5 * time.Second
)

// listen keeps the doorbell connected.
func (e *Executor) listen() {
	pauses, down := newPauses(), false
	for {
		severed := e.severed.next()
		var connected time.Time
		_, err := attempt(e.working, e, func(ctx context.Context) (struct{}, error) {
			return struct{}{}, e.answerDoorbell(ctx, func() {
				if connected = time.Now(); down {
					e.config.Log.Info().Msg("connected to the server again")
				}
				down = false
			})
		})
		if e.working.Err() != nil {
			return
		}
		if !down {
			e.config.Log.Warn().Err(err).Msg("lost the server; reconnecting")
		}
		if down = true; severed.Err() != nil || !connected.IsZero() && time.Since(connected) > steadyAfter {
			pauses.Reset()
		}
		if errors.Is(err, client.ErrSilent) && !connected.IsZero() {
			e.sever()
		}
		if !sleep.For(e.working, e.pause(pauses, err)) {
			return
		}
	}
}

func (e *Executor) answerDoorbell(ctx context.Context, connected func()) error {
	doorbell, err := e.device.Doorbell(ctx)
	if err != nil {
		return err
	}
	defer doorbell.Close()
	defer e.losesNoRings.Store(false)
	connected()
	e.linked.fire()
	wake.Up(e.mustPull)
	for {
		e.losesNoRings.Store(doorbell.IsMultiplexed())
		ring, err := doorbell.Next()
		if err != nil {
			return err
		}
		e.onRing(ring)
	}
}

// onRing acts on the calls that a ring names, and pulls only if that is not enough.
func (e *Executor) onRing(ring api.Ring) {
	e.wasRung.Store(true)
	if len(ring.ToolCallIDs) == 0 {
		wake.Up(e.mustPull)
	}
	for _, id := range ring.ToolCallIDs {
		switch ring.Reason {
		case api.RingCall:
			e.onOffer(id)
		case api.RingCancel:
			e.onCancel(id, 0)
		case api.RingApproval:
			// For a call that is already here, the ring most likely says that it was answered elsewhere.
			if open := e.onQuestion(id); open {
				wake.Up(e.mustPull)
			}
		default:
			wake.Up(e.mustPull)
		}
	}
}

// reconcile pulls the inbox when asked to, and at the server's interval in case rings were lost.
// When none can have been and there is nothing to do, it pulls only often enough to count as present.
func (e *Executor) reconcile() {
	pace := rate.NewLimiter(pullsPerSecond, pullBurst)
	for idleUntil := (time.Time{}); pace.Wait(e.working) == nil; {
		select {
		case <-e.mustPull:
		case <-time.After(time.Duration(e.pullEvery.Load())):
			if time.Now().Before(idleUntil) && e.losesNoRings.Load() && !e.wasRung.Load() {
				continue
			}
		case <-e.working.Done():
			return
		}
		e.wasRung.Store(false)
		inbox, err := persist(e.working, e, e.pull)
		if refused(err) {
			e.config.Log.Warn().Err(err).Msg("the server refused to list the inbox")
		}
		if idleUntil = (time.Time{}); err == nil && len(inbox.Items) == 0 {
			// Pulls fall on multiples of the shorter interval, so this is the last that is in time.
			idleUntil = time.Now().Add(time.Duration(e.idlePullEvery.Load() - e.pullEvery.Load()*9/10))
		}
	}
}

func (e *Executor) pull(ctx context.Context) (api.Inbox, error) {
	ctx, cancel := context.WithTimeout(ctx, pullWithin)
	defer cancel()
	mark := e.questions.mark()
	inbox, err := e.device.Inbox(ctx)
	if err != nil {
		return inbox, err
	}
	listed := map[api.ItemKind][]string{}
	for _, item := range inbox.Items {
		listed[item.Kind] = append(listed[item.Kind], item.ToolCallID)
	}
	isFull := func(kind api.ItemKind) bool { return len(listed[kind]) >= onceward.MaxInboxItems }
	stopped := false
	for _, item := range inbox.Items {
		if item.Kind == api.ItemCancel {
			stopped = e.onCancel(item.ToolCallID, item.RestoredAge) || stopped
		}
	}
	for _, id := range listed[api.ItemCall] {
		e.onOffer(id)
	}
	if !isFull(api.ItemApprovalNeeded) { // or else a call may be missing only because the list was cut
		e.questions.keepOnly(listed[api.ItemApprovalNeeded], mark)
	}
	for _, id := range listed[api.ItemApprovalNeeded] {
		e.onQuestion(id)
	}
	if isFull(api.ItemCall) || isFull(api.ItemCancel) && stopped {
		sleep.For(ctx, nextPageAfter)
		wake.Up(e.mustPull)
	}
	return inbox, nil
}

// watchForWake redials after sleep at once, where a timeout would take most of a minute.
func (e *Executor) watchForWake() {
	for before := e.config.Clock(); sleep.For(e.working, wakeTick); {
		now := e.config.Clock()
		if now-before > wakeGap {
			e.sever()
			wake.Up(e.mustPull)
		}
		before = now
	}
}

// sever abandons every connection. Whatever was using one tries again.
func (e *Executor) sever() {
	e.device.Close()
	e.severed.fire()
}
