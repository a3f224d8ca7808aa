// Package access holds the rules of who may do what: roles, keys, sessions, pairing codes and sign-ins.
package access

import (
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Principal is who acts. It is the same whichever credential proved it, so
// ownership and permissions hang on it, and never on a credential.
type Principal struct {
	// ID is the id of the key or session that the principal was made as. The server itself has none.
	ID   string
	Role onceward.Role
	// User confines an agent or a session to that user's things.
	User string
	// InBrowser marks a user who is signed in to their own page, and whose ID is that of the
	// sign-in. They may do what a session may, but are never its device.
	InBrowser bool
}

// Caller is a principal within one request.
type Caller struct {
	Principal
	// Credential is the stream of the key, session or sign-in that proved the
	// principal. It serves only to check that the proof still stands.
	Credential events.Stream
	// Device is set once a session has been matched with its device.
	Device string
	// Trace is the request's W3C traceparent, or empty.
	Trace string
}

// Server is the Caller of what the broker does by itself, and of an operator who has the store itself.
func Server() Caller { return Caller{Principal: Principal{Role: onceward.RoleAdmin}} }

// Name returns the name under which the principal appears in the log.
func (p Principal) Name() string {
	switch {
	case p.InBrowser:
		return "signin:" + p.ID
	case p.Role == onceward.RoleSession:
		return "session:" + p.ID
	case p.ID != "":
		return "key:" + p.ID
	default:
		return "server"
	}
}

// keyOf returns the id in the Name of a key, or "" for any other name.
func keyOf(name string) string {
	if id, isKey := strings.CutPrefix(name, "key:"); isKey {
		return id
	}
	return ""
}

// Actor returns how events name the caller: as its device, if it has one.
func (c Caller) Actor() string {
	if c.Device != "" {
		return "device:" + c.Device
	}
	return c.Name()
}

// May refuses an action that the principal's role does not have.
func (p Principal) May(action Action) error {
	if !slices.Contains(action.Roles(), p.Role) {
		return onceward.Refuse(onceward.CodeForbidden, "the role %s may not %s", p.Role, action)
	}
	if p.InBrowser && action == ActAsDesktop {
		return onceward.Refuse(onceward.CodeForbidden, "a browser may not %s", action)
	}
	return nil
}

// Reaches reports whether the principal may know of user's things.
func (p Principal) Reaches(user string) bool { return p.User == "" || p.User == user }

// Owner returns the id under which an agent owns turns, or "" for any other principal.
func (p Principal) Owner() string {
	if p.Role == onceward.RoleAgent {
		return p.ID
	}
	return ""
}

// Sees reports whether the principal may know of a turn. It is false for a nil one.
func (p Principal) Sees(turn *events.TurnOpened) bool {
	return turn != nil && p.Reaches(turn.User) && (p.Owner() == "" || p.Owner() == turn.Owner)
}
