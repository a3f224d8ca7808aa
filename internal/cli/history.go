package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/timetext"
)

type historyCmd struct {
	ID     string `arg:"" optional:"" name:"id" help:"A call (TURN.KEY) or a turn."`
	Device string `env:"-" placeholder:"ID" help:"Show a device's history instead."`
	Slot   string `env:"-" placeholder:"NAME" help:"Show a slot's history instead."`
	At     string `placeholder:"MOMENT" help:"Stop at this position in the log, or at this time."`
	personalFlags
}

func (c *historyCmd) Run(ctx context.Context, stdio Stdio) error {
	subject := cmp.Or(c.ID, c.Device, c.Slot)
	if subject == "" || subject != c.ID+c.Device+c.Slot {
		return usageError("name one call or turn, or give one of --device and --slot")
	}
	at, err := c.moment()
	if err != nil {
		return usageError("--at takes a position or a time: %w", err)
	}
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	read := backend.TurnHistory
	switch {
	case strings.Contains(c.ID, "."):
		return c.printCall(ctx, stdio, backend, at)
	case c.Device != "":
		read = backend.DeviceHistory
	case c.Slot != "":
		read = backend.SlotHistory
	}
	return c.printStream(stdio, func(cursor string) (api.StreamHistory, error) { return read(ctx, subject, at, cursor) })
}

// moment never reads a number as a time: 0 would be a duration, and so mean now.
func (c *historyCmd) moment() (api.Moment, error) {
	at, err := api.ParseMoment(c.At)
	if _, notNumber := strconv.Atoi(strings.TrimSpace(c.At)); err != nil && notNumber != nil {
		at.Time, err = timetext.Parse(c.At, time.Now())
	}
	return at, err
}

func (c *historyCmd) printCall(ctx context.Context, stdio Stdio, backend *client.Backend, at api.Moment) error {
	story, err := backend.CallHistory(ctx, c.ID, at)
	if err != nil {
		return err
	}
	if err := c.print(stdio, story, storyLines(story)...); err != nil || c.JSON {
		return err
	}
	return eventTable().print(stdio, c.outputFlags, each(story.Events))
}

func (c *historyCmd) printStream(stdio Stdio, read func(cursor string) (api.StreamHistory, error)) error {
	page, err := read("")
	if err == nil && !c.JSON {
		err = c.print(stdio, nil, stateLine(page), "")
	}
	if err != nil {
		return err
	}
	return eventTable().print(stdio, c.outputFlags, func(yield func(api.HistoryEvent, error) bool) {
		for ; err == nil; page, err = read(page.NextCursor) {
			for _, e := range page.Events {
				if !yield(e, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
		}
		yield(api.HistoryEvent{}, err)
	})
}

func eventTable() table[api.HistoryEvent] {
	return table[api.HistoryEvent]{
		header: []string{"POSITION", "TIME", "ACTOR", "WHAT HAPPENED"},
		row: func(e api.HistoryEvent) []string {
			return []string{strconv.FormatInt(e.Position, 10), e.Time.Local().Format("2006-01-02T15:04:05.000Z07:00"), cmp.Or(e.ActorName, e.Actor), e.Summary}
		},
		empty: "No events.",
	}
}

func storyLines(story api.CallHistory) []string {
	call, state := story.Call, string(story.Call.State)
	if call.Settlement != nil {
		state = string(call.Settlement.Outcome)
	}
	var phases, behind []string
	for _, phase := range story.Phases {
		text := fmt.Sprintf("%s %s", phase.Kind, phase.Duration.Duration())
		if phase.Ongoing {
			text += " so far"
		}
		phases = append(phases, text)
	}
	for _, holder := range story.WaitedBehind {
		behind = append(behind, cmp.Or(holder.Call, holder.ExecutionID, "another turn's run"))
	}
	named := func(actor string) string {
		if i := slices.IndexFunc(story.Events, func(e api.HistoryEvent) bool { return e.Actor == actor && e.ActorName != "" }); i >= 0 {
			return fmt.Sprintf("%s (%s)", story.Events[i].ActorName, actor)
		}
		return actor
	}
	lines := []string{fmt.Sprintf("Call %s (%s, for %s): %s", call.ID, call.Tool, call.User, state)}
	for _, fact := range [][2]string{
		{"Submitted by", named(story.Actors.Submitted)}, {"Decided by", named(story.Actors.Decided)},
		{"Consent", story.Consent}, {"Claimed by", named(story.Actors.Claimed)},
		{"Stopped by", named(story.Actors.Stopped)}, {"Waited behind", strings.Join(behind, ", ")}, {"Time", strings.Join(phases, ", ")},
		{"Why", story.Why}, {"Learnt later", story.Learnt},
	} {
		if fact[1] != "" {
			lines = append(lines, fmt.Sprintf("  %-14s %s", fact[0], fact[1]))
		}
	}
	return append(lines, "")
}

// stateLine says how the subject of a first page stood.
func stateLine(page api.StreamHistory) string {
	switch turn, device, slot := page.Turn, page.Device, page.Slot; {
	case turn != nil:
		return fmt.Sprintf("Turn %s: %s, with %d calls unconfirmed", turn.ID, turn.State, len(turn.Unconfirmed))
	case device != nil && device.Revoked:
		return fmt.Sprintf("Device %s of %s: revoked", device.ID, device.User)
	case device != nil:
		return fmt.Sprintf("Device %s of %s: registered under session %s", device.ID, device.User, device.SessionID)
	case slot != nil && slot.Owner != nil:
		return fmt.Sprintf("Slot %s: held by %s, with %d waiting", slot.Name, cmp.Or(slot.Owner.Call, slot.Owner.ExecutionID), len(slot.Waiters))
	default:
		return "The slot is free"
	}
}
