package history

import (
	"context"
	"slices"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/events"
)

// maxBehind bounds the holders that a story names.
const maxBehind = 100

// Slot returns the state of a slot. It replays only from where the owner arrived:
// the line is served in order, so all who wait came later.
func (r Reader) Slot(ctx context.Context, name string) (state slot.Slot, err error) {
	stream := events.Slots.Stream(name)
	last, err := r.Last(ctx, stream)
	if err != nil {
		return state, err
	}
	var recent []events.Event
	var admitted string
	var held bool
	err = r.walkBack(ctx, stream, last.Version, func(e events.Event) bool {
		recent = append(recent, e)
		switch data := e.Data.(type) {
		case *events.SlotAdmitted:
			if admitted == "" {
				admitted = data.Call
			}
		case *events.SlotHeld:
			held = admitted == ""
		case *events.SlotJoined:
			return data.Call != admitted
		case *events.SlotReleased:
			return !held
		}
		return true
	})
	for _, e := range slices.Backward(recent) {
		state = state.Evolve(e)
	}
	return state, err
}

// addSlot adds what the call's slot recorded of it, and whom it waited behind.
func (r Reader) addSlot(ctx context.Context, story *Story, id string) error {
	stream := events.Slots.Stream(story.Call.Slot)
	queued := story.Events[slices.IndexFunc(story.Events, func(e events.Event) bool {
		_, queues := e.Data.(*events.CallQueued)
		return queues
	})]
	before, err := r.upTo(queued.Position).Last(ctx, stream)
	if err != nil {
		return err
	}
	visit := stay{story: story, call: id}
	if err := r.Walk(ctx, stream, before.Version, visit.next); err != nil || !visit.waits {
		return err
	}
	// The wait ended, or the history does, while another still held the slot.
	return r.walkBack(ctx, stream, visit.version, func(e events.Event) bool {
		switch data := e.Data.(type) {
		case *events.SlotAdmitted:
			visit.behind(api.Holder{Call: data.Call})
		case *events.SlotHeld:
			visit.behind(api.Holder{ExecutionID: data.Execution})
		case *events.SlotReleased:
		default:
			return true
		}
		return false
	})
}

// stay follows one call through a slot's events.
type stay struct {
	story       *Story
	call        string
	waits, owns bool
	version     int64
}

// next reports whether the call has more to do with the slot.
func (s *stay) next(e events.Event) (more bool) {
	s.version = e.Version
	mine, more := s.owns, true
	switch data := e.Data.(type) {
	case *events.SlotJoined:
		mine = data.Call == s.call
		s.waits = s.waits || mine
	case *events.SlotTurnedAway:
		mine = data.Call == s.call
		s.waits, more = s.waits || mine, !mine
	case *events.SlotLeft:
		mine = data.Call == s.call
		more = !mine
	case *events.SlotAdmitted:
		if mine = data.Call == s.call; mine {
			s.waits, s.owns = false, true
		}
	case *events.SlotReleased:
		if more = !s.owns; s.waits {
			s.behind(api.Holder{Call: data.Call, ExecutionID: data.Execution, Until: e.Time.Time()})
		}
	}
	if mine {
		s.story.Events = append(s.story.Events, e)
	}
	return more
}

func (s *stay) behind(holder api.Holder) {
	if len(s.story.Behind) < maxBehind {
		s.story.Behind = append(s.story.Behind, holder)
	}
}
