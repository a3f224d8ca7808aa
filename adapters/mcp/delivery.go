package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// A call's turn stays open until an answer with its settlement has been delivered. A retry under
// a new key finds the call by that, on any node. A turn that nobody comes back to goes idle.
//
// A client gives up on a request in one of two ways. It closes the stream, which the write shows.
// Or it sends notifications/cancelled and leaves the stream open. That may reach another node,
// which then leaves a mark in the log, or it may cross the answer, which opens a turn for the call again.

// crossingTime is how long after an answer a cancellation may still have crossed it.
const crossingTime = 2 * time.Second

// delivery is the answers to one request, which are several only for a batch.
type delivery struct {
	// id is zero unless the request can be cancelled.
	id events.Hash
	// abandoned ends when the client cancels the request.
	abandoned context.Context
	abandon   context.CancelFunc

	mu sync.Mutex
	// asked are the calls that the request has submitted or repeated, settled or not.
	asked   []string
	answers []answer
	sentAt  time.Time
}

// answer is a settled call that is being sent.
type answer struct {
	call string
	// warns says that the next identical request must still be told of the call.
	warns bool
	// unlock is nil once the answer has been dealt with.
	unlock func()
}

func (a *agent) requestOf(id api.JSON) events.Hash {
	return a.Hash(fmt.Sprintf("mcp request %q%q%s", a.who.ID, a.session(), api.Canonical(id)))
}

func (a *agent) track(sent message) *delivery {
	d := &delivery{}
	d.abandoned, d.abandon = context.WithCancel(context.Background())
	if sent.Method == methodCallTool {
		d.id = a.requestOf(sent.ID)
		a.deliveries.Add(d.id, d)
	}
	return d
}

func (d *delivery) noteAsked(call string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.asked = append(d.asked, call)
}

// beginDelivery holds a settled call until finishDelivery. Without that, a deliberate
// repeat could arrive between the answer and the end of the turn, and be taken for a retry.
func (a *agent) beginDelivery(ctx context.Context, call api.Call, joined bool) {
	if call.Settlement == nil || !isOwnTurn(call.Turn) {
		return
	}
	unlock, err := a.answers.Lock(ctx, call.ID, true)
	if err != nil {
		return
	}
	isUnknown := call.Settlement.Outcome == onceward.OutcomeUnknown && (call.Resolution == nil || call.Resolution.Finding == onceward.FoundInterrupted)
	a.delivery.mu.Lock()
	defer a.delivery.mu.Unlock()
	a.delivery.answers = append(a.delivery.answers, answer{call: call.ID, warns: isUnknown && !joined, unlock: unlock})
}

// finishDelivery ends the turns of the calls whose answers were delivered. If that fails, they go idle.
func (a *agent) finishDelivery() {
	ctx, d := context.WithoutCancel(a.request.Context()), a.delivery
	d.mu.Lock()
	defer d.mu.Unlock()
	delivered := len(d.asked)+len(d.answers) > 0 && a.stream.close() && d.abandoned.Err() == nil && !a.isMarkedCancelled(ctx, d.id)
	if delivered {
		d.sentAt = time.Now()
	} else {
		for _, call := range d.asked {
			a.keepUndelivered(ctx, aliasPrefix, call)
		}
	}
	for i, sent := range d.answers {
		if sent.warns {
			a.keepUndelivered(ctx, aliasPrefix, sent.call)
		} else if delivered {
			if a.markDelivered(ctx, sent.call); a.mayHaveGivenUpSilently() {
				a.keepUndelivered(ctx, doubtPrefix, sent.call)
			}
		}
		sent.unlock()
		d.answers[i].unlock = nil
	}
}

// cancel takes note that the client has given up on a request. The call goes on.
func (a *agent) cancel(ctx context.Context, requestID api.JSON) {
	id := a.requestOf(requestID)
	d, isHere := a.deliveries.Get(id)
	if !isHere {
		if a.session() != "" { // or the mark would apply to every later request with that id
			_, _ = a.Commands.StopTurn(ctx, a.who, markOf(id)) // a notification has no answer to fail in
		}
		return
	}
	d.abandon()
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.sentAt) < crossingTime {
		for _, sent := range d.answers {
			a.keepUndelivered(ctx, aliasPrefix, sent.call)
		}
	}
}

// markOf names a turn that is stopped without having been opened, which takes one event and no memory.
func markOf(request events.Hash) string {
	return fmt.Sprintf("%scancelled-%x", turnPrefix, request[:16])
}

func (a *agent) isMarkedCancelled(ctx context.Context, request events.Hash) bool {
	if a.session() == "" {
		return false
	}
	_, err := a.Calls.Turn(ctx, access.Server(), markOf(request))
	return !errors.Is(err, turn.ErrNoTurn)
}
