package simulation

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// stopsWithin is how long after its lease's end an action may go on: its
// desktop's tidying up, and the skew of the clock that wrote the lease.
const stopsWithin = 100*time.Millisecond + maxSkew

// checkStart judges a real effect at the moment when it begins.
func (h *history) checkStart(id string, on *computer, folder string) {
	h.expect(h.actionOf(id) == nil, atMostOnce, "%s started twice", id)
	c, asked := h.callOf(id), h.intents[id]
	if h.expect(c != nil && c.claimed, rebuildable, "%s started, and the log has no claim", id); c == nil {
		return
	}
	if on != nil {
		h.expect(time.Now().Before(c.leaseEnd.Time().Add(maxSkew+time.Millisecond)), leases, "%s started after its lease had ended", id)
	}
	risky := asked.Tool == riskyTool && c.turn.device != "" || asked.Secret && on != nil
	if risky && h.localOnly[c.turn.device] {
		h.expect(asked.allowedLocally, consented, "%s started with no approval on its own computer", id)
	}
	if asked.Approval || risky {
		h.expect(asked.allowed || h.isGranted(c, folder), consented, "%s started unapproved", id)
	}
}

// isGranted reports whether the user asked to remember an answer to a call like c, in
// the same folder. The backend has none.
func (h *history) isGranted(c *callRecord, folder string) bool {
	return slices.ContainsFunc(h.calls, func(other *callRecord) bool {
		earlier := h.intents[other.id]
		return earlier.remembered && other.Tool == c.Tool && other.Fallback == c.Fallback && other.turn.device == c.turn.device &&
			(folder == "" || slices.Contains(earlier.judgedIn, folder))
	})
}

// answered checks an answer against the log, at the moment when a node gives it.
func (h *history) answered(path string, body []byte, status int) {
	h.expect(status != http.StatusInternalServerError && status != http.StatusBadRequest, noErrors, "%s answered %d", path, status)
	route, reports := strings.CutSuffix(path, "/complete")
	if !reports || status != http.StatusOK {
		return
	}
	named := api.DeviceCall{ToolCallID: strings.TrimPrefix(route, "/v1/calls/")}
	h.expect(api.Unmarshal(body, &named) == nil, noErrors, "a report is not JSON")
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.callOf(named.ToolCallID)
	h.expect(c != nil && c.report() != nil, rebuildable, "the report on %s was acknowledged, and is not in the log", named.ToolCallID)
}

// saw checks what the backend was told of a call.
func (h *history) saw(call api.Call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c, told := h.callOf(call.ID), call.Settlement
	if h.expect(c != nil, rebuildable, "%s was acknowledged, and is not in the log", call.ID); c == nil || told == nil {
		return
	}
	h.expect(c.settled != nil && c.settled.Outcome == told.Outcome && c.settled.Reason == told.Reason, rebuildable,
		"%s was shown as %s, and the log has %+v", call.ID, told.Outcome, c.settled)
	h.expect(told.Outcome != onceward.Succeeded || told.Message.String() == call.ID, rebuildable, "%s has the result %q", call.ID, told.Message.String())
}

func (h *history) sawClosed(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.expect(h.turns[id] != nil && h.turns[id].closed, rebuildable, "the Stop of %s was acknowledged, and is not in the log", id)
}

// unsettled names something that has yet to come to rest, or returns "".
func (w *world) unsettled(calm time.Time) (left string) {
	h := w.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if w.pending.Load() > 0 {
		left = "the backend still waits"
	}
	if h.slot.owner != "" || len(h.slot.line) > 0 {
		left = "the slot is still taken: " + strings.Join(append([]string{h.slot.owner}, h.slot.line...), " ")
	}
	for _, a := range h.actions {
		if a.ended.IsZero() {
			left = a.id + " still runs"
		}
	}
	for _, c := range h.calls {
		switch {
		case c.settled == nil:
			due := latest(c.deadline.Time(), calm.Add(recovery)).Add(time.Second)
			h.expect(c.deadline == 0 || time.Now().Before(due), settles, "%s is still open, long after its deadline", c.id)
			left = c.id + " is still open"
		case h.revoked[c.turn.device] && !c.turn.closed:
			left = "the turn of " + c.id + " is still open on a revoked device"
		case c.settled.Outcome == onceward.OutcomeUnknown && c.report() == nil && w.canReport(c):
			h.expect(time.Since(calm) < settleWithin, resolves, "%s was never resolved", c.id)
			left = c.id + " is unresolved"
		case c.leftRunning && w.canReport(c):
			h.expect(time.Since(calm) < settleWithin, resolves, "the end of what %s left running was never reported", c.id)
			left = c.id + " has left something running"
		}
	}
	return left
}

// canReport is false for a desktop that has lost its access, or part of its journal.
func (w *world) canReport(c *callRecord) bool {
	return c.handed || !slices.ContainsFunc(w.computers, func(on *computer) bool {
		return on.id == c.turn.device && (w.revoked[on.id] || on.forgot.Load())
	})
}

// checkOutcomes compares what the log says in the end with what really ran.
func (h *history) checkOutcomes() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.calls {
		a, outcome := h.actionOf(c.id), c.settled.Outcome
		var finding onceward.Finding
		if c.resolved != nil {
			finding = c.resolved.Finding
		}
		switch {
		case outcome == onceward.NotStarted, finding == onceward.FoundNeverStarted:
			h.expect(a == nil, honest, "%s ran, and is said not to have started", c.id)
		case outcome == onceward.Succeeded, outcome == onceward.Failed && c.settled.Reason == "", finding == onceward.FoundFinished:
			succeeded := c.report().Status == onceward.StatusSuccess
			h.expect(a != nil && a.outcome != "" && succeeded == (a.outcome == onceward.Succeeded), honest, "%s is said to have finished, and really did %+v", c.id, a)
		}
		if a != nil && a.on != nil && !a.slept {
			h.expect(a.ended.Before(c.leaseEnd.Time().Add(stopsWithin)), leases, "%s ran on past its lease", c.id)
		}
	}
	for i, first := range h.actions {
		for _, second := range h.actions[i+1:] {
			overlap := first.onSlot && second.onSlot && second.began.Before(first.ended)
			h.expect(!overlap || h.isExcused(first) || h.isExcused(second), oneHolder, "%s and %s ran at once", first.id, second.id)
		}
	}
}

// isExcused reports whether an action may have outlived its hold. A desktop that
// is awake stops itself before its hold times out, so that is no excuse for it.
func (h *history) isExcused(a *action) bool {
	why := h.slot.cutShort[a.id]
	return why == events.ReleasedByForce || why == events.ReleasedStatusUnreadable ||
		why == events.ReleasedTimedOut && (a.slept || h.callOf(a.id) == nil)
}
