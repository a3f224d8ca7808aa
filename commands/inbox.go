package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/projections/live"
)

// Inbox returns what a device has to do. who comes from AsDevice.
func (b *Broker) Inbox(ctx context.Context, who Caller) (api.Inbox, error) {
	calls := b.view.Inbox(who.Device, b.Now())
	inbox := api.Inbox{Items: make([]api.InboxItem, len(calls))}
	for i, call := range calls {
		var err error
		if inbox.Items[i], err = b.inboxItem(ctx, call); err != nil {
			return api.Inbox{}, err
		}
	}
	return inbox, nil
}

func (b *Broker) inboxItem(ctx context.Context, call *live.Call) (api.InboxItem, error) {
	if !call.IsOpen() {
		return api.InboxItem{Kind: api.ItemCancel, ToolCallID: call.ID}, nil
	}
	item := api.InboxItem{ToolCallID: call.ID, ToolName: call.Tool, ChatID: call.Turn.Chat, WorkspaceID: orNil(call.Turn.Workspace)}
	if call.State == onceward.Offered {
		item.Kind, item.CreatedAt = api.ItemCall, call.SubmittedAt.Time()
		return item, nil
	}
	turnID, _ := onceward.SplitCallID(call.ID)
	title, err := unlessErased(b.vault.Open(ctx, turnPlace(turnID, call.Turn), call.Turn.Title))
	if err != nil {
		return item, err
	}
	summary, err := unlessErased(b.vault.Open(ctx, callPlace(turnID, call.Turn, call.Key), call.Summary))
	item.Kind, item.ChatTitle, item.Summary = api.ItemApprovalNeeded, orNil(string(title)), orNil(string(summary))
	return item, err
}

// Listen connects a device to the doorbell. who comes from AsDevice. The caller must close the listener.
func (b *Broker) Listen(who Caller) (*notify.Listener, error) {
	listener := b.doorbell.Listen(who.Device, who.ID)
	// The session may have ended, unheard, since it was checked.
	if _, err := b.AsDevice(who, who.Device); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// DevicesConnected returns how many devices listen to this node's doorbell.
func (b *Broker) DevicesConnected() int { return b.doorbell.Connected() }

// UndecidedCall returns all that an approval of the device's call would cover. who comes from AsDevice.
func (b *Broker) UndecidedCall(ctx context.Context, who Caller, id string) (api.UndecidedCall, error) {
	call, turnID, err := b.LoadCall(ctx, who, id)
	switch {
	case err != nil:
		return api.UndecidedCall{}, err
	case call.Turn.Device != who.Device:
		return api.UndecidedCall{}, turn.ErrNoCall
	case call.State != onceward.AwaitingApproval || call.IsOverdue(b.Now()):
		return api.UndecidedCall{}, onceward.Refuse(onceward.CodeNotWaiting, "the call is not waiting for approval")
	}
	args, err := b.argsOf(ctx, turnID, call)
	return api.UndecidedCall{
		ToolName: call.Tool, Args: args, Fallback: orNil(call.Fallback), GatedBy: call.Gate,
		Digest: api.Digest(who.Device, call.Tool, call.Fallback, args),
	}, err
}
