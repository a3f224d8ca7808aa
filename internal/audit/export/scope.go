package export

import (
	"cmp"
	"context"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// choose returns what writes the events of the scope, or refuses the scope.
func (w *writer) choose(ctx context.Context) (func(context.Context) error, error) {
	switch s := w.scope; {
	case s.Call != "" && s.User != "", s.HasPeriod() && cmp.Or(s.Call, s.User) != "":
		return nil, onceward.Refuse(onceward.CodeInvalid, "export one call, one user or one period, not a mix")
	case !s.Until.IsZero() && !s.Since.Before(s.Until):
		return nil, onceward.Refuse(onceward.CodeInvalid, "since must come before until")
	case s.Call != "":
		return w.ofCall(ctx, s.Call)
	case s.User != "":
		return w.matching(userStreams{user: s.User, streams: map[events.Stream]bool{}}.includes), onceward.CheckOpaque("user", s.User)
	case s.HasPeriod():
		return w.matching(func(r events.Record) bool {
			return !r.Time.Time().Before(s.Since) && (s.Until.IsZero() || r.Time.Time().Before(s.Until))
		}), nil
	default:
		return w.writeAll, nil
	}
}

// ofCall writes the events of the call's history.
func (w *writer) ofCall(ctx context.Context, id string) (func(context.Context) error, error) {
	turnID, key := onceward.SplitCallID(id)
	if cmp.Or(onceward.TurnIDs.Check(turnID), onceward.CallKeys.Check(key)) != nil {
		return nil, turn.ErrNoCall
	}
	reader := w.Reader
	reader.At = api.Moment{Position: int64(w.tree.End)}
	opening, err := reader.Opening(ctx, turnID)
	if err != nil || opening.Data == nil {
		return nil, cmp.Or(err, turn.ErrNoCall)
	}
	story, err := reader.Call(ctx, opening, id, 0)
	if err != nil || story.Call == nil {
		return nil, cmp.Or(err, turn.ErrNoCall)
	}
	records := make([]events.Record, len(story.Events))
	for i, e := range story.Events {
		records[i] = e.Record
	}
	return func(ctx context.Context) error {
		for some := range slices.Chunk(records, batchSize) {
			if err := w.writeSome(ctx, some); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// matching writes the events that match, from a scan of the whole log.
func (w *writer) matching(match func(events.Record) bool) func(context.Context) error {
	return func(ctx context.Context) error {
		var chosen []events.Record
		err := w.scan(ctx, 0, w.tree.End, func(r events.Record) error {
			if match(r) {
				chosen = append(chosen, r)
			}
			if len(chosen) < batchSize {
				return nil
			}
			full := chosen
			chosen = nil
			return w.writeSome(ctx, full)
		})
		if err != nil || len(chosen) == 0 {
			return err
		}
		return w.writeSome(ctx, chosen)
	}
}

// userStreams learns, as the log is scanned, which streams are a user's.
type userStreams struct {
	user    string
	streams map[events.Stream]bool
}

func (b userStreams) includes(r events.Record) bool {
	kind, _ := r.Stream.Split()
	known := b.streams[r.Stream]
	if kind == events.Turns && r.Type != (*events.TurnOpened)(nil).Type() && (!known || r.Type != (*events.CallDecided)(nil).Type()) {
		return known
	}
	var names struct {
		User  string        `json:"user"`
		Call  string        `json:"call"`
		Grant *events.Grant `json:"grant"`
	}
	_ = api.Unmarshal(r.JSON, &names) // what cannot be read names nobody
	switch turnID, _ := onceward.SplitCallID(names.Call); {
	case kind == events.Slots:
		return b.streams[events.Turns.Stream(turnID)]
	case names.Grant != nil:
		b.streams[events.Grants.Stream(names.Grant.ID)] = true
	case names.User == b.user:
		b.streams[r.Stream] = true
	case names.User != "": // a session token or a pairing code can pass to another user
		delete(b.streams, r.Stream)
	}
	return b.streams[r.Stream]
}
