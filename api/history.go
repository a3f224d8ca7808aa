package api

import (
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward"
)

// Moment is a point in the log: a position or a time, each inclusive. The zero Moment is now.
type Moment struct {
	Position int64
	Time     time.Time
}

// ParseMoment reads a position, or a time in RFC 3339. Empty text is now.
func ParseMoment(text string) (Moment, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Moment{}, nil
	}
	if position, err := strconv.ParseInt(text, 10, 64); err == nil && position > 0 {
		return Moment{Position: position}, nil
	}
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil && !at.IsZero() {
		return Moment{Time: at}, nil
	}
	return Moment{}, onceward.Refuse(onceward.CodeInvalid, "at must be a position from 1, or a time with its zone such as 2027-01-31T09:30:00Z")
}

// String returns the moment as ParseMoment reads it.
func (m Moment) String() string {
	switch {
	case m.Position != 0:
		return strconv.FormatInt(m.Position, 10)
	case !m.Time.IsZero():
		return m.Time.UTC().Format(time.RFC3339Nano)
	default:
		return ""
	}
}

// HistoryEvent is an event of the log, with what it means.
type HistoryEvent struct {
	ID       string    `json:"id"`
	Type     string    `json:"type"`
	Position int64     `json:"position"`
	Time     time.Time `json:"time"`
	Actor    string    `json:"actor"`
	// ActorName is what people call the actor, if it has a name that is kept.
	ActorName string `json:"actorName,omitzero"`
	Cause     string `json:"cause"`
	Trace     string `json:"trace,omitzero"`
	// Summary is one sentence. It can hold ids that users chose.
	Summary string `json:"summary"`
	Data    JSON   `json:"data"`
}

// CallHistory is a call's story, as far as some moment.
type CallHistory struct {
	// Call is as it stood then.
	Call Call `json:"call"`
	// Events are the call's own, and those of its turn and its slot that moved it, in log order.
	Events []HistoryEvent `json:"events"`
	Actors Actors         `json:"actors"`
	// Consent is as in ConversationCall.
	Consent string `json:"consent,omitzero"`
	// Phases follow each other without gaps, from the submit on.
	Phases []Phase `json:"phases"`
	// WaitedBehind lists the first of those who held the slot while the call was in line.
	WaitedBehind []Holder `json:"waitedBehind"`
	// Why says why the call settled as it did, and Learnt what a later report showed.
	Why    string `json:"why,omitzero"`
	Learnt string `json:"learnt,omitzero"`
	// Confined says whether the call ran in a sandbox. It is absent until its runner has reported that it ran.
	Confined *bool `json:"confined,omitzero"`
}

// Actors says who did what to a call: "key:ID", "session:ID", "signin:ID", "device:ID", "grant:ID" or "server".
type Actors struct {
	Submitted string `json:"submitted"`
	Decided   string `json:"decided,omitzero"`
	Claimed   string `json:"claimed,omitzero"`
	Stopped   string `json:"stopped,omitzero"`
	Reported  string `json:"reported,omitzero"`
}

// Phase is a stretch of a call's life.
type Phase struct {
	Kind     PhaseKind       `json:"kind"`
	From     time.Time       `json:"from"`
	Duration onceward.Millis `json:"durationMs"`
	// Ongoing is set if the phase had not ended at the history's moment.
	Ongoing bool `json:"ongoing,omitzero"`
}

// PhaseKind says what a call waited for during a Phase.
type PhaseKind string

// The kinds of phases, in the order in which a call can pass through them.
const (
	PhaseApproval    PhaseKind = "approval"    // a person's answer to it
	PhaseBehindTurn  PhaseKind = "behind_turn" // a person's answer to an earlier call of its turn
	PhaseOrder       PhaseKind = "order"       // an earlier call of its chat
	PhaseSlot        PhaseKind = "slot"
	PhasePickup      PhaseKind = "pickup"
	PhaseHandOver    PhaseKind = "hand_over" // the backend's claim
	PhaseRun         PhaseKind = "run"
	PhaseUnconfirmed PhaseKind = "unconfirmed" // a report, after an unknown outcome
)

// Holder held a slot. Both ids are empty if the reader may not know of it.
type Holder struct {
	Call        string `json:"call,omitzero"`
	ExecutionID string `json:"executionId,omitzero"`
	// Until is zero if it still held the slot when the wait, or the history, ended.
	Until time.Time `json:"until,omitzero"`
}

// StreamHistory is one page of the events of a turn, a device or a slot. The
// first page also has that thing as it stood at the history's moment.
type StreamHistory struct {
	Turn       *Turn          `json:"turn,omitzero"`
	Device     *DeviceTerms   `json:"device,omitzero"`
	Slot       *Slot          `json:"slot,omitzero"`
	Events     []HistoryEvent `json:"events"`
	NextCursor string         `json:"nextCursor,omitzero"`
}

// DeviceTerms is what the log itself knows of a device.
type DeviceTerms struct {
	ID        string   `json:"id"`
	User      string   `json:"user"`
	SessionID string   `json:"sessionId,omitzero"`
	Tools     []string `json:"tools,omitzero"`
	Revoked   bool     `json:"revoked"`
}
