package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

const maxPermissions = 50

// Decide answers a call that needs approval. The first answer wins, and a later one is told which it was.
func (b *Broker) Decide(ctx context.Context, who Caller, id string, request api.Decide) (api.Decided, error) {
	if err := cmp.Or(who.May(access.Decide), checkDecision(request.Decision)); err != nil {
		return api.Decided{}, err
	}
	call, turnID, err := b.LoadCall(ctx, who, id)
	if err != nil {
		return api.Decided{}, err
	}
	answer, err := b.answer(ctx, who, turnID, call, request.Decision)
	if err != nil {
		return api.Decided{}, err
	}
	result, err := b.onTurn(ctx, who, turnID, turnCommand{Command: answer, cause: "decide", offline: b.isOffline(ctx, call.Turn.Device)})
	if err != nil {
		return api.Decided{}, err
	}
	if decided := result.State.Call(call.Key).Decided; decided != nil {
		return api.Decided{Decision: decided.Decision, Applied: len(result.Events) > 0 && result.Events[0] == events.Data(decided)}, nil
	}
	return api.Decided{Decision: onceward.Skip}, nil
}

func (b *Broker) answer(ctx context.Context, who Caller, turnID string, call *turn.Call, decision onceward.Decision) (turn.Answer, error) {
	d, err := b.deviceOf(ctx, turnID, call.Turn)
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
	remember := decision == onceward.AllowChat || decision == onceward.AlwaysAllow
	if !remember || answer.LocalOnly || call.State != onceward.AwaitingApproval {
		return answer, nil
	}
	args, err := b.argsOf(ctx, turnID, call)
	if err != nil {
		return turn.Answer{}, err
	}
	scope := b.scopeOf(call.Turn, call.CallSubmitted, args)
	if decision == onceward.AlwaysAllow {
		scope.Chat = ""
	}
	if b.view.GrantFor(scope) == nil {
		id, _ := b.identify(rand.Text())
		answer.Grant = &events.Grant{ID: id, Scope: scope}
	}
	return answer, nil
}

// Permit is Decide for several calls of a session's user. It leaves out those that are not the user's to decide.
func (b *Broker) Permit(ctx context.Context, who Caller, request api.Permissions) (api.Permitted, error) {
	if n := len(request.Decisions); n < 1 || n > maxPermissions {
		return api.Permitted{}, onceward.Refuse(onceward.CodeInvalid, "decisions must hold 1 to %d entries", maxPermissions)
	}
	for _, permission := range request.Decisions {
		if err := checkDecision(permission.Decision); err != nil {
			return api.Permitted{}, err
		}
	}
	permitted, refusal := api.Permitted{Success: true}, turn.ErrNoCall
	for _, permission := range request.Decisions {
		decided, err := b.Decide(ctx, who, permission.ToolCallID, api.Decide{Decision: permission.Decision})
		switch code := onceward.CodeOf(err); {
		case err == nil:
			permitted.Results = append(permitted.Results, api.PermissionResult{ToolCallID: permission.ToolCallID, Decided: decided})
		case code == onceward.CodeForbidden:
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

// Approvals lists the calls that await approval, oldest first, each with its
// arguments. A page ends early rather than grow past the limit of a body.
func (b *Broker) Approvals(ctx context.Context, who Caller, user string, paging api.Paging) (page api.Page[api.Call], err error) {
	size, err := PageSize(paging)
	after, badCursor := strconv.ParseInt(cmp.Or(paging.Cursor, "0"), 10, 64)
	if badCursor != nil {
		err = onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this list gave")
	}
	if err := cmp.Or(who.May(access.Read), err); err != nil {
		return page, err
	}
	now, bytes := b.Now(), 0
	undecided := b.view.Undecided(events.Position(after), size+1, func(call *live.Call) bool {
		return who.Sees(call.Turn) && (user == "" || user == call.Turn.User) && !call.IsOverdue(now)
	})
	for i, call := range undecided {
		if bytes += call.Args.Size; i == size || bytes > onceward.MaxBodyBytes {
			page.NextCursor = strconv.FormatInt(int64(undecided[i-1].Submitted), 10)
			break
		}
		turnID, _ := onceward.SplitCallID(call.ID)
		shown, err := b.ShowCall(ctx, turnID, call.Call)
		if err != nil {
			return api.Page[api.Call]{}, err
		}
		page.Items = append(page.Items, shown)
	}
	return page, nil
}

func checkDecision(decision onceward.Decision) error {
	switch decision {
	case onceward.Allow, onceward.AllowChat, onceward.AlwaysAllow, onceward.Skip:
		return nil
	default:
		return onceward.Refuse(onceward.CodeInvalid, "decision must be allow, allow_chat, always_allow or skip")
	}
}
