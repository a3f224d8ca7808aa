package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/onceward/onceward/api"
)

type slotsCmd struct {
	List    slotsListCmd    `cmd:"" default:"withargs" help:"List the slots that are taken or waited for."`
	Show    slotsShowCmd    `cmd:"" help:"Show one slot, with its line."`
	Release slotsReleaseCmd `cmd:"" help:"End the hold on a slot, and admit the next in line."`
}

type slotsListCmd struct{ clientFlags }

func (c *slotsListCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	return table[api.Slot]{
		header: []string{"SLOT", "HELD BY", "SINCE", "WAITING", "WHY"},
		row: func(s api.Slot) []string {
			owner := cmp.Or(s.Owner, &api.SlotOwner{})
			if s.Owner == nil && len(s.Blocked) > 0 {
				owner.Why = "it is free, but " + blockedLine(s.Blocked[0])
			}
			return []string{s.Name, holder(owner), showTime(owner.Since), strconv.Itoa(len(s.Waiters) + len(s.Blocked)), owner.Why}
		},
		empty: "Every slot is free.",
	}.print(stdio, c.outputFlags, backend.Slots(ctx))
}

type slotsShowCmd struct {
	Name string `arg:"" name:"slot" help:"The slot's name."`
	clientFlags
}

func (c *slotsShowCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	slot, err := backend.Slot(ctx, c.Name)
	if err != nil {
		return err
	}
	return printSlot(stdio, c.outputFlags, slot)
}

type slotsReleaseCmd struct {
	Name  string `arg:"" name:"slot" help:"The slot's name."`
	Owner string `arg:"" optional:"" help:"The call or execution whose hold to end (default: whichever holds the slot now)."`
	Force bool   `help:"Release it even if the owner may still be running. Its call is stopped first."`
	clientFlags
}

func (c *slotsReleaseCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	slot, err := backend.Slot(ctx, c.Name)
	if err == nil && slot.Owner != nil {
		slot, err = backend.ReleaseSlot(ctx, c.Name, api.SlotRequest{ExecutionID: cmp.Or(c.Owner, holder(slot.Owner)), Force: c.Force})
	}
	if err != nil {
		return err
	}
	return printSlot(stdio, c.outputFlags, slot)
}

func holder(owner *api.SlotOwner) string { return cmp.Or(owner.ExecutionID, owner.Call) }

func printSlot(stdio Stdio, o outputFlags, slot api.Slot) error {
	var blocked []string
	for _, call := range slot.Blocked {
		blocked = append(blocked, "Not in line yet: "+blockedLine(call)+".")
	}
	owner := slot.Owner
	if owner == nil || o.JSON {
		return o.print(stdio, slot, append([]string{"Slot " + slot.Name + " is free."}, blocked...)...)
	}
	lines := []string{fmt.Sprintf("Slot %s has been held by %s since %s: %s.", slot.Name, holder(owner), showTime(owner.Since), owner.Why)}
	if !owner.Until.IsZero() {
		lines = append(lines, "The hold runs out at "+showTime(owner.Until)+".")
	}
	if err := o.print(stdio, slot, append(lines, blocked...)...); err != nil {
		return err
	}
	return table[api.SlotWaiter]{
		header: []string{"WAITING", "SINCE"},
		row:    func(w api.SlotWaiter) []string { return []string{w.Call, showTime(w.Since)} },
		empty:  "No call is in line.",
	}.print(stdio, o, each(slot.Waiters))
}

func blockedLine(call api.BlockedCall) string {
	if call.Undecided {
		return call.Call + " waits for the answer to " + call.Behind
	}
	return call.Call + " waits for " + call.Behind
}
