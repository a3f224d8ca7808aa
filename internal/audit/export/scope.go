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
	case s.Call != "" && (cmp.Or(s.User, s.Chat) != "" || s.HasPeriod()):
		return nil, onceward.Refuse(onceward.CodeInvalid, "an export of one call takes no user, chat or period")
	case !s.Until.IsZero() && !s.Since.Before(s.Until):
		return nil, onceward.Refuse(onceward.CodeInvalid, "since must come before until")
	case s.Call != "":
		return w.ofCall(ctx, s.Call)
	case s.IsWhole():
		return w.writeAll, nil
	default:
		return w.writeSelection, cmp.Or(onceward.CheckOpaque("user", cmp.Or(s.User, "any")), onceward.ChatIDs.Check(cmp.Or(s.Chat, "any")))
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

// writeSelection writes the events of a user, chat or period, from a scan of the whole log. With
// content, a first scan finds the earlier events that say whose turns these are, and who acted in them.
func (w *writer) writeSelection(ctx context.Context) error {
	var needed background
	if w.scope.Content {
		selected := newSelection(w.scope)
		needed = background{}
		if err := w.scan(ctx, 0, w.tree.End, func(r events.Record) error {
			if selected.includes(r) {
				needed.add(r)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	var chosen []events.Record
	selected := newSelection(w.scope)
	err := w.scan(ctx, 0, w.tree.End, func(r events.Record) error {
		if selected.includes(r) || needed.includes(r) && (w.scope.Until.IsZero() || r.Time.Time().Before(w.scope.Until)) {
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
