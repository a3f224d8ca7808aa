package commands

import (
	"context"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/projections/live"
)

// StatusReader asks the backend how a detached execution is doing.
type StatusReader interface {
	// Settled reports whether the execution is over. It must give up within seconds.
	Settled(ctx context.Context, executionID string) (bool, error)
}

// perform proposes a task to its aggregate, which decides, and returns the events that came of it.
func (b *Broker) perform(ctx context.Context, task live.Task) ([]events.Data, error) {
	const cause = "deadline"
	server := access.Server()
	switch task.Kind {
	case live.ExpireCall:
		turnID, key := onceward.SplitCallID(task.ID)
		return eventsOf(b.onTurn(ctx, server, turnID, turnCommand{Command: turn.Expire{Key: key}, cause: cause}))
	case live.HeedSlot:
		return eventsOf(b.heedSlot(ctx, task.ID))
	case live.AdvanceSlot:
		return eventsOf(b.advanceSlot(ctx, task.ID))
	case live.ReadStatus:
		return b.readStatus(ctx, task.ID)
	case live.EndRevokedTurn:
		return eventsOf(b.onTurn(ctx, server, task.ID, ending(onceward.DeviceRevoked)))
	case live.FinishErasure:
		return b.finishErasure(ctx, task.ID)
	case live.ExpireSession:
		return eventsOf(b.sessions.Execute(ctx, task.ID, command(server, cause, access.Session.Expire)))
	case live.ExpirePairing:
		return eventsOf(b.pairings.Execute(ctx, task.ID, command(server, cause, access.Pairing.Expire)))
	default:
		return nil, fmt.Errorf("no command is known for the task %s", task.Kind)
	}
}

func (b *Broker) readStatus(ctx context.Context, name string) ([]events.Data, error) {
	s, _ := b.view.Slot(name)
	if due := s.NextStatusRead(); due == 0 || due > b.Now() {
		return nil, nil
	}
	note := slot.NoteStatus{Of: s.Owner, Status: slot.StatusUnsettled}
	switch settled, err := b.status.Settled(ctx, s.Owner.Execution); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		b.log.Warn().Err(err).Str("slot", name).Msg("could not read the status of a detached execution")
		note.Status = slot.StatusUnreadable
	case settled:
		note.Status = slot.StatusSettled
	}
	return eventsOf(b.onSlot(ctx, access.Server(), name, "status", note))
}

func eventsOf[S domain.Aggregate[S]](result eventlog.Result[S], err error) ([]events.Data, error) {
	return result.Events, err
}
