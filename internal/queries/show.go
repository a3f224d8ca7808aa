package queries

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/quota"
)

// Result is the content of a report.
type Result struct {
	Message api.Text `json:"message,omitzero"`
	Data    api.JSON `json:"data,omitzero"`
	Rule    string   `json:"rule,omitzero"`
}

// showCalls shows calls of one turn. Once their Results would pass the limit of a body, it abridges them.
func (c *Calls) showCalls(ctx context.Context, turnID string, t turn.Turn, keys []string, share *quota.Share) (calls []api.Call, err error) {
	calls = make([]api.Call, len(keys))
	bytes := 0
	for i, key := range keys {
		size := resultSize(t.Call(key))
		if calls[i].Abridged = bytes > 0 && size > 0 && bytes+size > onceward.MaxBodyBytes; !calls[i].Abridged {
			bytes += size
		}
	}
	if err := share.ReserveToBuild(ctx, bytes); err != nil {
		return nil, err
	}
	for i, key := range keys {
		if calls[i], err = c.showCall(ctx, turnID, t.Call(key), calls[i].Abridged); err != nil {
			return nil, err
		}
	}
	return calls, nil
}

// ShowCall joins the state of a call with its content.
func (c *Calls) ShowCall(ctx context.Context, turnID string, call *turn.Call, share *quota.Share) (api.Call, error) {
	if err := share.ReserveToBuild(ctx, resultSize(call)); err != nil {
		return api.Call{}, err
	}
	return c.showCall(ctx, turnID, call, false)
}

func resultSize(call *turn.Call) int {
	if report := call.LastReport(); report != nil {
		return report.Result.Size
	}
	return 0
}

func (c *Calls) showCall(ctx context.Context, turnID string, call *turn.Call, abridged bool) (shown api.Call, err error) {
	var r Result
	var erased bool
	if report := call.LastReport(); report != nil && !abridged {
		if r, erased, err = c.resultOf(ctx, turnID, call, report); err != nil {
			return api.Call{}, err
		}
	}
	shown = api.Call{
		ID: onceward.CallID(turnID, call.Key), Turn: turnID, Key: call.Key, Tool: call.Tool, User: call.Turn.User,
		DeviceID: call.Turn.Device, Slot: call.Slot, Fallback: call.Fallback, State: call.State, SubmittedAt: call.SubmittedAt.Time(),
		WhenOffline: call.WhenOffline, Abridged: abridged, LeftRunning: call.LeftRunning, QuestionID: call.QuestionID(),
	}
	if call.Decided != nil {
		shown.Decision = call.Decided.Decision
	}
	switch {
	case call.State == onceward.AwaitingApproval:
		if shown.Args, err = content.UnlessErased(c.ArgsOf(ctx, turnID, call)); err == nil {
			shown.Assessment, err = openAssessment(ctx, c.Vault, content.OfCall(turnID, call.Turn, call.Key), call.Assessed)
		}
	case call.Settled != nil:
		if shown.Settlement, err = showSettlement(call, r, erased); err == nil {
			err = c.addNote(ctx, turnID, call, shown.Settlement)
		}
	}
	if call.Resolved != nil {
		shown.Resolution = showResolution(call, r, erased)
	}
	return shown, err
}

func showSettlement(call *turn.Call, r Result, erased bool) (*api.Settlement, error) {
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

func showResolution(call *turn.Call, r Result, erased bool) *api.Resolution {
	report := call.Resolved.Report
	return &api.Resolution{
		Finding: call.Resolved.Finding, Status: report.Status, At: call.ResolvedAt.Time(),
		Message: r.Message, Data: r.Data, Erased: erased, Detached: showDetached(report),
	}
}

func showDetached(report *events.Report) *api.Detached {
	return orNil(api.Detached{ExecutionID: report.Detached})
}

// ShowTurn returns the state of a turn in the API's words.
func ShowTurn(id string, t turn.Turn) api.Turn {
	shown := api.Turn{ID: id, State: t.State()}
	if opened := t.Opened; opened != nil {
		shown.User, shown.ChatID, shown.DeviceID = opened.User, opened.Chat, opened.Device
		shown.Bound, shown.UnboundReason = opened.Device != "", orNil(opened.UnboundReason)
	}
	for _, call := range t.Calls((*turn.Call).MayBeRunning) {
		shown.Unconfirmed = append(shown.Unconfirmed, onceward.CallID(id, call.Key))
	}
	return shown
}

// ArgsOf returns a call's arguments, or content.ErrErased.
func (c *Calls) ArgsOf(ctx context.Context, turnID string, call *turn.Call) (api.JSON, error) {
	return c.Vault.Open(ctx, content.OfCall(turnID, call.Turn, call.Key), call.Args)
}

// openAssessment returns nil if there is no assessment, or it was erased.
func openAssessment(ctx context.Context, vault *content.Vault, place content.Place, assessed *events.CallAssessed) (a *api.Assessment, err error) {
	if assessed == nil {
		return nil, nil
	}
	stored, err := content.UnlessErased(vault.Open(ctx, place, assessed.Assessment))
	if stored == nil {
		return nil, err
	}
	err = api.Unmarshal(stored, &a)
	return a, err
}

func (c *Calls) resultOf(ctx context.Context, turnID string, call *turn.Call, report *events.Report) (r Result, erased bool, err error) {
	stored, err := content.UnlessErased(c.Vault.Open(ctx, content.OfCall(turnID, call.Turn, call.Key), report.Result))
	if stored == nil {
		return r, err == nil, err
	}
	return r, false, api.UnmarshalShared(stored, &r, api.Verbatim)
}
