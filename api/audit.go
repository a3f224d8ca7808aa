package api

import "time"

// Checkpoint is the server's signed word on all that the log holds.
type Checkpoint struct {
	// Note is a C2SP checkpoint: the log's name, its size, its root hash and a signature.
	Note string `json:"checkpoint"`
	// PublicKey verifies it, and every export.
	PublicKey string `json:"publicKey"`
}

// ExportScope says what an export holds. The zero value is every event, without content.
type ExportScope struct {
	// Call, User and the period each narrow the export, and exclude each other.
	Call string `json:"call,omitzero"`
	User string `json:"user,omitzero"`
	// The period includes Since and excludes Until.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Content adds the arguments, results, titles and device profiles that are still kept.
	Content bool `json:"content,omitzero"`
	// Extends is the size of an earlier checkpoint, which a narrowed export then proves to be extended.
	Extends int64 `json:"extends,omitzero"`
}

// HasPeriod reports whether the scope is narrowed by time.
func (s ExportScope) HasPeriod() bool { return !s.Since.IsZero() || !s.Until.IsZero() }

// IsWhole reports whether the scope is every event.
func (s ExportScope) IsWhole() bool { return s.Call == "" && s.User == "" && !s.HasPeriod() }

// Erasure is the latest erasure of a user's content.
type Erasure struct {
	User        string    `json:"user"`
	RequestedAt time.Time `json:"requestedAt"`
	// FinishedAt is zero until the content is gone from the store's files.
	FinishedAt time.Time `json:"finishedAt,omitzero"`
}
