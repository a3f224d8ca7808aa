package desktop

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/wake"
)

// maxQueued bounds the calls that are claimed and wait to run. More stay on offer.
const maxQueued = onceward.MaxOpenCalls

// surelyRemembered is the age up to which a call that ran here is in the journal. It allows for clocks that differ.
const surelyRemembered = journal.Kept - 24*time.Hour

var errNeverClaimed = errors.New("this computer had not taken it when the server was restored from a backup")

// The causes for which an action is stopped, but for its budget.
var (
	errStopped  = errors.New("it was stopped")
	errLapsed   = errors.New("its lease ran out while this computer was asleep or could not reach the server")
	errShutdown = errors.New("the desktop was shut down")
)

// activeCalls are the calls that a goroutine is working on. Each has at most one,
// which alone moves its journal entry on.
type activeCalls struct {
	mu   sync.Mutex
	byID map[string]*activeCall
}

type activeCall struct {
	stop context.CancelCauseFunc
	// offered is set if an offer of the call came while the goroutine had it.
	offered bool
}

// start runs task for a call. If another task has the call, it calls ifActive instead.
// A task returns true if it leaves the call free to be claimed again.
func (e *Executor) start(id string, task func(context.Context) (claimable bool), ifActive func(*activeCall)) {
	a := &e.active
	a.mu.Lock()
	defer a.mu.Unlock()
	if other, ok := a.byID[id]; ok {
		ifActive(other)
		return
	}
	if a.byID == nil {
		a.byID = map[string]*activeCall{}
	}
	ctx, stop := context.WithCancelCause(e.working)
	call := &activeCall{stop: stop}
	a.byID[id] = call
	e.tasks.Go(func() {
		claimable := task(ctx)
		stop(nil)
		a.mu.Lock()
		delete(a.byID, id)
		a.mu.Unlock()
		// A grant can offer a call again before the answer to giving it back has arrived.
		if claimable && call.offered {
			e.onOffer(id)
		}
	})
}

// onOffer claims a call at once, even if it must then queue: the pickup window is short.
func (e *Executor) onOffer(id string) {
	e.questions.withdraw(id)
	if e.working.Err() != nil {
		return
	}
	if e.runQueue.length() >= e.config.Parallel+maxQueued {
		wake.Up(e.mustPull) // it stays on offer, and there may be space by then
		return
	}
	turn := e.runQueue.join() // here, so that calls start in the order in which they were offered
	e.start(id, func(ctx context.Context) bool {
		defer turn.leave()
		switch entry, ok := e.lookup(id); {
		case ok && entry.Unclaimed():
			return e.execute(ctx, entry, turn)
		case ok:
			turn.leave()
			e.repeat(entry)
		}
		return false
	}, func(other *activeCall) {
		turn.leave()
		other.offered = true
	})
}

// onCancel stops a call, whose task then reports, or else reports what the journal
// knows of it. It returns true if the call had a task. restoredAge is as in api.InboxItem.
func (e *Executor) onCancel(id string, restoredAge onceward.Millis) (wasActive bool) {
	e.questions.withdraw(id)
	e.start(id, func(context.Context) bool {
		switch entry, ok := e.lookup(id); {
		case !ok:
		case entry.Unclaimed() && restoredAge > 0 && restoredAge.Duration() < surelyRemembered:
			// A claim would be in the journal. A restored server takes this report under any token.
			_ = e.send(id, journal.NewToken(), notStarted(errNeverClaimed).report) // If this fails, the cancel stays listed.
		case entry.Unclaimed():
			if e.reportUnreturned(entry) {
				e.abandonNextClaim(entry)
			}
		case e.deliver(concluded(entry)) && entry.Stage == journal.Finished:
			// Refused. The claim may be that of a repeat which never reported. If this fails, the cancel stays listed.
			_ = e.send(id, entry.Token.Next(), unmatched(entry.Ending).report)
		}
		return true
	}, func(other *activeCall) {
		wasActive = true
		other.stop(errStopped)
	})
	return wasActive
}

// recall reports on a call that an earlier process left unfinished.
func (e *Executor) recall(entry journal.Entry) {
	e.start(entry.ID, func(context.Context) bool {
		switch entry.Stage {
		case journal.Returning:
			e.reportUnreturned(entry)
		case journal.Claiming:
			// The claim may not have landed, or may yet. Repeating it settles which.
			e.repeat(entry)
		case journal.Started, journal.Ended:
			e.deliver(concluded(entry))
		}
		return entry.Unclaimed()
	}, func(*activeCall) {})
}

// lookup fails if the journal cannot say whether the call has run. Then nothing true can be reported.
func (e *Executor) lookup(id string) (journal.Entry, bool) {
	entry, err := e.journal.Lookup(id)
	if err != nil {
		e.config.Log.Error().Err(err).Str("call", id).Msg("cannot read the journal; leaving the call alone")
	}
	return entry, err == nil
}

// repeat answers the offer of a call that the journal knows, without running it.
func (e *Executor) repeat(entry journal.Entry) {
	wasFinished := entry.Stage == journal.Finished
	if wasFinished {
		// The id may now name another call, which the old token must not be able to speak for.
		// The new one follows from it, so that onCancel can find it after a crash.
		entry.Token = entry.Token.Next()
	}
	entry = concluded(entry)
	call, err := e.claim(entry)
	switch {
	case err == nil && entry.Ending != journal.NeverStarted && entry.Fingerprint != journal.FingerprintOf(call.Digest):
		_ = e.send(entry.ID, entry.Token, notStarted(errIDReused).report) // the entry is the other call's
	case err == nil, refused(err) && !wasFinished:
		e.deliver(entry)
	}
}
