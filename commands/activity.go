package commands

import (
	"context"
	"math"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/projections/live"
)

// Activity lists the open, bound turns of a session's user: in one workspace, or in all if workspace is empty.
func (b *Broker) Activity(ctx context.Context, who Caller, workspace string) (api.Activity, error) {
	if who.Role != onceward.RoleSession {
		return api.Activity{}, errNoCredential
	}
	asking := map[string]bool{}
	for _, call := range b.view.Undecided(0, math.MaxInt, func(call *live.Call) bool { return call.Turn.User == who.User }) {
		turnID, _ := onceward.SplitCallID(call.ID)
		asking[turnID] = true
	}
	devices := map[string]api.Device{}
	for _, d := range b.view.ListDevices(who.User) {
		var err error
		if devices[d.ID], err = b.showDevice(ctx, d.ID, d.Value); err != nil {
			return api.Activity{}, err
		}
	}
	var activity api.Activity
	for _, open := range b.view.ListTurns(who.User) {
		d, bound := devices[open.Value.Device]
		if !bound || workspace != "" && workspace != open.Value.Workspace {
			continue
		}
		chat := api.ChatActivity{ChatID: open.Value.Chat, StreamID: open.ID, State: api.ChatBlocked, DeviceName: d.Name}
		if asking[open.ID] {
			chat.State = api.ChatNeedsInput
		} else if d.Presence == api.Present {
			chat.State = api.ChatRunning
		}
		activity.Chats = append(activity.Chats, chat)
	}
	return activity, nil
}
