package commands

import (
	"context"
	"crypto/rand"
	"crypto/sha256"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
)

const maxTokenUnits = 128

// Claim gives the caller the sole right to start a call. The caller is the backend, or a device from AsDevice.
func (c *Calls) Claim(ctx context.Context, who access.Caller, id string, request api.Claim) (api.Claimed, error) {
	call, turnID, err := c.loadForRunner(ctx, who, id)
	if err != nil {
		return api.Claimed{}, err
	}
	token := request.ExecutionToken
	if token == "" {
		token = rand.Text()
	} else if err := checkUnits("executionToken", token, api.MinTokenLength, maxTokenUnits); err != nil {
		return api.Claimed{}, err
	}
	// Read first: a claim whose arguments could not be sent would leave the outcome unknown for nothing.
	args, err := content.UnlessErased(c.Read.ArgsOf(ctx, turnID, call))
	if err != nil {
		return api.Claimed{}, err
	}
	if args == nil && call.IsOpen() {
		return api.Claimed{}, onceward.Refuse(onceward.CodeNotWaiting, "the call's arguments were erased")
	}
	claim := turn.Claim{Key: call.Key, Runner: turn.Runner(who.Device), Token: hashOf(token), SelfFencing: request.SelfFencing}
	result, err := c.Turns.execute(ctx, who, turnID, turnCommand{Command: claim, cause: "claim"})
	if err != nil {
		return api.Claimed{}, err
	}
	call = result.State.Call(call.Key)
	claimed := api.Claimed{
		ToolName: call.Tool, Args: args, ChatID: call.Turn.Chat, WorkspaceID: orNil(call.Turn.Workspace), ExecutionToken: token,
		TimeLeft: call.BudgetEnd.Sub(result.Now), LeaseLeft: call.LeaseEnd.Sub(result.Now), MinTime: call.MinTime,
		Fallback: call.Fallback, Digest: api.Digest(call.Turn.Device, call.Tool, call.Fallback, args), Traceparent: call.Trace,
		GatedBy: call.GatedBy(), Consent: c.consentOf(call), SandboxedChat: c.View.IsSandboxedChat(call.Turn), Agent: call.Turn.Owner,
	}
	if call.Decided != nil {
		claimed.ApprovedBy = new(call.Decided.By)
	}
	return claimed, nil
}

// Renew extends the lease of a running call. Once the caller is known to be a
// runner, every refusal has CodeLeaseLost: only that makes a runner stop.
func (c *Calls) Renew(ctx context.Context, who access.Caller, id string, request api.Renew) (api.Renewed, error) {
	call, turnID, err := c.loadForRunner(ctx, who, id)
	if onceward.CodeOf(err) == onceward.CodeNotFound {
		return api.Renewed{}, turn.ErrLeaseLost
	} else if err != nil {
		return api.Renewed{}, err
	}
	renew := turn.Renew{Key: call.Key, Runner: turn.Runner(who.Device), Token: hashOf(request.ExecutionToken)}
	result, err := c.Turns.execute(ctx, who, turnID, turnCommand{Command: renew, cause: "renew"})
	if err != nil {
		return api.Renewed{}, err
	}
	call = result.State.Call(call.Key)
	return api.Renewed{Renewed: true, TimeLeft: call.BudgetEnd.Sub(result.Now), LeaseLeft: call.LeaseEnd.Sub(result.Now)}, nil
}

func (c *Calls) loadForRunner(ctx context.Context, who access.Caller, id string) (call *turn.Call, turnID string, err error) {
	if who.Device == "" {
		if err := who.May(access.Run); err != nil {
			return nil, "", err
		}
	}
	return c.Read.LoadCall(ctx, who, id)
}

// hashOf is how an execution token is kept in the log.
func hashOf(secret string) events.Hash { return sha256.Sum256([]byte(secret)) }
