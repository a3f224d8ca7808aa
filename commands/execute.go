package commands

import (
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/store"
)

// Caller is whoever presented a credential. Authenticate returns one.
type Caller = access.Caller

// RefusalOf returns what to tell a caller of any error. Only a fault in the
// server has CodeInternal, and its message gives nothing away: log err itself.
func RefusalOf(err error) *onceward.Refusal {
	if refusal, ok := errors.AsType[*onceward.Refusal](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, store.ErrUnknownCommit):
		return &onceward.Refusal{Code: onceward.CodeUnavailable, Message: "the store did not confirm the request, which may have taken effect; repeat it as it was"}
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return &onceward.Refusal{Code: onceward.CodeUnavailable, Message: "the store is unavailable; repeat the request shortly"}
	default:
		return &onceward.Refusal{Code: onceward.CodeInternal, Message: "the server failed; its log has the cause"}
	}
}

func command[S domain.Aggregate[S]](who Caller, cause string, decide func(S, onceward.Instant) ([]events.Data, error), content ...store.Payload) eventlog.Command[S] {
	return eventlog.Command[S]{Actor: who.Actor(), Cause: cause, Trace: who.Trace, Content: content, Decide: decide}
}

// turnCommand is a command for a turn, and what goes with it.
type turnCommand struct {
	turn.Command
	cause   string
	content []store.Payload
	// offline must be set for a command that can make an offer.
	offline bool
}

func (b *Broker) onTurn(ctx context.Context, who Caller, id string, c turnCommand) (eventlog.Result[turn.Turn], error) {
	return b.turns.Execute(ctx, id, command(who, c.cause, func(t turn.Turn, now onceward.Instant) ([]events.Data, error) {
		return t.Decide(c.Command, turn.Situation{Timing: b.timing, Now: now, Offline: c.offline})
	}, c.content...))
}

// loadTurn returns a turn that who may know of.
func (b *Broker) loadTurn(ctx context.Context, who Caller, id string) (turn.Turn, error) {
	if err := onceward.TurnIDs.Check(id); err != nil {
		return turn.Turn{}, err
	}
	t, err := b.turns.Load(ctx, id)
	if err == nil && !who.Sees(t.Opened) {
		return turn.Turn{}, turn.ErrNoTurn
	}
	return t, err
}

// LoadCall returns the state of a call that who may know of, and the id of its turn.
func (b *Broker) LoadCall(ctx context.Context, who Caller, id string) (call *turn.Call, turnID string, err error) {
	turnID, key := onceward.SplitCallID(id)
	t, err := b.loadTurn(ctx, who, turnID)
	if err != nil && onceward.CodeOf(err) == "" {
		return nil, "", err
	}
	if call = t.Call(key); call == nil {
		return nil, "", turn.ErrNoCall
	}
	return call, turnID, nil
}

// userFor returns whose things a list should hold: "" for everyone's. The second
// result is false if who asks for another user's, which look absent.
func userFor(who Caller, asked string) (user string, reachable bool) {
	if asked == "" {
		return who.User, true
	}
	return asked, who.Reaches(asked)
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
