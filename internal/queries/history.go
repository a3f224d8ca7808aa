package queries

import (
	"cmp"
	"context"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/audit/history"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/store"
)

// History reads what happened to a call, turn, device or slot, as far as any moment.
type History struct {
	Log   store.Log
	Codec events.Codec
	Calls *Calls
	Clock store.Clock
	// Index, unless nil, spares a search through a long turn.
	Index CallIndex
}

// CallIndex returns the version of a call's first event in its turn's stream. It may lag, and gives 0 for a call that it lacks.
type CallIndex func(ctx context.Context, id string) int64

// Call tells a call's story as far as a moment.
func (h *History) Call(ctx context.Context, who access.Caller, id string, at api.Moment, share *quota.Share) (api.CallHistory, error) {
	story, err := h.CallStory(ctx, who, id, at)
	if err != nil {
		return api.CallHistory{}, err
	}
	turnID, _ := onceward.SplitCallID(id)
	return h.Tell(ctx, turnID, story, h.timeOf(ctx, at), share)
}

// Tell joins a story from CallStory with its content and the names of its actors. An ongoing phase is counted until now.
func (h *History) Tell(ctx context.Context, turnID string, story history.Story, now onceward.Instant, share *quota.Share) (told api.CallHistory, err error) {
	told = story.Tell(now)
	if told.Call, err = h.Calls.ShowCall(ctx, turnID, story.Call, share); err != nil {
		return told, err
	}
	from := &source{ctx: ctx, vault: h.Calls.Vault, place: content.OfCall(turnID, story.Call.Turn, story.Call.Key), names: &names{history: h}}
	told.Consent = conversation.Describe(api.CallSummary{}, story, from).Consent
	return told, cmp.Or(from.err, from.names.addTo(ctx, told.Events))
}

// NameOf returns what people call an actor, or "" if it has no name that is kept. The caller must be allowed to know of the actor.
func (h *History) NameOf(ctx context.Context, actor string) (string, error) {
	return (&names{history: h}).of(ctx, actor)
}

// CallStory is what Call tells from. It reads no content.
func (h *History) CallStory(ctx context.Context, who access.Caller, id string, at api.Moment) (history.Story, error) {
	if err := who.May(access.Read); err != nil {
		return history.Story{}, err
	}
	turnID, key := onceward.SplitCallID(id)
	if cmp.Or(onceward.TurnIDs.Check(turnID), onceward.CallKeys.Check(key)) != nil {
		return history.Story{}, turn.ErrNoCall
	}
	opening, err := h.openingFor(ctx, who, turnID, turn.ErrNoCall)
	if err != nil {
		return history.Story{}, err
	}
	var first int64
	if h.Index != nil {
		first = h.Index(ctx, id)
	}
	story, err := h.at(at).Call(ctx, opening, id, first)
	if err != nil || story.Call == nil {
		return history.Story{}, cmp.Or(err, absentAt(at, turn.ErrNoCall))
	}
	if who.May(access.Audit) != nil { // a slot is shared between users
		for i, holder := range story.Behind {
			if holderTurn, _ := onceward.SplitCallID(holder.Call); holderTurn != turnID {
				story.Behind[i] = api.Holder{Until: holder.Until}
			}
		}
	}
	return story, nil
}

// Turn lists the events of a turn and of its calls as far as a moment.
func (h *History) Turn(ctx context.Context, who access.Caller, id string, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	if err := cmp.Or(who.May(access.Read), onceward.TurnIDs.Check(id)); err != nil {
		return api.StreamHistory{}, err
	}
	if who.User != "" { // others may also see a Stop that came before any opening
		if _, err := h.openingFor(ctx, who, id, turn.ErrNoTurn); err != nil {
			return api.StreamHistory{}, err
		}
	}
	page, err := h.page(ctx, events.Turns.Stream(id), at, paging)
	if err != nil || paging.Cursor != "" {
		return page, err
	}
	if len(page.Events) == 0 {
		return page, absentAt(at, turn.ErrNoTurn)
	}
	var t turn.Turn
	if at == (api.Moment{}) {
		t, err = h.Calls.Turns.Load(ctx, id)
	} else {
		err = h.at(at).Walk(ctx, events.Turns.Stream(id), 0, func(e events.Event) bool {
			t = t.Evolve(e)
			return true
		})
	}
	page.Turn = new(ShowTurn(id, t))
	return page, err
}

// Device lists a device's registrations and its revocation as far as a moment.
func (h *History) Device(ctx context.Context, who access.Caller, id string, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	if err := who.May(access.Read); err != nil {
		return api.StreamHistory{}, err
	}
	if device.CheckID(id) != nil {
		return api.StreamHistory{}, device.ErrNoDevice
	}
	stream := events.Devices.Stream(id)
	last, err := h.at(at).Last(ctx, stream)
	if err != nil || last.Version == 0 {
		return api.StreamHistory{}, cmp.Or(err, absentAt(at, device.ErrNoDevice))
	}
	e, err := h.Codec.Decode(last)
	d := device.Device{}.Evolve(e)
	if err != nil || !who.Reaches(d.User) {
		return api.StreamHistory{}, cmp.Or(err, absentAt(at, device.ErrNoDevice))
	}
	page, err := h.page(ctx, stream, at, paging)
	if paging.Cursor == "" {
		page.Device = &api.DeviceTerms{ID: id, User: d.User, SessionID: d.Session, Revoked: d.Revoked}
		for _, tool := range d.Tools {
			page.Device.Tools = append(page.Device.Tools, tool.Name)
		}
	}
	return page, err
}

// Slot lists a slot's events as far as a moment.
func (h *History) Slot(ctx context.Context, who access.Caller, name string, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	if err := cmp.Or(who.May(access.Audit), onceward.SlotNames.Check(name)); err != nil {
		return api.StreamHistory{}, err
	}
	page, err := h.page(ctx, events.Slots.Stream(name), at, paging)
	if err != nil || paging.Cursor != "" {
		return page, err
	}
	s, err := h.at(at).Slot(ctx, name)
	page.Slot = new(ShowSlot(name, s))
	return page, err
}

func (h *History) at(at api.Moment) history.Reader {
	return history.Reader{Log: h.Log, Codec: h.Codec, At: at}
}

// openingFor returns the opening of a turn that who may know of, or else absent.
func (h *History) openingFor(ctx context.Context, who access.Caller, turnID string, absent error) (events.Event, error) {
	opening, err := h.at(api.Moment{}).Opening(ctx, turnID)
	if terms, _ := opening.Data.(*events.TurnOpened); err != nil || !who.Sees(terms) {
		return events.Event{}, cmp.Or(err, absent)
	}
	return opening, nil
}

// page reads one page of a stream. The cursor is the last version shown.
func (h *History) page(ctx context.Context, stream events.Stream, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	size, err := paging.Size()
	if err != nil {
		return api.StreamHistory{}, err
	}
	after, err := strconv.ParseUint(cmp.Or(paging.Cursor, "0"), 10, 62)
	if err != nil {
		return api.StreamHistory{}, onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this history gave")
	}
	read, more, err := h.at(at).Page(ctx, stream, int64(after), size)
	page := api.StreamHistory{Events: history.Show(read)}
	if more {
		page.NextCursor = strconv.FormatInt(read[size-1].Version, 10)
	}
	return page, cmp.Or(err, (&names{history: h}).addTo(ctx, page.Events))
}

// timeOf returns the time at a moment, or the present time for one that has yet to come.
func (h *History) timeOf(ctx context.Context, at api.Moment) onceward.Instant {
	if !at.Time.IsZero() {
		return min(h.Clock.Now(), onceward.InstantOf(at.Time))
	}
	if at.Position != 0 {
		if next, _ := h.Log.ReadAll(ctx, events.Position(at.Position-1), 1); len(next) == 1 {
			return next[0].Time
		}
	}
	return h.Clock.Now()
}

func absentAt(at api.Moment, absent error) error {
	if at == (api.Moment{}) {
		return absent
	}
	return onceward.Refuse(onceward.CodeNotFound, "%s at %s", absent, at)
}
