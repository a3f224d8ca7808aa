// Package calls is the projection of every call that was ever submitted, for
// lists and for finding a call's events. It holds no arguments or results.
//
// Calls are numbered in submit order. Instead of an index for each combination
// of filters, it keeps a bitmap of numbers for each filter's value, block by
// block. A page intersects a few small bitmaps, however rare its calls are, and
// a batch writes only to the newest block.
package calls

import (
	"database/sql"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/projections"
)

// Name is the projection's name.
const Name = "calls"

// Projection returns the definition of the view.
func Projection() projections.Projection {
	return projections.Projection{Name: Name, Version: 3, Tables: []projections.Table{callsTable(), turnsTable(), devicesTable(), termsTable()}, Apply: apply}
}

// party is whose a turn is.
type party struct{ user, device, owner, chat string }

func turnsTable() projections.Table {
	return projections.Table{Name: "turns", Columns: projections.Texts("id", "user_id", "device", "owner", "chat")}
}

// devicesTable has every device that ever registered, so that one can be found by name after it is revoked.
func devicesTable() projections.Table {
	return projections.Table{Name: "devices", Columns: projections.Texts("id", "user_id")}
}

// row is one call.
type row struct {
	number int64
	id     string
	party
	tool, slot                              string
	state, outcome, reason, finding, result string
	submitted, settled                      int64
	// latest is the latest time of submit so far. Unlike submitted, it never falls as number rises.
	latest int64
	// first is the stream version of the call's first event.
	first int64
	// running holds the reasons why something of a settled call may still run.
	running int64
}

// The bits of row.running.
const (
	unreported = 1 << iota
	leftovers
)

func callsTable() projections.Table {
	return projections.Table{Name: "calls", Unique: "id", Columns: append(
		projections.Integers("number", "submitted", "settled", "latest", "first_version", "running"),
		projections.Texts("id", "user_id", "device", "owner", "chat", "tool", "slot", "state", "outcome", "reason", "finding", "result")...)}
}

func (r *row) appendTo(values []any) []any {
	return append(values, r.number, r.submitted, r.settled, r.latest, r.first, r.running,
		r.id, r.user, r.device, r.owner, r.chat, r.tool, r.slot, r.state, r.outcome, r.reason, r.finding, r.result)
}

func scanRow(rows *sql.Rows) (*row, error) {
	var r row
	return &r, rows.Scan(&r.number, &r.submitted, &r.settled, &r.latest, &r.first, &r.running,
		&r.id, &r.user, &r.device, &r.owner, &r.chat, &r.tool, &r.slot, &r.state, &r.outcome, &r.reason, &r.finding, &r.result)
}

func (r *row) summary() api.CallSummary {
	turn, key := onceward.SplitCallID(r.id)
	call := api.CallSummary{
		ID: r.id, Turn: turn, Key: key, ChatID: r.chat, Tool: r.tool, User: r.user, DeviceID: r.device, Slot: r.slot,
		State: onceward.State(r.state), SubmittedAt: onceward.Instant(r.submitted).Time(), Result: onceward.Outcome(r.result), Unconfirmed: r.running != 0,
	}
	if r.outcome != "" {
		call.Settlement = &api.SettlementSummary{Outcome: onceward.Outcome(r.outcome), Reason: onceward.Reason(r.reason), At: onceward.Instant(r.settled).Time()}
	}
	if r.finding != "" {
		call.Resolution = &api.ResolutionSummary{Finding: onceward.Finding(r.finding)}
	}
	return call
}
