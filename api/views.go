package api

import (
	"time"

	"github.com/onceward/onceward"
)

// CallFilter selects calls. Its zero fields select all.
type CallFilter struct {
	User    string
	Device  string
	Chat    string
	Turn    string
	Tool    string
	State   onceward.State
	Outcome onceward.Outcome
	// Since is the earliest time of submit.
	Since time.Time
}

// CallSummary is a call as lists show it: without its arguments or result.
type CallSummary struct {
	ID          string             `json:"id"`
	Turn        string             `json:"turn"`
	Key         string             `json:"key"`
	Tool        string             `json:"tool"`
	User        string             `json:"user"`
	ChatID      string             `json:"chatId"`
	DeviceID    string             `json:"deviceId,omitzero"`
	Slot        string             `json:"slot,omitzero"`
	State       onceward.State     `json:"state"`
	SubmittedAt time.Time          `json:"submittedAt"`
	Settlement  *SettlementSummary `json:"settlement"`
	Resolution  *ResolutionSummary `json:"resolution"`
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

// Projection is how a view of the log stands.
type Projection struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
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
