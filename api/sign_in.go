package api

import "time"

// CreateSignIn asks for a link that signs a browser in.
type CreateSignIn struct {
	// User makes it a link to that user's own page. A session's link always is one.
	// Without it, a key's link leads to the console, as that key.
	User string `json:"user,omitzero"`
}

// SignInLink signs one browser in, if it is opened before ExpiresAt.
type SignInLink struct {
	URL       string    `json:"url"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// SignIn is a browser that is signed in, or a link that has not been opened yet.
type SignIn struct {
	ID string `json:"id"`
	// User is empty in a sign-in to the console as a key.
	User string `json:"user,omitzero"`
	// KeyID or SessionID is what it came from, and ends with.
	KeyID     string    `json:"keyId,omitzero"`
	SessionID string    `json:"sessionId,omitzero"`
	Link      bool      `json:"link,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}
