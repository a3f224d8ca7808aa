package queries

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/content"
)

// names finds what people call keys and devices, revoked ones too, and reads each once. It is safe for concurrent use.
type names struct {
	history *History

	mu    sync.Mutex
	known map[string]string
}

// of returns the name of an actor, or "" if it has none that is kept.
func (n *names) of(ctx context.Context, actor string) (name string, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	name, found := n.known[actor]
	if found {
		return name, nil
	}
	if n.known == nil {
		n.known = map[string]string{}
	}
	kind, id, _ := strings.Cut(actor, ":")
	if kind != string(events.Keys) && kind != string(events.Devices) {
		return map[string]string{"session": "the user", "signin": "the user, in a browser"}[kind], nil
	}
	stream := events.Kind(kind).Stream(id)
	last, err := n.history.Log.Last(ctx, stream)
	if err != nil {
		return "", err
	}
	// The last event names it, or is its revocation and follows the one that does.
	walked := n.history.at(api.Moment{}).Walk(ctx, stream, max(0, last.Version-2), func(e events.Event) bool {
		if named := conversation.NameIn(e, func(ref events.Ref) (stored []byte) {
			place := content.Place{User: conversation.UserIn(e.Data), Stream: stream}
			stored, err = content.UnlessErased(n.history.Calls.Vault.Open(ctx, place, ref))
			return stored
		}); named != "" {
			name = named
		}
		return err == nil
	})
	n.known[actor] = name
	return name, cmp.Or(err, walked)
}

// addTo sets the ActorName of each event.
func (n *names) addTo(ctx context.Context, all []api.HistoryEvent) (err error) {
	for i := 0; i < len(all) && err == nil; i++ {
		all[i].ActorName, err = n.of(ctx, all[i].Actor)
	}
	return err
}
