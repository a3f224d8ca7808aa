package commands

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

const maxPermissions = 50

// AnswerApproval answers a call that needs approval. The first answer wins, and a later one is told which it was.
func (c *Calls) AnswerApproval(ctx context.Context, who access.Caller, id string, request api.Decide) (api.Decided, error) {
	if err := cmp.Or(who.May(access.Decide), checkDecision(request.Decision), checkNote(request), checkPerson(who, request.By)); err != nil {
		return api.Decided{}, err
	}
	call, turnID, err := c.Read.LoadCall(ctx, who, id)
	if err != nil {
		return api.Decided{}, err
	}
	answer, err := c.answer(ctx, who, turnID, call, request.Decision)
	if err != nil {
		return api.Decided{}, err
	}
	answer.QuestionID = request.QuestionID
	var note []store.Payload
	answer.Note, note = c.sealNote(turnID, call, request.Note)
	if request.By != "" {
		name, payload := c.Vault.Seal(content.OfCall(turnID, call.Turn, call.Key), []byte(request.By))
		answer.Person, note = name, append(note, payload)
	}
	result, err := c.Turns.execute(ctx, who, turnID, turnCommand{Command: answer, cause: "decide", content: note, offline: c.Presence.IsOffline(ctx, call.Turn.Device)})
	if err != nil {
		return api.Decided{}, err
	}
	if decided := result.State.Call(call.Key).Decided; decided != nil {
		if decided.Decision == onceward.AllowSandboxed {
			if err := c.answerChatFromSandboxGrants(ctx, call.Turn); err != nil {
				return api.Decided{}, err
			}
		}
		applied := len(result.Events) > 0 && result.Events[0] == events.Data(decided)
		return api.Decided{Decision: decided.Decision, Applied: applied, NotStarted: whyNotStartedThoughAllowed(result.State.Call(call.Key))}, nil
	}
	return api.Decided{Decision: onceward.Skip}, nil
}

func (c *Calls) answer(ctx context.Context, who access.Caller, turnID string, call *turn.Call, decision onceward.Decision) (turn.Answer, error) {
	d, err := c.deviceOf(ctx, turnID, call.Turn)
	if err != nil {
		return turn.Answer{}, err
	}
	answer := turn.Answer{Key: call.Key, Decision: decision, By: onceward.ApprovedByBackend, LocalOnly: d.Approvals == onceward.ApprovalsLocal}
	if who.Role == onceward.RoleSession {
		answer.By = onceward.ApprovedByUser
		if who.ID == d.Session {
			answer.By = onceward.ApprovedByDevice
		}
	}
	if decision == onceward.AllowSandboxed {
		// Even a device whose approvals are local gets this grant. It uses one only if it saw the answer given.
		if answer.HasSandbox = d.HasSandboxFor(call.Tool); c.sandboxGrantFor(turnID, call, call.Assessed) == nil {
			answer.Grant = c.newGrant(live.SandboxScope(call.Turn))
		}
		return answer, nil
	}
	remember := decision == onceward.AllowChat || decision == onceward.AlwaysAllow
	if !remember || answer.LocalOnly || call.State != onceward.AwaitingApproval {
		return answer, nil
	}
	args, err := c.Read.ArgsOf(ctx, turnID, call)
	if err != nil {
		return turn.Answer{}, err
	}
	scope := c.scopeOf(call.Turn, call.CallSubmitted, args)
	if decision == onceward.AlwaysAllow {
		scope.Chat = ""
	}
	var assessed events.Hash
	if call.Assessed != nil {
		assessed = call.Assessed.Scope
	}
	if c.grantBoundTo(turnID, call, scope, assessed) == nil {
		answer.Grant = c.newGrant(scope)
	}
	return answer, nil
}

func (c *Calls) newGrant(scope events.Scope) *events.Grant {
	id, _ := auth.Identify(c.Vault, rand.Text())
	return &events.Grant{ID: id, Scope: scope}
}

// AnswerApprovals is AnswerApproval for several calls of a session's user. It leaves out those that are not
// the user's to decide, or whose question has changed.
func (c *Calls) AnswerApprovals(ctx context.Context, who access.Caller, request api.Permissions) (api.Permitted, error) {
	if n := len(request.Decisions); n < 1 || n > maxPermissions {
		return api.Permitted{}, onceward.Refuse(onceward.CodeInvalid, "decisions must hold 1 to %d entries", maxPermissions)
	}
	for _, permission := range request.Decisions {
		if err := cmp.Or(checkDecision(permission.Decision), checkNote(permission.Answer())); err != nil {
			return api.Permitted{}, err
		}
	}
	permitted, refusal := api.Permitted{Success: true}, turn.ErrNoCall
	for _, permission := range request.Decisions {
		decided, err := c.AnswerApproval(ctx, who, permission.ToolCallID, permission.Answer())
		switch code := onceward.CodeOf(err); {
		case err == nil:
			permitted.Results = append(permitted.Results, api.PermissionResult{ToolCallID: permission.ToolCallID, Decided: decided})
		case code == onceward.CodeForbidden, code == onceward.CodeOutOfDate:
			refusal = err
		case code != onceward.CodeNotFound && code != onceward.CodeNotGated:
			return api.Permitted{}, err
		}
	}
	if len(permitted.Results) == 0 {
		return api.Permitted{}, refusal
	}
	return permitted, nil
}

func checkDecision(decision onceward.Decision) error {
	switch decision {
	case onceward.Allow, onceward.AllowChat, onceward.AlwaysAllow, onceward.AllowSandboxed, onceward.Skip:
		return nil
	default:
		return onceward.Refuse(onceward.CodeInvalid, "decision must be allow, allow_chat, always_allow, allow_sandboxed or skip")
	}
}

func checkPerson(who access.Caller, name string) error {
	if name != "" && who.Role == onceward.RoleSession {
		return onceward.Refuse(onceward.CodeForbidden, "a user answers as themselves; only a backend may set by")
	}
	return checkOptional("by", name)
}
