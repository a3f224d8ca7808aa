package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// ErrOutcomeUnknown marks a call that may have run, and that the server cannot
// account for, as after a restore from a backup. Treat it as the outcome
// [onceward.OutcomeUnknown]: look at what the call was meant to change before repeating it.
var ErrOutcomeUnknown = errors.New("outcome unknown")

// maxRemembered is how many of its latest calls a Backend remembers.
const maxRemembered = 1 << 14

// delivery is what a Backend knows of the submit of one call.
type delivery uint8

const (
	unsent     delivery = iota
	unanswered          // it may have reached the server
	accepted
)

// submits lets a Backend tell a call that never existed from one that the server has lost.
//
// Say that a call is submitted and runs, and the server is then restored from an
// older backup. The server now answers "not found", as it would had the submit never
// come. A caller who believed that would repeat the action. Only the client knows better.
type submits struct {
	calls *lru.Cache[string, delivery]
	// lostTurns has each turn with an unanswered submit. It is true if the turn was then found missing.
	lostTurns *lru.Cache[string, bool]
}

func newSubmits() submits {
	calls, _ := lru.New[string, delivery](maxRemembered) // it fails only on a size under 1
	lostTurns, _ := lru.New[string, bool](maxRemembered)
	return submits{calls, lostTurns}
}

func (s submits) delivery(id string) delivery {
	known, _ := s.calls.Get(id)
	return known
}

// submit sends r, which submits calls to turn, unless the server has lost one of them.
func submit[T any](ctx context.Context, b *Backend, turn string, calls []api.Submit, r request) (none T, err error) {
	ids := make([]string, len(calls))
	for i, call := range calls {
		ids[i] = onceward.CallID(turn, call.Key)
	}
	if err := b.checkNotLost(ctx, ids); err != nil {
		return none, err
	}
	r.onUnanswered = func() {
		b.submits.lostTurns.ContainsOrAdd(turn, false)
		for _, id := range ids {
			b.submits.calls.ContainsOrAdd(id, unanswered)
		}
	}
	answer, err := send[T](ctx, b.link, r)
	switch {
	case err == nil:
		for _, id := range ids {
			b.submits.calls.Add(id, accepted)
		}
	case !Temporary(err):
		err = cmp.Or(b.checkNotLost(ctx, ids), err)
	}
	return answer, err
}

// checkNotLost reads those of the calls that were sent before. It fails if one is lost, or cannot be read just now.
func (b *Backend) checkNotLost(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if b.submits.delivery(id) == unsent {
			continue
		}
		if _, err := b.Call(ctx, id, 0); errors.Is(err, ErrOutcomeUnknown) || Temporary(err) {
			return err
		}
	}
	return nil
}

// sendForCall sends r, which answers with the call id.
func (b *Backend) sendForCall(ctx context.Context, id string, r request) (api.Call, error) {
	known := b.submits.delivery(id)
	call, err := send[api.Call](ctx, b.link, r)
	if err != nil {
		return call, b.explain(ctx, id, known, err)
	}
	b.submits.calls.Add(id, accepted)
	return call, nil
}

// explain returns err, or ErrOutcomeUnknown if err is a refusal that would falsely suggest that the call never ran.
func (b *Backend) explain(ctx context.Context, id string, known delivery, err error) error {
	switch code := onceward.CodeOf(err); {
	case known == unsent, errors.Is(err, ErrOutcomeUnknown):
		return err
	case code == onceward.CodeUnauthenticated: // a restore also loses the keys that were made since the backup
		return fmt.Errorf("%w: call %s may have run, and the server no longer takes this key: %w", ErrOutcomeUnknown, id, err)
	case code != onceward.CodeNotFound:
		return err
	}
	if turn, _ := onceward.SplitCallID(id); known == unanswered && b.isIntact(ctx, turn) {
		return err
	}
	return fmt.Errorf("%w: call %s may have run, but the server has no record of it, as after a restore from a backup; "+
		"look at what it was meant to change before repeating it", ErrOutcomeUnknown, id)
}

// isIntact reports whether a turn certainly has every call that it accepted. A restore either ends a turn or loses it.
func (b *Backend) isIntact(ctx context.Context, id string) bool {
	if lost, _ := b.submits.lostTurns.Get(id); lost {
		return false
	}
	turn, err := b.Turn(ctx, id)
	return err == nil && turn.User != "" && turn.State != onceward.TurnIsEnded
}

// noteIfLost is called before a turn is opened, since a lost turn that is opened again looks intact.
func (b *Backend) noteIfLost(ctx context.Context, id string) error {
	if !b.submits.lostTurns.Contains(id) {
		return nil
	}
	_, err := b.Turn(ctx, id)
	if onceward.CodeOf(err) != onceward.CodeNotFound {
		return err
	}
	b.submits.lostTurns.Add(id, true)
	return nil
}
