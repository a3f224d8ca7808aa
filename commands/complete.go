package commands

import (
	"context"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
)

// OmittedData stands in for a result's data that is too deep or too large to keep.
const OmittedData = `{"resultOmitted":true}`

// Complete takes a runner's report. A runner throws away a report that is
// refused, so nothing in its message or data is ever a reason to refuse.
func (c *Calls) Complete(ctx context.Context, who access.Caller, id string, request api.Report) (api.Reported, error) {
	call, turnID, err := c.loadForRunner(ctx, who, id)
	if err != nil {
		return api.Reported{}, err
	}
	complete, err := completionOf(who, call.Key, request)
	if err != nil {
		return api.Reported{}, err
	}
	kept := queries.Result{Message: request.Message.Cut(onceward.MaxMessageUnits), Data: request.Data}
	kept.Rule, _ = api.CutUnits(request.Rule, onceward.MaxMessageUnits)
	if api.IsTooDeep(kept.Data) {
		kept.Data = api.JSON(OmittedData)
	}
	encoded, err := api.Marshal(kept)
	if err != nil {
		return api.Reported{}, err
	}
	erased, err := c.Erasures.covers(ctx, call)
	if err != nil {
		return api.Reported{}, err
	}
	var payload store.Payload
	var lastOutput []store.Payload
	if !erased {
		complete.Report.Result, payload = c.Vault.Seal(content.OfCall(turnID, call.Turn, call.Key), encoded)
		lastOutput = c.sealLastOutput(turnID, call, request.Output)
	}
	outcome, err := c.Turns.execute(ctx, who, turnID, turnCommand{Command: complete, cause: "complete", content: []store.Payload{payload}, attached: lastOutput})
	if err == nil {
		err = c.Erasures.removeLateReport(ctx, outcome.State.Call(call.Key))
	}
	if err == nil && outcome.State.Call(call.Key).Resolved != nil {
		err = c.removeErasedOutput(context.WithoutCancel(ctx), turnID, call)
	}
	if err != nil {
		return api.Reported{}, err
	}
	return receiptFor(outcome.State.Call(call.Key).Settled, len(outcome.Events) > 0), nil
}

func completionOf(who access.Caller, key string, request api.Report) (turn.Complete, error) {
	complete := turn.Complete{
		Key: key, Runner: turn.Runner(who.Device), Token: hashOf(request.ExecutionToken), Report: &events.Report{Status: request.Status},
		LeftRunning: request.LeftRunning, Confined: request.Confined,
	}
	if request.Detached != nil {
		id := request.Detached.ExecutionID
		complete.Report.Detached = strings.ToValidUTF8(id[:min(len(id), onceward.MaxOpaqueBytes)], "")
	}
	switch request.Status {
	case onceward.StatusSuccess:
	case onceward.StatusError, onceward.StatusCancelled:
		// The flags are read as raw values, since data may have any shape.
		var flags struct {
			NotStarted     api.JSON `json:"notStarted"`
			OutcomeUnknown api.JSON `json:"outcomeUnknown"`
			TimedOut       api.JSON `json:"timedOut"`
			Reason         api.JSON `json:"reason"`
		}
		_ = api.Unmarshal(request.Data, &flags) // data that is no object has none
		complete.NotStarted, complete.OutOfTime = string(flags.NotStarted) == "true", string(flags.Reason) == `"`+string(onceward.OutOfTime)+`"`
		complete.OutcomeUnknown, complete.TimedOut = string(flags.OutcomeUnknown) == "true", string(flags.TimedOut) == "true"
	default:
		return turn.Complete{}, onceward.Refuse(onceward.CodeInvalid, "status must be success, error or cancelled")
	}
	return complete, checkUnits("executionToken", request.ExecutionToken, 1, maxTokenUnits)
}

func receiptFor(settled *events.CallSettled, isNews bool) api.Reported {
	receipt := api.Reported{Outcome: api.Duplicate, Status: api.StoredFailed}
	switch {
	case settled.Report == nil:
		receipt.Outcome = api.Superseded
	case isNews:
		receipt.Outcome = api.Recorded
	}
	switch {
	case settled.Outcome == onceward.Succeeded:
		receipt.Status = api.StoredCompleted
	case settled.Reason == onceward.Stopped, settled.Report != nil && settled.Report.Status == onceward.StatusCancelled:
		receipt.Status = api.StoredCancelled
	}
	return receipt
}
