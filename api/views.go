package api

import (
	"net/url"
	"strings"
	"time"

	"github.com/onceward/onceward"
)

// CallFilter selects calls. Its zero fields select all.
type CallFilter struct {
	// ID selects one call.
	ID   string
	User string
	// Device is an id or, in any letter case, a name.
	Device  string
	Chat    string
	Turn    string
	Tool    string
	Slot    string
	State   onceward.State
	Outcome onceward.Outcome
	Reason  onceward.Reason
	// Result is as in CallSummary.
	Result      onceward.Outcome
	Unconfirmed bool
	// The time of submit is Since or later, and before Until.
	Since, Until time.Time
}

// Query returns the filter as the parameters of a request.
func (f CallFilter) Query() url.Values {
	query := url.Values{}
	for name, value := range map[string]string{
		"id": f.ID, "user": f.User, "device": f.Device, "chat": f.Chat, "turn": f.Turn, "tool": f.Tool, "slot": f.Slot,
		"state": string(f.State), "outcome": string(f.Outcome), "reason": string(f.Reason), "result": string(f.Result),
		"since": Moment{Time: f.Since}.String(), "until": Moment{Time: f.Until}.String(),
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if f.Unconfirmed {
		query.Set("unconfirmed", "true")
	}
	return query
}

// ParseCallFilter undoes Query.
func ParseCallFilter(q url.Values) (f CallFilter, err error) {
	f = CallFilter{
		ID: q.Get("id"), User: q.Get("user"), Device: q.Get("device"), Chat: q.Get("chat"), Turn: q.Get("turn"), Tool: q.Get("tool"), Slot: q.Get("slot"),
		State: onceward.State(q.Get("state")), Outcome: onceward.Outcome(q.Get("outcome")), Reason: onceward.Reason(q.Get("reason")),
		Result: onceward.Outcome(q.Get("result")), Unconfirmed: q.Get("unconfirmed") == "true",
	}
	if !f.Unconfirmed && q.Get("unconfirmed") != "" {
		return f, onceward.Refuse(onceward.CodeInvalid, "unconfirmed must be true, or be left out")
	}
	for name, at := range map[string]*time.Time{"since": &f.Since, "until": &f.Until} {
		// The plus of an offset that was not escaped arrives as a space.
		if text := q.Get(name); text != "" && at.UnmarshalText([]byte(strings.ToUpper(strings.ReplaceAll(text, " ", "+")))) != nil {
			return f, onceward.Refuse(onceward.CodeInvalid, "%s must be a time in RFC 3339, such as 2026-03-01T09:00:00Z", name)
		}
	}
	return f, nil
}

// CallSummary is a call as lists show it: without its whole arguments or its result.
type CallSummary struct {
	ID     string `json:"id"`
	Turn   string `json:"turn"`
	Key    string `json:"key"`
	ChatID string `json:"chatId"`
	Tool   string `json:"tool"`
	// Subject is the start of the call's command, or its path. It is empty once the content is erased.
	Subject     string             `json:"subject,omitzero"`
	User        string             `json:"user"`
	DeviceID    string             `json:"deviceId,omitzero"`
	DeviceName  string             `json:"deviceName,omitzero"`
	Slot        string             `json:"slot,omitzero"`
	State       onceward.State     `json:"state"`
	SubmittedAt time.Time          `json:"submittedAt"`
	Settlement  *SettlementSummary `json:"settlement"`
	Resolution  *ResolutionSummary `json:"resolution"`
	// Result is the outcome as it is known now: that of the settlement, unless a resolution has shown another.
	Result onceward.Outcome `json:"result,omitzero"`
	// Unconfirmed is set if the call is settled, and something of it may still be running.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}

// SettlementSummary is a Settlement without its content.
type SettlementSummary struct {
	Outcome onceward.Outcome `json:"outcome"`
	Reason  onceward.Reason  `json:"reason,omitzero"`
	At      time.Time        `json:"at"`
}

// ResolutionSummary is a Resolution without its content.
type ResolutionSummary struct {
	Finding onceward.Finding `json:"finding"`
}

// ProjectionRow is one row of a projection's table, by the names of its columns. Bytes are in base64.
type ProjectionRow map[string]JSON

// Projection is how a view of the log stands.
type Projection struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Tables names those that can be read. A view that is kept in memory has none.
	Tables []string `json:"tables"`
	// Generation rises with each rebuild. It is 0 until the first build has finished.
	Generation int64 `json:"generation"`
	// Position is the checkpoint, Head the end of the log, and Lag the distance between them.
	Position int64 `json:"position"`
	Head     int64 `json:"head"`
	Lag      int64 `json:"lag"`
	// Rebuild is null unless one is under way.
	Rebuild *Rebuild `json:"rebuild"`
	// Failure is why this node could not advance the projection when it last tried.
	Failure string `json:"failure,omitzero"`
}

// Rebuild is a generation that is being built beside the live one.
type Rebuild struct {
	Generation int64 `json:"generation"`
	Position   int64 `json:"position"`
}

// RebuildProjections starts to rebuild the named projections, or all if it names none.
type RebuildProjections struct {
	Names []string `json:"names,omitzero"`
}

// ProjectionCheck compares a projection with a replay of the log up to Position.
type ProjectionCheck struct {
	Name     string `json:"name"`
	Position int64  `json:"position"`
	// Differences counts the rows that differ, and Examples names the first few.
	Differences int      `json:"differences"`
	Examples    []string `json:"examples"`
}

// CheckProgress is one line of a check's answer. Only the last has Results.
type CheckProgress struct {
	Position int64             `json:"position"`
	Head     int64             `json:"head"`
	Results  []ProjectionCheck `json:"results,omitzero"`
}
