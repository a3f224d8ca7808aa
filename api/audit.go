package api

import (
	"cmp"
	"strings"
	"time"
)

// Checkpoint is the server's signed word on all that the log holds.
type Checkpoint struct {
	// Note is a C2SP checkpoint: the log's name, its size, its root hash and a signature.
	Note string `json:"checkpoint"`
	// PublicKey verifies it, and every export.
	PublicKey string `json:"publicKey"`
}

// ExportScope says what an export holds. The zero value is every event, without content.
type ExportScope struct {
	// Call stands alone. User, Chat and the period can be combined.
	Call string `json:"call,omitzero"`
	User string `json:"user,omitzero"`
	Chat string `json:"chat,omitzero"`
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

// InPeriod reports whether a time is within the period.
func (s ExportScope) InPeriod(t time.Time) bool {
	return !t.Before(s.Since) && (s.Until.IsZero() || t.Before(s.Until))
}

// String describes the scope to a person.
func (s ExportScope) String() string {
	var parts []string
	for _, part := range [][2]string{
		{"call", s.Call}, {"user", s.User}, {"chat", s.Chat}, {"from", Moment{Time: s.Since}.String()}, {"until", Moment{Time: s.Until}.String()},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "the whole log")
}

// IsWhole reports whether the scope is every event.
func (s ExportScope) IsWhole() bool {
	return s.Call == "" && s.User == "" && s.Chat == "" && !s.HasPeriod()
}

// Erasure is the latest erasure of a user's content.
type Erasure struct {
	User        string    `json:"user"`
	RequestedAt time.Time `json:"requestedAt"`
	// FinishedAt is zero until the content is gone from the store's files.
	FinishedAt time.Time `json:"finishedAt,omitzero"`
}
