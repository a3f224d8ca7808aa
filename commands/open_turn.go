package commands

import (
	"cmp"
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
)

const maxTitleUnits = 1000

var errTooManyTurns = onceward.Refuse(onceward.CodeLimitReached, "an agent key has at most %d open turns; end some", onceward.MaxOpenTurnsOfAgent)

// OpenTurn opens a turn, and binds it to the named device if it may. Asking again for the same does nothing.
func (c *Calls) OpenTurn(ctx context.Context, who access.Caller, id string, request api.OpenTurn) (api.Turn, error) {
	request.User, request.ChatID = cmp.Or(request.User, who.User), cmp.Or(request.ChatID, id)
	if err := cmp.Or(who.May(access.Submit), checkOpenTurn(who, id, request)); err != nil {
		return api.Turn{}, err
	}
	if c.View.UsageOf(who.Owner()).Turns >= onceward.MaxOpenTurnsOfAgent {
		if _, err := c.Read.LoadTurn(ctx, who, id); err != nil { // a repeat opens nothing
			return api.Turn{}, errTooManyTurns
		}
	}
	terms := &events.TurnOpened{
		User: request.User, Chat: request.ChatID, Workspace: request.WorkspaceID, Owner: who.Owner(),
		AskedDevice: request.DeviceID, AskedSession: request.SessionID,
	}
	if err := c.bind(ctx, terms); err != nil {
		return api.Turn{}, err
	}
	open := turnCommand{Command: turn.Open{Terms: terms}, cause: "open_turn"}
	if request.ChatTitle != "" {
		title, payload := c.Vault.Seal(content.OfTurn(id, terms), []byte(request.ChatTitle))
		terms.Title, open.content = title, append(open.content, payload)
	}
	result, err := c.Turns.execute(ctx, who, id, open)
	if err == nil && len(result.Events) == 0 {
		err = c.checkSameTitle(ctx, id, result.State.Opened, request.ChatTitle)
	}
	if err != nil {
		return api.Turn{}, err
	}
	return queries.ShowTurn(id, result.State), nil
}

func (c *Calls) bind(ctx context.Context, terms *events.TurnOpened) error {
	if terms.AskedDevice == "" {
		terms.UnboundReason = device.NoDeviceNamed
		return nil
	}
	d, err := c.Devices.Load(ctx, terms.AskedDevice)
	if err != nil {
		return err
	}
	session, _ := c.View.Session(d.Session)
	if terms.UnboundReason = d.WhyUnbound(terms.User, terms.AskedSession, session, c.Clock.Now()); terms.UnboundReason != "" {
		return nil
	}
	terms.Device = terms.AskedDevice
	return nil
}

func (c *Calls) checkSameTitle(ctx context.Context, id string, opened *events.TurnOpened, title string) error {
	stored, err := c.Vault.Open(ctx, content.OfTurn(id, opened), opened.Title)
	switch {
	case errors.Is(err, content.ErrErased) && !opened.Title.IsZero():
		return nil
	case err != nil && !errors.Is(err, content.ErrErased):
		return err
	case string(stored) != title:
		return turn.ErrOpenedOtherwise
	default:
		return nil
	}
}

func checkOpenTurn(who access.Caller, id string, request api.OpenTurn) error {
	if !who.Reaches(request.User) {
		return onceward.Refuse(onceward.CodeForbidden, "an agent key opens turns only for its own user")
	}
	if request.DeviceID != "" {
		if err := device.CheckID(request.DeviceID); err != nil {
			return err
		}
	}
	return cmp.Or(
		onceward.TurnIDs.Check(id),
		onceward.CheckOpaque("user", request.User),
		onceward.ChatIDs.Check(request.ChatID),
		checkOptional("sessionId", request.SessionID),
		checkOptional("workspaceId", request.WorkspaceID),
		checkUnits("chatTitle", request.ChatTitle, 0, maxTitleUnits),
	)
}
