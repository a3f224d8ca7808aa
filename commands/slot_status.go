package commands

import (
	"context"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/events"
)

// StatusReader asks the backend how a detached execution is doing.
type StatusReader interface {
	// Settled reports whether the execution is over. It must give up within seconds.
	Settled(ctx context.Context, executionID string) (bool, error)
}

func (s *Slots) readStatus(ctx context.Context, name string) ([]events.Data, error) {
	state, _ := s.View.Slot(name)
	if due := state.NextStatusRead(); due == 0 || due > s.Clock.Now() {
		return nil, nil
	}
	note := slot.NoteStatus{Of: state.Owner, Status: slot.StatusUnsettled}
	switch settled, err := s.Status.Settled(ctx, state.Owner.Execution); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		s.Log.Warn().Err(err).Str("slot", name).Msg("could not read the status of a detached execution")
		note.Status = slot.StatusUnreadable
	case settled:
		note.Status = slot.StatusSettled
	}
	return eventsOf(s.execute(ctx, access.Server(), name, "status", note))
}
