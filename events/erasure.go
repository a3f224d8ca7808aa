package events

import "github.com/onceward/onceward"

// Erasures is the kind of the streams that record the removal of content: one for
// each erased user, and one for the retention period.
const Erasures Kind = "erasure"

// ErasureRequested begins to remove all of User's content or, if User is empty,
// everyone's that was stored before Before.
type ErasureRequested struct {
	User   string           `json:"user,omitzero"`
	Before onceward.Instant `json:"before,omitzero"`
}

// ErasureFinished records that the content is gone from the store's files.
type ErasureFinished struct {
	User string `json:"user,omitzero"`
	// Requested is the time of the request.
	Requested onceward.Instant `json:"requested"`
}

// Type returns the stored name.
func (*ErasureRequested) Type() string { return "erasure.requested" }

// Type returns the stored name.
func (*ErasureFinished) Type() string { return "erasure.finished" }
