package simulation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

type turnRecord struct {
	device string
	closed bool
}

// callRecord is what the log says of a call.
type callRecord struct {
	*events.CallSubmitted
	id   string
	turn *turnRecord
	// deadline is zero while the call waits behind an undecided one.
	deadline, leaseEnd                        onceward.Instant
	allowed, queued, offered, handed, claimed bool
	returned, leftRunning                     bool
	settled                                   *events.CallSettled
	resolved                                  *events.CallResolved
}

func (c *callRecord) report() *events.Report {
	switch {
	case c.resolved != nil:
		return c.resolved.Report
	case c.settled != nil:
		return c.settled.Report
	default:
		return nil
	}
}

// slotRecord is what the log says of the one slot.
type slotRecord struct {
	owner string
	// line holds the calls that their turns have queued, until the slot has ruled on them.
	line []string
	// cutShort holds the owners whose hold was forced or timed out.
	cutShort map[string]events.Release
}

// committed checks the events of one commit, in order.
func (h *history) committed(records []events.Record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	added, err := h.codec.DecodeAll(records)
	h.expect(err == nil, rebuildable, "%v", err)
	for _, e := range added {
		h.log = append(h.log, e)
		h.expect(e.Time >= h.times[e.Stream], leases, "time went back in %s", e.Stream)
		h.times[e.Stream] = e.Time
		switch kind, id := e.Stream.Split(); kind {
		case events.Turns:
			h.turnEvent(id, e)
		case events.Slots:
			h.slotEvent(e)
		default:
			h.note(e.Type, id)
			_, h.revoked[id] = e.Data.(*events.DeviceRevoked)
			if registered, ok := e.Data.(*events.DeviceRegistered); ok {
				h.localOnly[id] = registered.Approvals == onceward.ApprovalsLocal
			}
		}
	}
	for _, c := range h.calls {
		h.expect(!c.turn.closed || c.settled != nil, consented, "%s is still open after the commit that closed its turn", c.id)
	}
}

func (h *history) turnEvent(id string, e events.Event) {
	turn := cmp.Or(h.turns[id], &turnRecord{})
	h.turns[id] = turn
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		turn.device = data.Device
	case *events.TurnStopped, *events.TurnEnded:
		turn.closed = true
	case *events.CallSubmitted:
		id = onceward.CallID(id, data.Key)
		h.expect(h.callOf(id) == nil, atMostOnce, "%s was submitted twice", id)
		h.expect(!turn.closed, consented, "%s was accepted by a closed turn", id)
		h.expect(data.Gate != "" || data.Tool != riskyTool || turn.device == "", consented, "%s escaped its device's gate", id)
		h.calls = append(h.calls, &callRecord{CallSubmitted: data, id: id, turn: turn})
	case events.CallData:
		id = onceward.CallID(id, data.CallKey())
		h.callEvent(h.callOf(id), e)
	}
	h.note(e.Type, id)
}

func (h *history) callEvent(c *callRecord, e events.Event) {
	follows := slices.Contains([]string{"call.resolved", "call.stop_requested", "call.leftovers_ended"}, e.Type)
	h.expect(follows == (c.settled != nil) || e.Type == "call.left_running", settles, "%s has %s, and its settlement is %+v", c.id, e.Type, c.settled)
	defer func() {
		h.expect(c.report() == nil || c.leftRunning || !h.leftovers[c.id].isRunning(), honest, "%s is said to be over, and left a process that still runs", c.id)
	}()
	inTime := e.Time < c.deadline
	switch data := e.Data.(type) {
	case *events.CallApprovalRequested:
		c.allowed, c.deadline = false, e.Time.Add(data.Window)
	case *events.CallDecided:
		h.expect((!c.allowed || c.returned && data.Under != "") && (inTime || data.Under != ""), consented, "%s was decided twice, or too late", c.id)
		local := data.Decision == onceward.Skip || data.By == onceward.ApprovedByDevice
		h.expect(local || !h.localOnly[c.turn.device], consented, "%s was allowed from elsewhere, which its device forbids", c.id)
		c.allowed, c.deadline = data.Decision != onceward.Skip, 0
	case *events.CallQueued:
		h.queue(c, e)
	case *events.CallOffered:
		h.offer(c, e.Time.Add(data.Window))
	case *events.CallHandedOver:
		h.expect(c.Fallback != "" && (!c.offered || !inTime), leases, "%s was handed over unasked, or early", c.id)
		h.offer(c, e.Time.Add(data.Window))
		c.handed = true
	case *events.CallClaimed:
		h.expect(!c.claimed, atMostOnce, "%s was claimed twice", c.id)
		h.expect(c.offered && inTime, leases, "%s was claimed while it was not on offer", c.id)
		h.expect(strings.HasPrefix(e.Actor, "device:") == (c.turn.device != "" && !c.handed), leases, "%s was claimed by the wrong runner", c.id)
		c.claimed, c.deadline, c.leaseEnd = true, e.Time.Add(data.Lease), e.Time.Add(data.Lease)
	case *events.CallReturned:
		h.expect(c.claimed && inTime, leases, "%s was given back without a lease", c.id)
		h.expect(h.actionOf(c.id) == nil, atMostOnce, "%s was given back after it had started", c.id)
		c.claimed, c.offered, c.returned, c.deadline = false, false, true, 0
	case *events.CallLeftRunning:
		c.leftRunning = true
	case *events.CallLeftoversEnded:
		c.leftRunning = false
	case *events.CallRenewed:
		h.expect(c.claimed && inTime, leases, "the lapsed lease of %s was revived", c.id)
		c.deadline, c.leaseEnd = e.Time.Add(data.Lease), e.Time.Add(data.Lease)
	case *events.CallLapsed:
		h.expect(!inTime, leases, "the lease of %s lapsed early", c.id)
	case *events.CallSettled:
		expired := slices.Contains([]onceward.Reason{onceward.NotResponding, onceward.ChatNotOpen, onceward.ApprovalExpired}, data.Reason)
		h.expect(!expired || !inTime, settles, "%s was given up before its deadline", c.id)
		c.settled = data
		h.note(string(data.Outcome)+"/"+string(data.Reason), c.id)
	case *events.CallResolved:
		h.expect(c.report() == nil, resolves, "%s was reported on twice", c.id)
		c.resolved = data
		h.note("resolved/"+string(data.Finding), c.id)
	}
}

func (h *history) queue(c *callRecord, e events.Event) {
	for _, elder := range h.calls[:slices.Index(h.calls, c)] {
		h.expect(elder.turn != c.turn || elder.Slot == "" || elder.queued || elder.settled != nil, oneHolder, "%s joined the line before %s", c.id, elder.id)
	}
	c.queued, c.deadline, h.slot.line = true, e.Time.Add(c.Budget), append(h.slot.line, c.id)
}

func (h *history) offer(c *callRecord, until onceward.Instant) {
	h.expect(c.Gate == "" && !c.returned || c.allowed, consented, "%s was offered unapproved", c.id)
	h.expect(c.Slot == "" || h.slot.owner == c.id, oneHolder, "%s was offered while %q has its slot", c.id, h.slot.owner)
	c.offered, c.deadline = true, until
}

func (h *history) slotEvent(e events.Event) {
	s, about := &h.slot, h.slot.owner
	leave := func(id string) {
		about, s.line = id, slices.DeleteFunc(s.line, func(other string) bool { return other == id })
	}
	switch data := e.Data.(type) {
	case *events.SlotJoined:
		about = data.Call
		h.expect(slices.Contains(s.line, data.Call), oneHolder, "%s joined the line again", data.Call)
	case *events.SlotLeft:
		h.expect(h.callOf(data.Call).settled != nil, oneHolder, "%s lost its place in the line", data.Call)
		leave(data.Call)
	case *events.SlotTurnedAway:
		leave(data.Call)
	case *events.SlotAdmitted:
		h.expect(s.owner == "", oneHolder, "%s was admitted while %s has the slot", data.Call, s.owner)
		h.expect(slices.Index(s.line, data.Call) == 0, oneHolder, "%s was admitted from the line %v", data.Call, s.line)
		s.owner = data.Call
		leave(data.Call)
	case *events.SlotHeld:
		h.expect(s.owner == "" || s.owner == data.Execution, oneHolder, "%s took the slot from %s", data.Execution, s.owner)
		s.owner = data.Execution
	case *events.SlotReleased:
		if data.Why == events.ReleasedByForce || data.Why == events.ReleasedStatusUnreadable || data.Why == events.ReleasedTimedOut {
			s.cutShort[s.owner] = data.Why
		}
		h.note("released/"+string(data.Why), s.owner)
		s.owner = ""
	}
	h.note(e.Type, about)
}
