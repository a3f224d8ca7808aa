package access

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// How long a link works, and how long a browser then stays signed in: as a key, or as a user.
const (
	LinkTTL       = 10 * onceward.Minute
	SignInTTL     = 12 * onceward.Hour
	UserSignInTTL = 30 * 24 * onceward.Hour
)

// ErrNoLink refuses a link that does not sign anyone in. It does not say why.
var ErrNoLink = onceward.Refuse(onceward.CodeUnauthenticated, "the link is wrong, used or expired")

// ErrNoSignIn refuses a sign-in that is absent or someone else's.
var ErrNoSignIn = onceward.Refuse(onceward.CodeNotFound, "no such sign-in")

// SignIn is the state of one browser's sign-in to the console, or of a link that
// leads to one. The zero SignIn has ended, or was never opened.
type SignIn struct {
	events.SignInOpened
	ExpiresAt onceward.Instant
}

// Evolve returns the sign-in after one more of its events.
func (SignIn) Evolve(e events.Event) SignIn {
	if opened, ok := e.Data.(*events.SignInOpened); ok {
		return SignIn{SignInOpened: *opened, ExpiresAt: e.Time.Add(opened.TTL)}
	}
	return SignIn{}
}

// IsLive reports whether the sign-in or link works at now.
func (s SignIn) IsLive(now onceward.Instant) bool { return now < s.ExpiresAt }

// Origin returns the stream of the key or session that the sign-in came from.
func (s SignIn) Origin() events.Stream {
	if s.Session != "" {
		return events.Sessions.Stream(s.Session)
	}
	return events.Keys.Stream(s.Key)
}

// OpenedAt returns when the sign-in began.
func (s SignIn) OpenedAt() onceward.Instant { return s.ExpiresAt.Add(-s.TTL) }

// IsKnownTo reports whether who may list the sign-in and end it. One that acts as a key is that key's business, and an admin's.
func (s SignIn) IsKnownTo(who Principal) bool {
	if s.User == "" {
		return who.Role == onceward.RoleAdmin || who.ID == s.Key
	}
	return who.Reaches(s.User)
}

// Redeem uses a link up. Of several browsers that open it at once, only one is not refused.
func (s SignIn) Redeem(now onceward.Instant) ([]events.Data, error) {
	if !s.Link || !s.IsLive(now) {
		return nil, ErrNoLink
	}
	return []events.Data{&events.SignInEnded{}}, nil
}

// End signs the browser out.
func (s SignIn) End(onceward.Instant) ([]events.Data, error) {
	if s.ExpiresAt == 0 {
		return nil, nil
	}
	return []events.Data{&events.SignInEnded{}}, nil
}

// Expire ends the sign-in if its time has come.
func (s SignIn) Expire(now onceward.Instant) ([]events.Data, error) {
	if s.ExpiresAt == 0 || s.IsLive(now) {
		return nil, nil
	}
	return []events.Data{&events.SignInEnded{Expired: true}}, nil
}
