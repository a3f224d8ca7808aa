package desktop

import (
	"context"
	"errors"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/desktop/journal"
)

// maxQueued bounds the calls that are claimed and wait for a seat. More stay on offer.
const maxQueued = onceward.MaxOpenCalls

// The causes for which an action is stopped, but for its budget.
var (
	errStopped  = errors.New("it was stopped")
	errLapsed   = errors.New("its lease ran out while this computer was asleep or could not reach the server")
	errShutdown = errors.New("the desktop was shut down")
)

// attended are the calls that a goroutine is seeing to. Each has at most one,
// which alone moves its journal entry on.
type attended struct {
	mu   sync.Mutex
	stop map[string]context.CancelCauseFunc
}

// attend starts task for a call, unless the call has one: then it returns what stops that.
func (e *Executor) attend(id string, task func(ctx context.Context, stop context.CancelCauseFunc)) (other context.CancelCauseFunc) {
	a := &e.attended
	a.mu.Lock()
	defer a.mu.Unlock()
	if other, ok := a.stop[id]; ok {
		return other
	}
	if a.stop == nil {
		a.stop = map[string]context.CancelCauseFunc{}
	}
	ctx, stop := context.WithCancelCause(e.working)
	a.stop[id] = stop
	e.tasks.Go(func() {
		task(ctx, stop)
		stop(nil)
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.stop, id)
	})
	return nil
}

// onOffer claims a call at once, even if it must then queue: the pickup window is short.
func (e *Executor) onOffer(id string) {
	e.questions.withdraw(id)
	if e.working.Err() != nil || e.seats.length() >= e.config.Parallel+maxQueued {
		return
	}
	seat := e.seats.join() // here, so that calls start in the order in which they were offered
	other := e.attend(id, func(ctx context.Context, stop context.CancelCauseFunc) {
		defer seat.leave()
		switch entry, ok := e.lookup(id); {
		case ok && entry.Unclaimed():
			e.execute(ctx, stop, entry, seat)
		case ok:
			seat.leave()
			e.repeat(entry)
		}
	})
	if other != nil {
		seat.leave()
	}
}

// onCancel stops a call, whose task then reports, or else reports what the journal knows of it.
func (e *Executor) onCancel(id string) {
	e.questions.withdraw(id)
	stop := e.attend(id, func(context.Context, context.CancelCauseFunc) {
		entry, ok := e.lookup(id)
		if !ok || entry.Unclaimed() {
			return
		}
		if wasRefused := e.deliver(concluded(entry)); wasRefused && entry.Stage == journal.Finished {
			// The claim may be that of a repeat which never reported. If this fails, the cancel stays listed.
			_ = e.send(id, entry.Token.Next(), unmatched(entry.Ending).report)
		}
	})
	if stop != nil {
		stop(errStopped)
	}
}

// recall reports on a call that an earlier process left unfinished.
func (e *Executor) recall(entry journal.Entry) {
	e.attend(entry.ID, func(context.Context, context.CancelCauseFunc) {
		switch entry.Stage {
		case journal.Claiming:
			// The claim may not have landed, or may yet. Repeating it settles which.
			e.repeat(entry)
		case journal.Started, journal.Ended:
			e.deliver(concluded(entry))
		}
	})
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
