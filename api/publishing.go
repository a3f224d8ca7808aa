package api

import (
	"strings"
	"time"

	"github.com/onceward/onceward/events"
)

// LogEvent is an event as the stream of events, a webhook and AMQP all carry it.
// It holds no content: no arguments, results, titles or device names.
type LogEvent struct {
	ID string `json:"id"`
	// Position rises in commit order, and may skip numbers.
	Position int64  `json:"position"`
	Stream   string `json:"stream"`
	Type     string `json:"type"`
	// Schema is the version of Type in which Data was written.
	Schema      int       `json:"schema"`
	Time        time.Time `json:"time"`
	Actor       string    `json:"actor"`
	Cause       string    `json:"cause"`
	Traceparent string    `json:"traceparent,omitzero"`
	Data        JSON      `json:"data"`
	// User is whose the event is. It is empty if it is nobody's, as a slot's is.
	User string `json:"user,omitzero"`
	// ApprovalURL is set on a request for approval. It is the page on which to answer.
	ApprovalURL string `json:"approvalUrl,omitzero"`
}

// PresenceHint tells a follower of one user's events how a device of that user stands now. It is not in the log.
type PresenceHint struct {
	DeviceID string   `json:"deviceId"`
	Presence Presence `json:"presence"`
	SignedIn bool     `json:"signedIn"`
}

// LogEventOf returns a stored event in the form in which it is published, but for User and ApprovalURL.
func LogEventOf(r events.Record) LogEvent {
	return LogEvent{
		ID: r.ID.String(), Position: int64(r.Position), Stream: string(r.Stream), Type: r.Type, Schema: r.Schema,
		Time: r.Time.Time(), Actor: r.Actor, Cause: r.Cause, Traceparent: r.Trace, Data: r.JSON,
	}
}

// EventFilter selects events. Its zero fields select all.
type EventFilter struct {
	Stream string
	// Type is a type, such as call.settled, or the part of one before its dot.
	Type string
	// After is the position to start after.
	After int64
}

// Matches reports whether the filter selects an event.
func (f EventFilter) Matches(e LogEvent) bool {
	return e.Position > f.After && (f.Stream == "" || f.Stream == e.Stream) && (f.Type == "" || f.Type == e.Type || strings.HasPrefix(e.Type, f.Type+"."))
}

// Publisher is how far the log has been sent to one receiver.
type Publisher struct {
	Name string `json:"name"`
	// Position is that of the last event that was delivered, poisoned or filtered out.
	Position int64 `json:"position"`
	// Failure is why sending has stalled. It is empty while all is well.
	Failure string `json:"failure,omitzero"`
	// Poisoned lists the events that the receiver refused, oldest first.
	Poisoned []PoisonedEvent `json:"poisoned"`
}

// PoisonedEvent is an entry of a poison queue. The event itself stays in the log.
type PoisonedEvent struct {
	ID       string    `json:"id"`
	Position int64     `json:"position"`
	Type     string    `json:"type"`
	Reason   string    `json:"reason"`
	At       time.Time `json:"at"`
}
