package access

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// ErrNoSession refuses a session that is absent or someone else's.
var ErrNoSession = onceward.Refuse(onceward.CodeNotFound, "no such session")

// ErrRevokedToken refuses to sign a revoked device in again.
var ErrRevokedToken = onceward.Refuse(onceward.CodeMismatch, "the token is that of a revoked device; open the session with a new one")

// Session is the state of one session token. The zero Session was never opened.
type Session struct {
	events.SessionOpened
	// ExpiresAt is zero if the session lasts until it is ended.
	ExpiresAt onceward.Instant `json:",omitzero"`
	Ended     bool             `json:",omitzero"`
	// RevokedWith is the device whose revocation has barred the token for good.
	RevokedWith string `json:",omitzero"`
}

// Evolve returns the session after one more of its events.
func (Session) Evolve(e events.Event) Session {
	if revoked, ok := e.Data.(*events.SessionRevoked); ok {
		return Session{Ended: true, RevokedWith: revoked.Device}
	}
	opened, ok := e.Data.(*events.SessionOpened)
	if !ok {
		return Session{Ended: true}
	}
	session := Session{SessionOpened: *opened}
	if opened.TTL > 0 {
		session.ExpiresAt = e.Time.Add(opened.TTL)
	}
	return session
}

// IsLive reports whether the token signs its user in at now.
func (s Session) IsLive(now onceward.Instant) bool {
	return s.User != "" && (s.ExpiresAt == 0 || now < s.ExpiresAt)
}

// Open signs the user in. For a token that is signed in already, it sets new terms.
func (s Session) Open(opened *events.SessionOpened) ([]events.Data, error) {
	switch {
	case s.RevokedWith != "":
		return nil, ErrRevokedToken
	case s.User != "" && s.User != opened.User:
		return nil, onceward.Refuse(onceward.CodeMismatch, "the token belongs to another user's session")
	case s.SessionOpened == *opened && opened.TTL == 0:
		return nil, nil
	default:
		return []events.Data{opened}, nil
	}
}

// End signs the user out, on behalf of who.
func (s Session) End(who Principal) ([]events.Data, error) {
	switch {
	case s == Session{} || !who.Reaches(s.User):
		return nil, ErrNoSession
	case s.Ended:
		return nil, nil
	default:
		return []events.Data{&events.SessionEnded{}}, nil
	}
}

// Revoke bars the token for good, even if its session has ended, since a revoked device holds it.
func (s Session) Revoke(device string) ([]events.Data, error) {
	if s.RevokedWith == device {
		return nil, nil
	}
	return []events.Data{&events.SessionRevoked{Device: device}}, nil
}

// Expire ends the session if its time has come.
func (s Session) Expire(now onceward.Instant) ([]events.Data, error) {
	if s.User == "" || s.IsLive(now) {
		return nil, nil
	}
	return []events.Data{&events.SessionEnded{Expired: true}}, nil
}
