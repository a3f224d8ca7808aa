package api

import (
	"time"

	"github.com/onceward/onceward"
)

// OpenSession signs a user in.
type OpenSession struct {
	User string `json:"user"`
	// Token reuses the backend's own session token. The same token is the same session.
	Token string `json:"token,omitzero"`
	// TTL is how long the session lasts. Nil means until it is ended.
	TTL *onceward.Millis `json:"ttlMs,omitzero"`
	// Executor says whether the session's desktop may run calls. Nil means true.
	Executor *bool `json:"executor,omitzero"`
}

// Session is one sign-in of a user. Onceward keeps only a hash of Token.
type Session struct {
	ID        string    `json:"id"`
	User      string    `json:"user"`
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// CreatePairing asks for a code that a desktop can trade for a session of User.
type CreatePairing struct {
	User string `json:"user"`
}

// Pairing is a short code that works once.
type Pairing struct {
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// CreateKey asks for a key. An agent key needs User, and no other role takes one.
type CreateKey struct {
	Role onceward.Role `json:"role"`
	User string        `json:"user,omitzero"`
	// Name is what people will see as who asks. It has at most 128 characters.
	Name string `json:"name,omitzero"`
}

// Key is a credential for the backend API. Secret is shown once, when the key is made.
type Key struct {
	ID        string        `json:"id"`
	Role      onceward.Role `json:"role"`
	User      string        `json:"user,omitzero"`
	Name      string        `json:"name,omitzero"`
	Secret    string        `json:"key,omitzero"`
	CreatedAt time.Time     `json:"createdAt"`
}

// Presence says how lately a device was heard from. It is a hint.
type Presence string

// Calls to a device that is Away are still offered; calls to one that is Offline are not.
const (
	Present Presence = "present"
	Away    Presence = "away"
	Offline Presence = "offline"
)

// Device is one registered desktop.
type Device struct {
	ID           string                `json:"id"`
	User         string                `json:"user"`
	SessionID    string                `json:"sessionId"`
	Name         string                `json:"name"`
	AppVersion   string                `json:"appVersion"`
	Platform     string                `json:"platform"`
	Capabilities onceward.Capabilities `json:"capabilities"`
	Tools        []Tool                `json:"tools"`
	Approvals    onceward.Approvals    `json:"approvals"`
	Presence     Presence              `json:"presence"`
	LastSeenAt   time.Time             `json:"lastSeenAt,omitzero"`
	// SignedIn is false once the device's session has ended. No turn binds to it then.
	SignedIn bool `json:"signedIn"`
}
