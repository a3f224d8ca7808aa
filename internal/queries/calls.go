package queries

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Calls reads turns and their calls.
type Calls struct {
	Questions *Questions
	Turns     Loader[turn.Turn]
	Slots     *Slots
	Auth      *auth.Authenticator
	View      *live.View
	Vault     *content.Vault
	Clock     store.Clock
	Waiters   *notify.Waiters
	// Hints is nil unless other nodes share the store.
	Hints store.OutputHints
	// Draining is closed when the node begins to shut down, which ends every wait.
	Draining <-chan struct{}
}

// Turn returns a turn, with the receipt of its Stop.
func (c *Calls) Turn(ctx context.Context, who access.Caller, id string) (api.Turn, error) {
	if err := cmp.Or(who.May(access.Read), onceward.TurnIDs.Check(id)); err != nil {
		return api.Turn{}, err
	}
	t, err := c.Turns.Load(ctx, id)
	if err != nil {
		return api.Turn{}, err
	}
	if stoppedEarly := t.Opened == nil && t.State() == onceward.TurnIsStopped && who.User == ""; !stoppedEarly && !who.Sees(t.Opened) {
		return api.Turn{}, turn.ErrNoTurn
	}
	return ShowTurn(id, t), nil
}

// Args returns a call's arguments, or nil if they were erased.
func (c *Calls) Args(ctx context.Context, who access.Caller, id string) (api.JSON, error) {
	if err := who.May(access.Read); err != nil {
		return nil, err
	}
	call, turnID, err := c.LoadCall(ctx, who, id)
	if err != nil {
		return nil, err
	}
	return content.UnlessErased(c.ArgsOf(ctx, turnID, call))
}

// LoadTurn returns a turn that who may know of.
func (c *Calls) LoadTurn(ctx context.Context, who access.Caller, id string) (turn.Turn, error) {
	if err := onceward.TurnIDs.Check(id); err != nil {
		return turn.Turn{}, err
	}
	t, err := c.Turns.Load(ctx, id)
	if err == nil && !who.Sees(t.Opened) {
		return turn.Turn{}, turn.ErrNoTurn
	}
	return t, err
}

// LoadCall returns the state of a call that who may know of, and the id of its turn.
func (c *Calls) LoadCall(ctx context.Context, who access.Caller, id string) (call *turn.Call, turnID string, err error) {
	turnID, key := onceward.SplitCallID(id)
	t, err := c.LoadTurn(ctx, who, turnID)
	if err != nil && onceward.CodeOf(err) == "" {
		return nil, "", err
	}
	if call = t.Call(key); call == nil {
		return nil, "", turn.ErrNoCall
	}
	return call, turnID, nil
}

// OpenTurns lists the turns of an agent key that take calls. It lists none for any other caller.
func (c *Calls) OpenTurns(who access.Caller) []live.Entry[*events.TurnOpened] {
	if who.Owner() == "" {
		return nil
	}
	return c.View.ListTurnsOfAgent(who.Owner())
}

// OpenCall returns a call that is not settled, if who may know of it. It reads no store.
func (c *Calls) OpenCall(who access.Caller, id string) (call *turn.Call, open bool) {
	if known, found := c.View.Call(id); found && known.IsOpen() && who.Sees(known.Turn) {
		return known.Call, true
	}
	return nil, false
}
