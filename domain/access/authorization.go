package access

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// ErrReplayed refuses an OAuth code or refresh token that was used before. Two
// parties then hold it, and nobody can tell which is the client, so its key must be revoked.
var ErrReplayed = onceward.Refuse(onceward.CodeUnauthenticated, "the code or refresh token was used before")

// RefreshGrace is how long the refresh token that was replaced last still
// works, for a client that lost the answer, or that refreshed twice at once.
const RefreshGrace = onceward.Minute

// Authorization is which refresh token of an OAuth client works. The zero Authorization was never refreshed.
type Authorization struct {
	Generation  int
	RefreshedAt onceward.Instant
}

// Evolve returns the authorization after one more of its events.
func (a Authorization) Evolve(e events.Event) Authorization {
	if refreshed, ok := e.Data.(*events.AuthorizationRefreshed); ok {
		return Authorization{Generation: refreshed.Generation, RefreshedAt: e.Time}
	}
	return a
}

// Refresh uses up the token of a generation. One from the future was issued before a restore from a backup,
// and counts. A repeat within RefreshGrace records nothing, so repeating cannot prolong the grace.
func (a Authorization) Refresh(user string, generation int, now onceward.Instant) ([]events.Data, error) {
	switch {
	case generation >= a.Generation:
		return []events.Data{&events.AuthorizationRefreshed{User: user, Generation: generation + 1}}, nil
	case generation == a.Generation-1 && now.Sub(a.RefreshedAt) < RefreshGrace:
		return nil, nil
	default:
		return nil, ErrReplayed
	}
}

// MayConnectAgents refuses all but a person on their own page.
func (p Principal) MayConnectAgents() error {
	if !p.InBrowser {
		return onceward.Refuse(onceward.CodeForbidden, "only a person on their own page can connect an agent")
	}
	return nil
}
