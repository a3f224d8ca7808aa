package queries

import (
	"context"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections/live"
)

// Activity lists the open, bound turns of a session's user that are not idle: in one workspace, or in all
// if workspace is empty. If there are too many, those that need input come first.
func (q *Devices) Activity(ctx context.Context, who access.Caller, workspace string) (api.Activity, error) {
	if err := who.May(access.ActAsDesktop); err != nil {
		return api.Activity{}, err
	}
	asking, err := q.turnsThatNeedInput(ctx, who.User)
	if err != nil {
		return api.Activity{}, err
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
	if len(activity.Chats) > onceward.MaxActiveChats {
		rank := map[bool]int{true: 0, false: 1}
		slices.SortStableFunc(activity.Chats, func(a, b api.ChatActivity) int { return rank[asking[a.StreamID]] - rank[asking[b.StreamID]] })
		activity.Chats = activity.Chats[:onceward.MaxActiveChats]
	}
	return activity, nil
}

// turnsThatNeedInput returns the turns with a call that awaits approval, or that has handed the terminal or the browser to the person.
func (q *Devices) turnsThatNeedInput(ctx context.Context, user string) (map[string]bool, error) {
	turns := map[string]bool{}
	for _, call := range q.View.ListCalls(user, func(*live.Call) bool { return true }) {
		switch id := call.TurnID(); {
		case turns[id]:
		case call.State == onceward.AwaitingApproval, call.State == onceward.Running && call.Tool == "browser_request_takeover":
			turns[id] = true
		case call.State == onceward.Running && call.Tool == onceward.TerminalTool:
			args, err := content.UnlessErased(q.Vault.Open(ctx, content.OfCall(id, call.Turn, call.Key), call.Args))
			if err != nil {
				return nil, err
			}
			var terminal struct {
				Operation string `json:"operation"`
			}
			turns[id] = api.Unmarshal(args, &terminal) == nil && terminal.Operation == "handoff"
		}
	}
	return turns, nil
}
