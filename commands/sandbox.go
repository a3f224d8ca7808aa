package commands

import (
	"context"
	"math"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

// sandboxGrantToTry returns the grant of allow_sandboxed to try on a call that is being submitted, or nil.
// Only the device knows whether the call is in the grant's folder. It gives the call back if not.
func (c *Calls) sandboxGrantToTry(who access.Caller, opened *events.TurnOpened, d device.Device, call *events.CallSubmitted) *events.Grant {
	if call.Gate == "" || !d.HasSandboxFor(call.Tool) || !turn.SandboxMayCover(call) {
		return nil
	}
	if grants := c.View.GrantsFor(live.SandboxScope(opened), who.Grantee()); len(grants) > 0 {
		return &grants[0].Grant
	}
	return nil
}

// sandboxGrantFor returns the grant of allow_sandboxed that covers an open call which its device assessed so, or nil.
func (c *Calls) sandboxGrantFor(turnID string, call *turn.Call, assessed *events.CallAssessed) *events.Grant {
	if assessed == nil || assessed.Sandbox == (events.Hash{}) {
		return nil
	}
	return c.grantBoundTo(turnID, call, live.SandboxScope(call.Turn), assessed.Sandbox)
}

// answerFromSandboxGrant answers a waiting call if a grant of allow_sandboxed covers it, and returns the call as it then stands.
//
// It is tried after a call is assessed, and on the waiting calls after a grant is made. Each of the two
// commits before it looks for the other, so when they race, at least one finds both.
func (c *Calls) answerFromSandboxGrant(ctx context.Context, turnID string, call *turn.Call) (*turn.Call, error) {
	grant := c.sandboxGrantFor(turnID, call, call.Assessed)
	if grant == nil || call.State != onceward.AwaitingApproval {
		return call, nil
	}
	result, err := c.Turns.execute(ctx, access.Server(), turnID, turnCommand{
		Command: turn.ApplySandboxGrant{Key: call.Key, Grant: grant, Folder: call.Assessed.Sandbox},
		cause:   "apply_grant", offline: c.Presence.IsOffline(ctx, call.Turn.Device),
	})
	if err != nil {
		return call, err
	}
	return result.State.Call(call.Key), nil
}

// answerChatFromSandboxGrants answers the waiting calls of a turn's chat that its grants of allow_sandboxed cover.
func (c *Calls) answerChatFromSandboxGrants(ctx context.Context, opened *events.TurnOpened) error {
	inChat := func(call *live.Call) bool {
		return call.OffersSandbox() && live.SandboxScope(call.Turn) == live.SandboxScope(opened)
	}
	for _, waiting := range c.View.Undecided(opened.User, 0, math.MaxInt, inChat) {
		if _, err := c.answerFromSandboxGrant(ctx, waiting.TurnID(), waiting.Call); err != nil {
			return err
		}
	}
	return nil
}

// endingSandboxGrants makes a Stop, and withdraws the grants of allow_sandboxed of a user's chat, or of all their chats
// if chat is empty. It withdraws before the Stop, so that no new turn can use them meanwhile, and again after
// it, because until then a waiting call could be answered and make another. An agent key ends only its own.
func (c *Calls) endingSandboxGrants(ctx context.Context, who access.Caller, user, chat string, stop func() error) error {
	withdraw := func() error {
		for _, grant := range c.View.ListGrants(user) {
			scope, mayEnd := grant.Value.Scope, who.Reaches(user) && (who.Owner() == "" || who.Owner() == grant.Value.Grantee.Agent)
			if !mayEnd || !scope.IsSandbox() || chat != "" && scope.Chat != chat {
				continue
			}
			if err := c.Grants.withdraw(ctx, who, grant.Value, "stop"); err != nil {
				return err
			}
		}
		return nil
	}
	// A failure to withdraw must not keep anything from being stopped. The second attempt reports it.
	_ = withdraw()
	if err := stop(); err != nil {
		return err
	}
	return withdraw()
}
