package cli

import (
	"context"
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// callListFlags select calls. A filter takes no variable: one that was set for another command would hide calls.
type callListFlags struct {
	ID          string `name:"id" env:"-" help:"Only this call."`
	User        string `env:"-" help:"Only this user's."`
	Device      string `env:"-" help:"Only those of turns bound to the device with this id or name."`
	Chat        string `env:"-" help:"Only this chat's."`
	Turn        string `env:"-" help:"Only this turn's."`
	Tool        string `env:"-" help:"Only those of this tool."`
	Slot        string `env:"-" help:"Only those that named this slot."`
	State       string `env:"-" help:"Only those that are awaiting_approval, queued, offered, handed_over, running or settled."`
	Outcome     string `env:"-" help:"Only those settled as succeeded, failed, not_started or outcome_unknown."`
	Reason      string `env:"-" help:"Only those settled for this reason, such as declined or offline."`
	Result      string `env:"-" help:"As --outcome, but a call that was resolved later counts as what it came to."`
	Unconfirmed bool   `env:"-" help:"Only those that are settled and may still be running."`
	Since       moment `env:"-" placeholder:"TIME" help:"Only those submitted since a time (2026-03-01, yesterday) or within a duration (90m, 7d)."`
	Until       moment `env:"-" placeholder:"TIME" help:"Only those submitted before a time."`
	Limit       uint   `env:"-" placeholder:"N" help:"Stop after the first N (default: list all)."`
	// The name --state is taken, but the variable is that of the other commands.
	StateDir string `env:"ONCEWARD_STATE" group:"Server" placeholder:"DIR" help:"The state folder of 'onceward desktop', which holds its pairing."`
	clientFlags
}

func (f callListFlags) filter() api.CallFilter {
	word := func(typed string) string {
		return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(typed))
	}
	return api.CallFilter{
		ID: f.ID, User: f.User, Device: f.Device, Chat: f.Chat, Turn: f.Turn, Tool: f.Tool, Slot: f.Slot,
		State: onceward.State(word(f.State)), Outcome: onceward.Outcome(word(f.Outcome)), Reason: onceward.Reason(word(f.Reason)),
		Result: onceward.Outcome(word(f.Result)), Unconfirmed: f.Unconfirmed, Since: f.Since.Time, Until: f.Until.Time,
	}
}

type callsCmd struct {
	callListFlags
	CSV bool `name:"csv" help:"Print CSV that is safe to open in a spreadsheet."`
}

func (c *callsCmd) Run(ctx context.Context, stdio Stdio) error {
	if c.CSV && c.JSON {
		return usageError("give --csv or --json, not both")
	}
	backend, err := c.connectOr(c.StateDir)
	if err != nil {
		return err
	}
	defer backend.Close()
	calls := atMost(c.Limit, backend.Calls(ctx, c.filter()))
	if c.CSV {
		return writeCallsCSV(stdio.Out, calls)
	}
	return table[api.CallSummary]{
		header: []string{"CALL", "SUBMITTED", "USER", "TOOL", "STATE", "OUTCOME", "REASON", "TOOK", "LATER", "COMMAND OR PATH"},
		row: func(call api.CallSummary) []string {
			outcome, reason, took, finding := "", "", "", ""
			if s := call.Settlement; s != nil {
				outcome, reason, took = string(s.Outcome), string(s.Reason), s.At.Sub(call.SubmittedAt).String()
			}
			if call.Resolution != nil {
				finding = string(call.Result)
			}
			return []string{call.ID, showTime(call.SubmittedAt), call.User, call.Tool, string(call.State), outcome, reason, took, finding, call.Subject}
		},
		empty: "No call matches.",
	}.print(stdio, c.outputFlags, calls)
}

// atMost cuts a list short, unless limit is 0.
func atMost[T any](limit uint, items iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var count uint
		for item, err := range items {
			if count++; !yield(item, err) || count == limit {
				return
			}
		}
	}
}

func writeCallsCSV(w io.Writer, calls iter.Seq2[api.CallSummary, error]) error {
	const milliseconds = "2006-01-02T15:04:05.000Z07:00"
	out := csv.NewWriter(w)
	if err := out.Write([]string{"call", "turn", "key", "user", "device", "tool", "slot", "state", "submitted_at", "outcome", "reason", "settled_at", "took_ms", "finding", "result", "chat", "device_name", "subject"}); err != nil {
		return err
	}
	for call, err := range calls {
		if err != nil {
			return err
		}
		cells := []string{call.ID, call.Turn, call.Key, call.User, call.DeviceID, call.Tool, call.Slot, string(call.State), call.SubmittedAt.Format(milliseconds)}
		for i, cell := range cells {
			cells[i] = asText(cell)
		}
		settlement, finding := make([]string, 4), ""
		if s := call.Settlement; s != nil {
			settlement = []string{string(s.Outcome), string(s.Reason), s.At.Format(milliseconds), strconv.FormatInt(s.At.Sub(call.SubmittedAt).Milliseconds(), 10)}
		}
		if call.Resolution != nil {
			finding = string(call.Resolution.Finding)
		}
		if err := out.Write(append(append(cells, settlement...), finding, string(call.Result), asText(call.ChatID), asText(call.DeviceName), asText(call.Subject))); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// asText puts an apostrophe before whatever a spreadsheet could take for a formula:
// at the start of the cell, and after a semicolon, where some locales split it.
func asText(cell string) string {
	parts := strings.Split(api.Visible(cell), ";")
	for i, part := range parts {
		bare := strings.TrimLeftFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
		if strings.IndexAny(bare, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
