package export

import (
	"cmp"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// selection learns, as the log is scanned, which streams belong to the user and the chat of a scope.
type selection struct {
	scope   api.ExportScope
	streams map[events.Stream]bool
}

func newSelection(scope api.ExportScope) selection { return selection{scope, map[events.Stream]bool{}} }

// includes must be given every event, in order.
func (s selection) includes(r events.Record) bool {
	return (s.scope.User == "" && s.scope.Chat == "" || s.owns(r)) && s.scope.InPeriod(r.Time.Time())
}

func (s selection) owns(r events.Record) bool {
	kind, _ := r.Stream.Split()
	known := s.streams[r.Stream]
	if kind == events.Turns && !opensTurn(r) && (!known || r.Type != (*events.CallDecided)(nil).Type()) {
		return known
	}
	var names struct {
		User  string        `json:"user"`
		Chat  string        `json:"chat"`
		Call  string        `json:"call"`
		Grant *events.Grant `json:"grant"`
	}
	_ = api.Unmarshal(r.JSON, &names) // what cannot be read names nobody
	switch turnID, _ := onceward.SplitCallID(names.Call); {
	case kind == events.Slots:
		return s.streams[events.Turns.Stream(turnID)]
	case names.Grant != nil:
		s.streams[events.Grants.Stream(names.Grant.ID)] = true
	case names.User == "" || kind == events.Grants:
	case cmp.Or(s.scope.User, names.User) == names.User && cmp.Or(s.scope.Chat, names.Chat) == names.Chat:
		s.streams[r.Stream] = true
	default: // a session token or a pairing code can pass to another user
		delete(s.streams, r.Stream)
	}
	return s.streams[r.Stream]
}

func opensTurn(r events.Record) bool { return r.Type == (*events.TurnOpened)(nil).Type() }

// background holds the streams that give meaning to a selection: its turns, and the keys and devices that acted in them.
type background map[events.Stream]bool

func (b background) add(r events.Record) {
	if kind, _ := r.Stream.Split(); kind != events.Turns {
		return
	}
	b[r.Stream] = true
	if kind, id, _ := strings.Cut(r.Actor, ":"); kind == string(events.Keys) || kind == string(events.Devices) {
		b[events.Kind(kind).Stream(id)] = true
	}
}

// includes takes of a turn only its opening.
func (b background) includes(r events.Record) bool {
	kind, _ := r.Stream.Split()
	return b[r.Stream] && (kind != events.Turns || opensTurn(r))
}
