// Package access holds the rules of who may do what: roles, keys, sessions and pairing codes.
package access

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Caller is whoever presented a credential.
type Caller struct {
	Role onceward.Role
	// ID is the id of the key or session.
	ID string
	// User confines an agent key or a session to that user's things.
	User string
	// Device is set once a session has been matched with its device.
	Device string
	// Trace is the request's W3C traceparent, or empty.
	Trace string
}

// Server is the Caller of what the broker does by itself, and of an operator who has the store itself.
func Server() Caller { return Caller{Role: onceward.RoleAdmin} }

// Actor returns how events name the caller.
func (c Caller) Actor() string {
	switch {
	case c.Device != "":
		return "device:" + c.Device
	case c.Role == onceward.RoleSession:
		return "session:" + c.ID
	case c.ID != "":
		return "key:" + c.ID
	default:
		return "server"
	}
}

// Action is a kind of thing that a role may do.
type Action string

// The actions, worded to follow "may not".
const (
	Read       Action = "read"
	Audit      Action = "read across users"
	Submit     Action = "open turns or submit calls"
	Stop       Action = "stop calls"
	Decide     Action = "decide approvals"
	Run        Action = "run calls or hold slots"
	SignIn     Action = "sign users in"
	SignOut    Action = "end sessions or revoke devices"
	Administer Action = "administer the server"
)

// May refuses an action that the caller's role does not have.
func (c Caller) May(action Action) error {
	var allowed []Action
	switch c.Role {
	case onceward.RoleAdmin:
		return nil
	case onceward.RoleBackend:
		allowed = []Action{Read, Audit, Submit, Stop, Decide, Run, SignIn, SignOut}
	case onceward.RoleAgent:
		allowed = []Action{Read, Submit, Stop}
	case onceward.RoleAuditor:
		allowed = []Action{Read, Audit}
	case onceward.RoleSession:
		allowed = []Action{Read, Stop, Decide, SignOut}
	}
	if !slices.Contains(allowed, action) {
		return onceward.Refuse(onceward.CodeForbidden, "the role %s may not %s", c.Role, action)
	}
	return nil
}

// Reaches reports whether the caller may know of user's things.
func (c Caller) Reaches(user string) bool { return c.User == "" || c.User == user }

// Owner returns the id under which an agent key owns turns, or "" for any other caller.
func (c Caller) Owner() string {
	if c.Role == onceward.RoleAgent {
		return c.ID
	}
	return ""
}

// Sees reports whether the caller may know of a turn. It is false for a nil one.
func (c Caller) Sees(turn *events.TurnOpened) bool {
	return turn != nil && c.Reaches(turn.User) && (c.Owner() == "" || c.Owner() == turn.Owner)
}
