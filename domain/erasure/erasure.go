// Package erasure holds the rules of removing content: a user's on request, and
// everyone's once the retention period has passed.
package erasure

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Retention is the id of the stream that records the removal of expired content.
const Retention = "retention"

// Of returns the id of the stream that records a user's erasures.
func Of(user string) string { return "user:" + user }

// Erasure is the latest erasure of its stream. The zero Erasure is none.
type Erasure struct {
	events.ErasureRequested
	RequestedAt onceward.Instant
	FinishedAt  onceward.Instant `json:",omitzero"`
}

// Evolve returns the erasure after one more of its events.
func (Erasure) Evolve(e events.Event) Erasure {
	switch data := e.Data.(type) {
	case *events.ErasureRequested:
		return Erasure{ErasureRequested: *data, RequestedAt: e.Time}
	case *events.ErasureFinished:
		return Erasure{ErasureRequested: events.ErasureRequested{User: data.User}, RequestedAt: data.Requested, FinishedAt: e.Time}
	default:
		return Erasure{}
	}
}

// IsPending reports whether content has yet to be removed.
func (e Erasure) IsPending() bool { return e.RequestedAt != 0 && e.FinishedAt == 0 }

// Covers reports whether a call that was submitted then must keep no content.
func (e Erasure) Covers(submitted onceward.Instant) bool {
	return e.IsPending() || submitted <= e.FinishedAt
}

// Request begins to erase a user's content. It always does so anew: an erasure
// that is under way may have passed over what was stored since it began.
func (Erasure) Request(user string) ([]events.Data, error) {
	return []events.Data{&events.ErasureRequested{User: user}}, nil
}

// Expire begins to remove what is older than period, unless any node has done so within pause.
func (e Erasure) Expire(period, pause onceward.Millis, now onceward.Instant) ([]events.Data, error) {
	if e.IsPending() || now < e.RequestedAt.Add(pause) {
		return nil, nil
	}
	return []events.Data{&events.ErasureRequested{Before: now.Add(-period)}}, nil
}

// Finish records that done has been carried out, unless a later request has taken its place.
func (e Erasure) Finish(done Erasure) ([]events.Data, error) {
	if e != done {
		return nil, nil
	}
	return []events.Data{&events.ErasureFinished{User: e.User, Requested: e.RequestedAt}}, nil
}
