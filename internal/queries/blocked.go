package queries

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections/live"
)

// Blocked returns what keeps a call waiting, if that is an earlier call of its turn or chat that who may know of.
func (c *Calls) Blocked(who access.Caller, id string) (_ api.BlockedCall, found bool) {
	if call, open := c.View.Call(id); !open || !isBlocked(call) {
		return api.BlockedCall{}, false
	}
	for _, b := range blockedCalls(c.View, who.User, func(call *live.Call) bool { return call.ID == id }) {
		if who.Sees(b.call.Turn) && who.Sees(b.behind.Turn) {
			return b.show(), true
		}
	}
	return api.BlockedCall{}, false
}

// blockedBySlot returns, for each of the slots that match, the calls that cannot join its line yet.
func blockedBySlot(view *live.View, match func(slot string) bool) map[string][]api.BlockedCall {
	bySlot := map[string][]api.BlockedCall{}
	for _, b := range blockedCalls(view, "", func(call *live.Call) bool { return call.Slot != "" && match(call.Slot) }) {
		if name := b.call.Slot; len(bySlot[name]) < onceward.MaxWaiters {
			bySlot[name] = append(bySlot[name], b.show())
		}
	}
	return bySlot
}

type blockedCall struct{ call, behind *live.Call }

func (b blockedCall) show() api.BlockedCall {
	return api.BlockedCall{Call: b.call.ID, Behind: b.behind.ID, Undecided: b.behind.State == onceward.AwaitingApproval}
}

func isBlocked(call *live.Call) bool {
	return call.State == onceward.Queued && (call.Held != nil || call.Slot != "" && !call.Joined)
}

// blockedCalls returns the blocked calls of a user, or of anyone, that match, in submit order, each with the first call that it waits for.
func blockedCalls(view *live.View, user string, match func(*live.Call) bool) (found []blockedCall) {
	chats := map[live.Chat]bool{}
	for _, call := range view.ListCalls(user, func(call *live.Call) bool { return isBlocked(call) && match(call) }) {
		chats[live.ChatOf(call.Turn)] = true
	}
	if len(chats) == 0 {
		return nil
	}
	type turnAndSlot struct{ turn, slot string }
	firstInOrder, firstBeforeLine := map[live.Chat]*live.Call{}, map[turnAndSlot]*live.Call{}
	for _, call := range view.ListCalls(user, func(call *live.Call) bool { return call.IsOpen() && chats[live.ChatOf(call.Turn)] }) {
		chat, line := live.ChatOf(call.Turn), turnAndSlot{call.TurnID(), call.Slot}
		behind := firstBeforeLine[line]
		if call.Held != nil {
			behind = firstInOrder[chat]
		}
		if behind != nil && isBlocked(call) && match(call) {
			found = append(found, blockedCall{call, behind})
		}
		if firstInOrder[chat] == nil && call.Order != "" && (!call.Background || call.State != onceward.Running) {
			firstInOrder[chat] = call
		}
		if firstBeforeLine[line] == nil && call.Slot != "" && !call.Joined {
			firstBeforeLine[line] = call
		}
	}
	return found
}
