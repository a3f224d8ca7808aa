package commands

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Turns appends to the streams of turns, for every use case that changes one.
type Turns struct {
	Streams eventlog.Repository[turn.Turn]
	Timing  turn.Timing
	View    *live.View
	// RestoredAt is as in turn.Situation.
	RestoredAt onceward.Instant
}

// turnCommand is a command for a turn, and what goes with it.
type turnCommand struct {
	turn.Command
	cause   string
	content []store.Payload
	// attached is as in eventlog.Command.
	attached []store.Payload
	// offline must be set for a command that can make an offer.
	offline bool
}

// execute has a command decided and committed. A key's revocation and the Stop of its
// turns are separate appends, so it first makes that Stop if it is still to come:
// otherwise a call could be approved and claimed between the two.
func (t *Turns) execute(ctx context.Context, who access.Caller, id string, c turnCommand) (eventlog.Result[turn.Turn], error) {
	switch c.Command.(type) {
	case turn.Stop, turn.End: // these close the turn themselves
	default:
		if t.View.IsOwnerRevoked(id) {
			if stopped, err := t.execute(ctx, access.Server(), id, stopRevoked()); err != nil {
				return stopped, err
			}
		}
	}
	decision := command(who, c.cause, func(state turn.Turn, now onceward.Instant) ([]events.Data, error) {
		return state.Decide(c.Command, turn.Situation{Timing: t.Timing, Now: now, Offline: c.offline, RestoredAt: t.RestoredAt})
	}, c.content...)
	decision.Attached = c.attached
	return t.Streams.Execute(ctx, id, decision)
}

// EndRestored ends every open turn of a store that was restored from a backup. An idle one ends at its next call.
// It must finish before Deadlines.Run starts, which would call an offered call not started.
func (t *Turns) EndRestored(ctx context.Context) error {
	return t.executeOnEach(ctx, access.Server(), t.stoppable("", everyTurn), ending(onceward.Restored))
}

// stoppable returns the matching turns of a user, or of everyone if user is empty, that are
// open and not idle, or that have left something running.
func (t *Turns) stoppable(user string, match func(*events.TurnOpened) bool) (ids []string) {
	ids = t.View.MatchingTurns(user, match)
	for _, call := range t.View.Unconfirmed(user, func(call *live.Call) bool { return call.LeftRunning && match(call.Turn) }) {
		ids = append(ids, call.TurnID())
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func everyTurn(*events.TurnOpened) bool { return true }

func (t *Turns) executeOnEach(ctx context.Context, who access.Caller, ids []string, c turnCommand) error {
	var together errgroup.Group
	together.SetLimit(maxTasks)
	for _, id := range ids {
		together.Go(func() error {
			_, err := t.execute(ctx, who, id, c)
			return err
		})
	}
	return together.Wait()
}

func ending(reason onceward.Reason) turnCommand {
	return turnCommand{Command: turn.End{Reason: reason}, cause: "end_turn"}
}

func stopRevoked() turnCommand { return turnCommand{Command: turn.Stop{}, cause: "revoke_key"} }
