package commands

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
	"github.com/onceward/onceward/internal/audit/history"
)

// CallIndex finds a call's events in its turn's stream. It may lag, and gives the zero Span for a call that it lacks.
type CallIndex func(ctx context.Context, id string) history.Span

// UseCallIndex spares CallHistory a search through a long turn. Call it before serving.
func (b *Broker) UseCallIndex(index CallIndex) { b.callIndex = index }

// CallHistory tells a call's story as far as a moment.
func (b *Broker) CallHistory(ctx context.Context, who Caller, id string, at api.Moment) (api.CallHistory, error) {
	story, err := b.CallStory(ctx, who, id, at)
	if err != nil {
		return api.CallHistory{}, err
	}
	turnID, _ := onceward.SplitCallID(id)
	told := story.Tell(b.timeOf(ctx, at))
	told.Call, err = b.ShowCall(ctx, turnID, story.Call)
	return told, err
}

// CallStory is what CallHistory tells from. It reads no content.
func (b *Broker) CallStory(ctx context.Context, who Caller, id string, at api.Moment) (history.Story, error) {
	if err := who.May(access.Read); err != nil {
		return history.Story{}, err
	}
	turnID, key := onceward.SplitCallID(id)
	if cmp.Or(onceward.TurnIDs.Check(turnID), onceward.CallKeys.Check(key)) != nil {
		return history.Story{}, turn.ErrNoCall
	}
	opening, err := b.openingFor(ctx, who, turnID, turn.ErrNoCall)
	if err != nil {
		return history.Story{}, err
	}
	var span history.Span
	if b.callIndex != nil {
		span = b.callIndex(ctx, id)
	}
	story, err := b.historyAt(at).Call(ctx, opening, id, span)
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

// TurnHistory lists the events of a turn and of its calls as far as a moment.
func (b *Broker) TurnHistory(ctx context.Context, who Caller, id string, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	if err := cmp.Or(who.May(access.Read), onceward.TurnIDs.Check(id)); err != nil {
		return api.StreamHistory{}, err
	}
	if who.User != "" { // others may also see a Stop that came before any opening
		if _, err := b.openingFor(ctx, who, id, turn.ErrNoTurn); err != nil {
			return api.StreamHistory{}, err
		}
	}
	page, err := b.historyPage(ctx, events.Turns.Stream(id), at, paging)
	if err != nil || paging.Cursor != "" {
		return page, err
	}
	if len(page.Events) == 0 {
		return page, absentAt(at, turn.ErrNoTurn)
	}
	var t turn.Turn
	if at == (api.Moment{}) {
		t, err = b.turns.Load(ctx, id)
	} else {
		err = b.historyAt(at).Walk(ctx, events.Turns.Stream(id), 0, func(e events.Event) bool {
			t = t.Evolve(e)
			return true
		})
	}
	page.Turn = new(showTurn(id, t))
	return page, err
}

// DeviceHistory lists a device's registrations and its revocation as far as a moment.
func (b *Broker) DeviceHistory(ctx context.Context, who Caller, id string, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	if err := who.May(access.Read); err != nil {
		return api.StreamHistory{}, err
	}
	if checkDeviceID(id) != nil {
		return api.StreamHistory{}, device.ErrNoDevice
	}
	stream := events.Devices.Stream(id)
	last, err := b.historyAt(at).Last(ctx, stream)
	if err != nil || last.Version == 0 {
		return api.StreamHistory{}, cmp.Or(err, absentAt(at, device.ErrNoDevice))
	}
	e, err := b.codec.Decode(last)
	d := device.Device{}.Evolve(e)
	if err != nil || !who.Reaches(d.User) {
		return api.StreamHistory{}, cmp.Or(err, absentAt(at, device.ErrNoDevice))
	}
	page, err := b.historyPage(ctx, stream, at, paging)
	if paging.Cursor == "" {
		page.Device = &api.DeviceTerms{ID: id, User: d.User, SessionID: d.Session, Revoked: d.Revoked}
		for _, tool := range d.Tools {
			page.Device.Tools = append(page.Device.Tools, tool.Name)
		}
	}
	return page, err
}

// SlotHistory lists a slot's events as far as a moment.
func (b *Broker) SlotHistory(ctx context.Context, who Caller, name string, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	if err := cmp.Or(who.May(access.Audit), onceward.SlotNames.Check(name)); err != nil {
		return api.StreamHistory{}, err
	}
	page, err := b.historyPage(ctx, events.Slots.Stream(name), at, paging)
	if err != nil || paging.Cursor != "" {
		return page, err
	}
	s, err := b.historyAt(at).Slot(ctx, name)
	page.Slot = new(ShowSlot(name, s))
	return page, err
}

func (b *Broker) historyAt(at api.Moment) history.Reader {
	return history.Reader{Log: b.store.Log, Codec: b.codec, At: at}
}

// openingFor returns the opening of a turn that who may know of, or else absent.
func (b *Broker) openingFor(ctx context.Context, who Caller, turnID string, absent error) (events.Event, error) {
	opening, err := b.historyAt(api.Moment{}).Opening(ctx, turnID)
	if terms, _ := opening.Data.(*events.TurnOpened); err != nil || !who.Sees(terms) {
		return events.Event{}, cmp.Or(err, absent)
	}
	return opening, nil
}

// historyPage reads one page of a stream. The cursor is the last version shown.
func (b *Broker) historyPage(ctx context.Context, stream events.Stream, at api.Moment, paging api.Paging) (api.StreamHistory, error) {
	size, err := PageSize(paging)
	if err != nil {
		return api.StreamHistory{}, err
	}
	after, err := strconv.ParseUint(cmp.Or(paging.Cursor, "0"), 10, 62)
	if err != nil {
		return api.StreamHistory{}, onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this history gave")
	}
	read, more, err := b.historyAt(at).Page(ctx, stream, int64(after), size)
	page := api.StreamHistory{Events: history.Show(read)}
	if more {
		page.NextCursor = strconv.FormatInt(read[size-1].Version, 10)
	}
	return page, err
}

// timeOf returns the time at a moment, or the present time for one that has yet to come.
func (b *Broker) timeOf(ctx context.Context, at api.Moment) onceward.Instant {
	if !at.Time.IsZero() {
		return min(b.Now(), onceward.InstantOf(at.Time))
	}
	if at.Position != 0 {
		if next, _ := b.store.Log.ReadAll(ctx, events.Position(at.Position-1), 1); len(next) == 1 {
			return next[0].Time
		}
	}
	return b.Now()
}

func absentAt(at api.Moment, absent error) error {
	if at == (api.Moment{}) {
		return absent
	}
	return onceward.Refuse(onceward.CodeNotFound, "%s at %s", absent, at)
}
