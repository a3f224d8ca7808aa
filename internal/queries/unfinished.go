package queries

import (
	"context"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections/live"
)

// Unfinished returns the ids of the calls that who may know of and that are under way, oldest first: those
// that are open and wait for no person, and those that are settled but may still be running.
func (c *Calls) Unfinished(who access.Caller) (ids []string) {
	for _, call := range c.View.ListCalls(who.User, func(call *live.Call) bool {
		return who.Sees(call.Turn) && call.State != onceward.AwaitingApproval
	}) {
		ids = append(ids, call.ID)
	}
	return ids
}

// AwaitLeaving returns once a call is in any state but left, or after wait.For. It reads no content.
func (c *Calls) AwaitLeaving(ctx context.Context, who access.Caller, id string, left onceward.State, wait Wait) error {
	movedOn := func(state onceward.State) bool { return state != left }
	return c.blockUntil(ctx, who, []string{id}, movedOn, wait, func() (bool, time.Duration, error) {
		call, open := c.OpenCall(who, id)
		return !open || movedOn(call.State), 0, nil
	})
}

// Subject returns what names a call in a list, as in api.CallSummary.
func (c *Calls) Subject(ctx context.Context, turnID string, call *turn.Call) (string, error) {
	from := &source{ctx: ctx, vault: c.Vault, place: content.OfCall(turnID, call.Turn, call.Key)}
	subject := conversation.Subject(call.CallSubmitted, from.Content)
	return subject, from.err
}
