package events

import "github.com/onceward/onceward"

// The last event of a device, key, session, pairing, sign-in or grant says all that a
// decision needs, so loading one costs the same at any age.

// DeviceRegistered announces a device, or replaces all that was known of it.
type DeviceRegistered struct {
	User    string `json:"user"`
	Session string `json:"session"`
	// Profile holds the name, version, platform and tool descriptions.
	Profile      Ref                   `json:"profile"`
	Capabilities onceward.Capabilities `json:"capabilities"`
	// Tools is nil if the device sent no tool list.
	Tools     []Tool             `json:"tools,omitzero"`
	Approvals onceward.Approvals `json:"approvals"`
	// Ordered is set if the server keeps the order of a chat's calls for the device.
	Ordered bool `json:"ordered,omitzero"`
}

// Tool is an entry of a device's tool list.
type Tool struct {
	Name     string `json:"name"`
	Approval bool   `json:"approval,omitzero"`
	// PerCall is set if the device can ask about just those calls that need approval.
	PerCall  bool `json:"perCall,omitzero"`
	ReadOnly bool `json:"readOnly,omitzero"`
	// Sandbox is set if the answer allow_sandboxed can cover the tool's calls.
	Sandbox bool `json:"sandbox,omitzero"`
}

// DeviceRevoked bars a device id for good.
type DeviceRevoked struct {
	User string `json:"user"`
}

// KeyCreated adds a credential for the backend API.
type KeyCreated struct {
	// Secret is zero if only the access tokens of an OAuth client prove the key.
	Secret Hash          `json:"secret"`
	Role   onceward.Role `json:"role"`
	User   string        `json:"user,omitzero"`
	// Name is what people call the key.
	Name Ref `json:"name,omitzero"`
	// Session is that of the computer from which a person connected the agent, if they did. Revoking that computer revokes the key.
	Session string `json:"session,omitzero"`
}

// AuthorizationRefreshed replaces the refresh token of the OAuth client that acts as the agent key of the same id.
type AuthorizationRefreshed struct {
	User string `json:"user"`
	// Generation is that of the one refresh token that now works. The first, which has no event, is 0.
	Generation int `json:"generation"`
}

// KeyRevoked bars a key for good.
type KeyRevoked struct{}

// SessionOpened signs a user in, or changes the terms of a session.
type SessionOpened struct {
	Token    Hash   `json:"token"`
	User     string `json:"user"`
	Executor bool   `json:"executor"`
	// TTL is zero for a session that lasts until it is ended.
	TTL onceward.Millis `json:"ttlMs,omitzero"`
}

// SessionEnded signs a user out.
type SessionEnded struct {
	Expired bool `json:"expired,omitzero"`
}

// SessionRevoked bars a session's token for good, because a device that it registered was revoked.
type SessionRevoked struct {
	Device string `json:"device"`
}

// PairingCreated adds a code that can be traded for a session within TTL.
type PairingCreated struct {
	User string          `json:"user"`
	TTL  onceward.Millis `json:"ttlMs"`
}

// PairingRedeemed uses a pairing code up.
type PairingRedeemed struct {
	User string `json:"user"`
}

// PairingExpired ends a pairing code that nobody used.
type PairingExpired struct{}

// SignInOpened signs a browser in for TTL, or makes a link that does so once.
type SignInOpened struct {
	Secret Hash `json:"secret"`
	// Key or Session is the credential that it came from, and that it cannot outlast.
	Key     string `json:"key,omitzero"`
	Session string `json:"session,omitzero"`
	// User is who the browser acts as. Without one, it acts as Key.
	User string          `json:"user,omitzero"`
	Link bool            `json:"link,omitzero"`
	TTL  onceward.Millis `json:"ttlMs"`
}

// SignInEnded signs a browser out, or uses a link up.
type SignInEnded struct {
	Expired bool `json:"expired,omitzero"`
}

// GrantWithdrawn ends the grant that a CallDecided made.
type GrantWithdrawn struct {
	User string `json:"user,omitzero"`
}
