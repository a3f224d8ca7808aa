package queries

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Inboxes tells devices what they have to do.
type Inboxes struct {
	Calls    *Calls
	Auth     *auth.Authenticator
	View     *live.View
	Vault    *content.Vault
	Clock    store.Clock
	Doorbell *notify.Doorbell
}

// Inbox returns what a device has to do. who comes from AsDevice.
func (x *Inboxes) Inbox(ctx context.Context, who access.Caller) (api.Inbox, error) {
	if session, _ := x.View.Session(who.ID); session.Executor && x.View.IsErasedDevice(who.Device) {
		return api.Inbox{}, onceward.Refuse(onceward.CodeUnauthenticated, "the device's name and tools were erased; register it again")
	}
	calls := x.View.Inbox(who.Device, x.Clock.Now())
	inbox := api.Inbox{Items: make([]api.InboxItem, len(calls))}
	for i, call := range calls {
		var err error
		if inbox.Items[i], err = x.inboxItem(ctx, call); err != nil {
			return api.Inbox{}, err
		}
	}
	return inbox, nil
}

func (x *Inboxes) inboxItem(ctx context.Context, call *live.Call) (api.InboxItem, error) {
	if !call.IsOpen() {
		cancel := api.InboxItem{Kind: api.ItemCancel, ToolCallID: call.ID}
		if call.MayNeverHaveReachedDevice() {
			cancel.RestoredAge = max(x.Clock.Now().Sub(call.SubmittedAt), 1)
		}
		return cancel, nil
	}
	item := api.InboxItem{ToolCallID: call.ID, ToolName: call.Tool, ChatID: call.Turn.Chat, WorkspaceID: orNil(call.Turn.Workspace)}
	if call.State == onceward.Offered {
		item.Kind, item.CreatedAt = api.ItemCall, call.SubmittedAt.Time()
		return item, nil
	}
	turnID, _ := onceward.SplitCallID(call.ID)
	title, err := x.Calls.ChatTitle(ctx, turnID, call.Turn)
	if err != nil {
		return item, err
	}
	summary, err := content.UnlessErased(x.Vault.Open(ctx, content.OfCall(turnID, call.Turn, call.Key), call.Summary))
	item.Kind, item.ChatTitle, item.Summary = api.ItemApprovalNeeded, orNil(title), orNil(string(summary))
	return item, err
}

// Listen connects a device to the doorbell. who comes from AsDevice. The caller must close the listener.
func (x *Inboxes) Listen(who access.Caller, changed func()) (*notify.Listener, error) {
	listener := x.Doorbell.Listen(who.User, who.Device, who.ID, changed)
	// The session may have ended, unheard, since it was checked.
	if _, err := x.Auth.AsDevice(who, who.Device); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// UndecidedCall returns all that an approval of the device's call would cover. who comes from AsDevice.
func (x *Inboxes) UndecidedCall(ctx context.Context, who access.Caller, id string) (api.UndecidedCall, error) {
	call, turnID, err := x.Calls.LoadCall(ctx, who, id)
	switch {
	case err != nil:
		return api.UndecidedCall{}, err
	case call.Turn.Device != who.Device:
		return api.UndecidedCall{}, turn.ErrNoCall
	case call.State != onceward.AwaitingApproval || call.IsOverdue(x.Clock.Now()):
		return api.UndecidedCall{}, onceward.Refuse(onceward.CodeNotWaiting, "the call is not waiting for approval")
	}
	args, err := x.Calls.ArgsOf(ctx, turnID, call)
	if err != nil {
		return api.UndecidedCall{}, err
	}
	shown := api.Call{ID: id, State: call.State, Args: args}
	err = x.Calls.Questions.AddTo(ctx, who, &shown)
	return api.UndecidedCall{
		Question: shown.Question, ToolName: call.Tool, Args: args, Fallback: orNil(call.Fallback), GatedBy: call.GatedBy(),
		QuestionID: call.QuestionID(), ChatID: call.Turn.Chat, SandboxedChat: x.View.IsSandboxedChat(call.Turn),
		Digest: api.Digest(who.Device, call.Tool, call.Fallback, args), Agent: call.Turn.Owner,
	}, err
}
