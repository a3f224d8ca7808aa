package history

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// Story is what the log holds about one call.
type Story struct {
	// Call is nil if the call had not been submitted.
	Call *turn.Call
	// Events are in log order.
	Events []events.Event
	Behind []api.Holder
}

// Call reads the story of the call id, in the turn that opening opened. first is
// the version of the call's first event, or 0 if that is not known, which only makes it slower.
func (r Reader) Call(ctx context.Context, opening events.Event, id string, first int64) (Story, error) {
	story, err := r.OwnEvents(ctx, opening, id, first)
	if err == nil && story.Call != nil && story.Call.Joined {
		err = r.addSlot(ctx, &story, id)
	}
	slices.SortFunc(story.Events, func(a, b events.Event) int { return cmp.Compare(a.Position, b.Position) })
	return story, err
}

// OwnEvents is Call without what the call's slot recorded.
func (r Reader) OwnEvents(ctx context.Context, opening events.Event, id string, first int64) (Story, error) {
	terms, _ := opening.Data.(*events.TurnOpened)
	_, key := onceward.SplitCallID(id)
	story, quoted := Story{Events: []events.Event{opening}}, []byte(`"`+key+`"`)
	visit := func(record events.Record) (bool, error) {
		closes := record.Type == (*events.TurnStopped)(nil).Type() || record.Type == (*events.TurnEnded)(nil).Type()
		if !closes && !bytes.Contains(record.JSON, quoted) { // no key needs escaping
			return true, nil
		}
		e, err := r.Codec.Decode(record)
		if err != nil {
			return false, err
		}
		story.Add(terms, key, e)
		return story.Call == nil || story.Call.IsOpen() || story.Call.MayBeRunning(), nil
	}
	err := r.walk(ctx, opening.Stream, max(opening.Version, first-1), visit)
	return story, err
}

// Add takes in an event of the turn, if it bears on the call with that key.
func (s *Story) Add(terms *events.TurnOpened, key string, e events.Event) {
	switch data, ofCall := e.Data.(events.CallData); {
	case !ofCall:
		if s.Call == nil || !s.Call.IsOpen() {
			return
		}
	case data.CallKey() != key:
		return
	case s.Call == nil:
		s.Call = turn.NewCall(terms, e)
	default:
		s.Call = s.Call.Evolve(e)
	}
	s.Events = append(s.Events, e)
}

// Tell returns all of a history but its Call, with any ongoing phase counted until now.
func (s Story) Tell(now onceward.Instant) api.CallHistory {
	told := api.CallHistory{Events: Show(s.Events), Actors: s.actors(), Phases: s.phases(now), WaitedBehind: s.Behind}
	if s.Call.Settled != nil {
		told.Why = whySettled(s.Call)
	}
	if s.Call.Resolved != nil {
		told.Learnt = learnt(s.Call)
	}
	addConfinement(&told, s.Call)
	return told
}

func (s Story) actors() (actors api.Actors) {
	for _, e := range s.Events {
		switch data := e.Data.(type) {
		case *events.CallSubmitted:
			actors.Submitted = e.Actor
		case *events.CallDecided:
			if actors.Decided = e.Actor; data.Under != "" {
				actors.Decided = "grant:" + data.Under
			}
		case *events.CallClaimed:
			actors.Claimed = e.Actor
		case *events.CallSettled:
			if data.Report != nil {
				actors.Reported = e.Actor
			} else if data.Reason == onceward.Stopped {
				actors.Stopped = e.Actor
			}
		case *events.CallStopRequested:
			actors.Stopped = cmp.Or(actors.Stopped, e.Actor)
		case *events.CallResolved:
			actors.Reported = e.Actor
		}
	}
	return actors
}

func (s Story) phases(now onceward.Instant) (phases []api.Phase) {
	var current api.PhaseKind
	var since onceward.Instant
	for _, e := range s.Events {
		next, changes := s.phaseAfter(e.Data)
		if !changes || next == api.PhaseOrder && current == next {
			continue
		}
		// Every call passes through PhaseBehindTurn, and few spend time there.
		if current != "" && (current != api.PhaseBehindTurn || e.Time > since) {
			phases = append(phases, api.Phase{Kind: current, From: since.Time(), Duration: e.Time.Sub(since)})
		}
		current, since = next, e.Time
	}
	if current != "" {
		phases = append(phases, api.Phase{Kind: current, From: since.Time(), Duration: max(0, now.Sub(since)), Ongoing: true})
	}
	return phases
}

func (s Story) phaseAfter(data events.Data) (next api.PhaseKind, changes bool) {
	switch data := data.(type) {
	case *events.CallHeld:
		next = api.PhaseOrder
	case *events.CallSubmitted, *events.CallDecided, *events.CallReleased:
		if s.Call.Slot != "" {
			next = api.PhaseBehindTurn
		}
	case *events.CallApprovalRequested:
		next = api.PhaseApproval
	case *events.CallQueued:
		next = api.PhaseSlot
	case *events.CallOffered:
		next = api.PhasePickup
	case *events.CallHandedOver:
		next = api.PhaseHandOver
	case *events.CallClaimed:
		next = api.PhaseRun
	case *events.CallSettled:
		if data.Outcome == onceward.OutcomeUnknown && data.Report == nil {
			next = api.PhaseUnconfirmed
		}
	case *events.CallResolved:
	default:
		return "", false
	}
	return next, true
}
