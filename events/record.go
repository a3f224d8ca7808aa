// Package events defines what the log holds: the envelope of an event, every
// event type with its stable name and version, and how old versions are read.
//
// Events record decisions. They never hold content (arguments, results, titles,
// device names) or credentials: only a Ref to sealed content, and hashes.
package events

import (
	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
)

// Position is an event's place in the whole log, in commit order. It is above
// zero. On SQL stores positions are 1, 2, 3 and so on; on others they only rise.
type Position int64

// Record is an event as it is stored. Every string in it is UTF-8 without NUL.
type Record struct {
	Position Position
	Stream   Stream
	// Version counts the events of the stream, from 1.
	Version int64
	ID      ulid.ULID
	Type    string
	// Schema is the version of Type in which JSON was written, from 1.
	Schema int
	Time   onceward.Instant
	// Actor is who decided: "key:ID", "session:ID", "signin:ID", "device:ID" or "server".
	Actor string
	// Cause is the command that led to the decision, such as "submit" or "deadline".
	Cause string
	// Trace is a W3C traceparent, or empty.
	Trace string
	JSON  []byte
}

// Event is a Record whose JSON has been read. Data is shared: never change it.
type Event struct {
	Record
	Data Data
}

// Data is the body of an event: a pointer to one of this package's event types.
type Data interface {
	// Type returns the name under which the event is stored. It never changes.
	Type() string
}

// Ref points from an event to content in the payload store. The zero Ref points to nothing.
type Ref struct {
	ID   ulid.ULID `json:"id"`
	Size int       `json:"size"`
	// Digest is the SHA-256 of a salt and the content. The salt is stored, and
	// erased, with the content, so the digest gives nothing away.
	Digest [32]byte `json:"digest"`
}

// IsZero reports whether r points to nothing.
func (r Ref) IsZero() bool { return r.ID.IsZero() }

// Hash stands in for a secret, such as a token.
type Hash [32]byte
