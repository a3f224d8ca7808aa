package queries

import (
	"context"
	"math"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections/live"
)

// Activity lists the open, bound turns of a session's user: in one workspace, or in all if workspace is empty.
func (q *Devices) Activity(ctx context.Context, who access.Caller, workspace string) (api.Activity, error) {
	if err := who.May(access.ActAsDesktop); err != nil {
		return api.Activity{}, err
	}
	asking := map[string]bool{}
	for _, call := range q.View.Undecided(0, math.MaxInt, func(call *live.Call) bool { return call.Turn.User == who.User }) {
		turnID, _ := onceward.SplitCallID(call.ID)
		asking[turnID] = true
	}
	devices := map[string]api.Device{}
	var activity api.Activity
	for _, open := range q.View.ListTurns(who.User) {
		id := open.Value.Device
		state, bound := q.View.Device(id)
		if !bound || workspace != "" && workspace != open.Value.Workspace {
			continue
		}
		if _, shown := devices[id]; !shown {
			whole, err := q.show(ctx, id, state)
			if err != nil {
				return api.Activity{}, err
			}
			devices[id] = api.Device{Name: whole.Name, Presence: whole.Presence} // a tool list can take 1 MiB
		}
		d := devices[id]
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
