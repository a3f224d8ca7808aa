package commands

import (
	"cmp"
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/room"
)

// result is the content of a report.
type result struct {
	Message api.Text `json:"message,omitzero"`
	Data    api.JSON `json:"data,omitzero"`
}

// Turn returns a turn, with the receipt of its Stop.
func (b *Broker) Turn(ctx context.Context, who Caller, id string) (api.Turn, error) {
	if err := cmp.Or(who.May(access.Read), onceward.TurnIDs.Check(id)); err != nil {
		return api.Turn{}, err
	}
	t, err := b.turns.Load(ctx, id)
	if err != nil {
		return api.Turn{}, err
	}
	if stoppedEarly := t.Opened == nil && t.State() == onceward.TurnIsStopped && who.User == ""; !stoppedEarly && !who.Sees(t.Opened) {
		return api.Turn{}, turn.ErrNoTurn
	}
	return showTurn(id, t), nil
}

// Args returns a call's arguments, or nil if they were erased.
func (b *Broker) Args(ctx context.Context, who Caller, id string) (api.JSON, error) {
	if err := who.May(access.Read); err != nil {
		return nil, err
	}
	call, turnID, err := b.LoadCall(ctx, who, id)
	if err != nil {
		return nil, err
	}
	return unlessErased(b.argsOf(ctx, turnID, call))
}

// showCalls shows calls of one turn. Once their results would pass the limit of a body, it abridges them.
func (b *Broker) showCalls(ctx context.Context, turnID string, t turn.Turn, keys []string) (calls []api.Call, err error) {
	calls = make([]api.Call, len(keys))
	bytes := 0
	for i, key := range keys {
		size := resultSize(t.Call(key))
		if calls[i].Abridged = bytes > 0 && size > 0 && bytes+size > onceward.MaxBodyBytes; !calls[i].Abridged {
			bytes += size
		}
	}
	if err := room.Await(ctx, bytes); err != nil {
		return nil, err
	}
	for i, key := range keys {
		if calls[i], err = b.showCall(ctx, turnID, t.Call(key), calls[i].Abridged); err != nil {
			return nil, err
		}
	}
	return calls, nil
}

// ShowCall joins the state of a call with its content.
func (b *Broker) ShowCall(ctx context.Context, turnID string, call *turn.Call) (api.Call, error) {
	if err := room.Await(ctx, resultSize(call)); err != nil {
		return api.Call{}, err
	}
	return b.showCall(ctx, turnID, call, false)
}

func resultSize(call *turn.Call) int {
	if report := call.LastReport(); report != nil {
		return report.Result.Size
	}
	return 0
}

func (b *Broker) showCall(ctx context.Context, turnID string, call *turn.Call, abridged bool) (shown api.Call, err error) {
	var r result
	var erased bool
	if report := call.LastReport(); report != nil && !abridged {
		if r, erased, err = b.resultOf(ctx, turnID, call, report); err != nil {
			return api.Call{}, err
		}
	}
	shown = api.Call{
		ID: onceward.CallID(turnID, call.Key), Turn: turnID, Key: call.Key, Tool: call.Tool, User: call.Turn.User,
		DeviceID: call.Turn.Device, Slot: call.Slot, Fallback: call.Fallback, State: call.State, SubmittedAt: call.SubmittedAt.Time(),
		Abridged: abridged,
	}
	if call.Decided != nil {
		shown.Decision = call.Decided.Decision
	}
	switch {
	case call.State == onceward.AwaitingApproval:
		shown.Args, err = unlessErased(b.argsOf(ctx, turnID, call))
	case call.Settled != nil:
		shown.Settlement, err = showSettlement(call, r, erased)
	}
	if call.Resolved != nil {
		shown.Resolution = showResolution(call, r, erased)
	}
	return shown, err
}

func showSettlement(call *turn.Call, r result, erased bool) (*api.Settlement, error) {
	settled := call.Settled
	shown := &api.Settlement{Outcome: settled.Outcome, Reason: settled.Reason, At: call.SettledAt.Time()}
	if settled.Report != nil {
		shown.Message, shown.Data, shown.Erased, shown.Detached = r.Message, r.Data, erased, showDetached(settled.Report)
		return shown, nil
	}
	flags := api.ReportFlags{OutcomeUnknown: true, DoNotRetry: true}
	if settled.Outcome == onceward.NotStarted {
		flags = api.ReportFlags{NotStarted: true, Reason: settled.Reason}
	}
	data, err := api.Marshal(flags)
	shown.Message, shown.Data = api.TextOf(call.Explain()), data
	return shown, err
}

func showResolution(call *turn.Call, r result, erased bool) *api.Resolution {
	report := call.Resolved.Report
	return &api.Resolution{
		Finding: call.Resolved.Finding, Status: report.Status, At: call.ResolvedAt.Time(),
		Message: r.Message, Data: r.Data, Erased: erased, Detached: showDetached(report),
	}
}

func showDetached(report *events.Report) *api.Detached {
	return orNil(api.Detached{ExecutionID: report.Detached})
}

func showTurn(id string, t turn.Turn) api.Turn {
	shown := api.Turn{ID: id, State: t.State()}
	if opened := t.Opened; opened != nil {
		shown.User, shown.ChatID, shown.DeviceID = opened.User, opened.Chat, opened.Device
		shown.Bound, shown.UnboundReason = opened.Device != "", orNil(opened.UnboundReason)
	}
	for _, call := range t.Calls((*turn.Call).IsUnconfirmed) {
		shown.Unconfirmed = append(shown.Unconfirmed, onceward.CallID(id, call.Key))
	}
	return shown
}

func (b *Broker) argsOf(ctx context.Context, turnID string, call *turn.Call) (api.JSON, error) {
	return b.vault.Open(ctx, callPlace(turnID, call.Turn, call.Key), call.Args)
}

func (b *Broker) resultOf(ctx context.Context, turnID string, call *turn.Call, report *events.Report) (r result, erased bool, err error) {
	stored, err := unlessErased(b.vault.Open(ctx, callPlace(turnID, call.Turn, call.Key), report.Result))
	if stored == nil {
		return r, err == nil, err
	}
	return r, false, api.Unmarshal(stored, &r)
}

// unlessErased turns content that is gone into nil.
func unlessErased(stored []byte, err error) ([]byte, error) {
	if errors.Is(err, content.ErrErased) {
		return nil, nil
	}
	return stored, err
}

func turnPlace(id string, opened *events.TurnOpened) content.Place { return callPlace(id, opened, "") }

func callPlace(turnID string, opened *events.TurnOpened, key string) content.Place {
	return content.Place{User: opened.User, Stream: events.Turns.Stream(turnID), Call: key}
}
