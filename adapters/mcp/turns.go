package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/queries"
)

// Each call has a turn of its own, whose id is a digest of the agent and its request, and a
// count of the earlier calls with that digest. So every node names the same
// turn, and its stream decides a race. No id holds a time, so no hour has an edge.
const (
	turnPrefix = "mcp-"
	callKey    = "call"
	// repeatWindow runs from the settlement: an open call is always repeated.
	repeatWindow = onceward.Hour
	sweepEvery   = time.Minute
)

var ownTurnShape = regexp.MustCompile(`^` + turnPrefix + `[0-9a-f]{32}-[0-9]+$`)

func (a agent) submit(ctx context.Context, name string, args api.JSON) (api.Call, error) {
	var own struct {
		Key     string `json:"idempotencyKey"`
		Desktop string `json:"desktopId"`
	}
	if api.Unmarshal(args, &own) != nil {
		return api.Call{}, onceward.Refuse(onceward.CodeInvalid, "%s and %s must be strings", keyArg, desktopArg)
	}
	if err := onceward.CheckOpaque(keyArg, own.Key); err != nil {
		return api.Call{}, err
	}
	turnID, repeat, err := a.findTurn(ctx, name, args)
	if err != nil {
		return api.Call{}, err
	}
	if repeat {
		call, err := a.Calls.Call(ctx, a.who, onceward.CallID(turnID, callKey), queries.Wait{Quota: a.share})
		call.Repeat = true
		return call, err
	}
	desktop, err := a.choose(ctx, own.Desktop)
	if err != nil {
		return api.Call{}, err
	}
	tool, err := toolOf(desktop, name)
	if err != nil {
		return api.Call{}, err
	}
	if err := a.openTurn(ctx, turnID, desktop.ID); err != nil {
		return api.Call{}, err
	}
	return a.Commands.Submit(ctx, a.who, turnID, api.Submit{Key: callKey, Tool: tool.Name, Args: toolArgs(args, tool)}, queries.Wait{Quota: a.share})
}

func (a agent) openTurn(ctx context.Context, id, desktop string) error {
	// MCP has no chats. One a key and day bounds what "allow in this chat" covers.
	chat := turnPrefix + a.who.ID + "-" + a.Clock.Now().Time().Format(time.DateOnly)
	opened, err := a.Commands.OpenTurn(ctx, a.who, id, api.OpenTurn{DeviceID: desktop, ChatID: chat})
	if errors.Is(err, turn.ErrOpenedOtherwise) { // by an earlier try: yesterday, or for a desktop that has gone since
		opened, err = a.Calls.Turn(ctx, a.who, id)
	}
	switch {
	case err != nil || opened.DeviceID == desktop:
		return err
	case opened.Bound:
		return onceward.Refuse(onceward.CodeMismatch, "an earlier try with this %s was for another desktop; use a new key", keyArg)
	default: // the backend would run an unbound turn's call
		a.endTurn(ctx, id)
		return onceward.Refuse(onceward.CodeNotFound, "the desktop cannot take calls (%s); tell the user to check the desktop app", *opened.UnboundReason)
	}
}

// findTurn returns the turn of the call that a request repeats, or else the turn that its call is to have.
func (a agent) findTurn(ctx context.Context, name string, args api.JSON) (id string, repeat bool, err error) {
	// Keyed, so that the id gives nothing away once the arguments are erased.
	digest := a.Hash(fmt.Sprintf("mcp turn %q%q%s", a.who.ID, name, api.Canonical(args)))
	prefix := fmt.Sprintf("%s%x-", turnPrefix, digest[:16])

	// Turns are spent in order, so the first that is not can be found by halving.
	unspent := func(n int) bool {
		spent, _, failure := a.inspect(ctx, prefix+strconv.Itoa(n))
		err = cmp.Or(err, failure)
		return err != nil || !spent
	}
	bound := 1
	for !unspent(bound - 1) {
		bound *= 2
	}
	id = prefix + strconv.Itoa(sort.Search(bound-1, unspent))
	_, repeat, failure := a.inspect(ctx, id)
	return id, repeat, cmp.Or(err, failure)
}

// inspect reports whether a turn is spent, being past its window or closed with no call, and whether it has its call.
func (a agent) inspect(ctx context.Context, turnID string) (spent, called bool, err error) {
	// The turn is read first: had it been read second, a call could come and end between the two.
	t, err := a.Calls.Turn(ctx, a.who, turnID)
	if errors.Is(err, turn.ErrNoTurn) {
		return false, false, nil
	} else if err != nil {
		return false, false, err
	}
	call, _, err := a.Calls.LoadCall(ctx, a.who, onceward.CallID(turnID, callKey))
	if errors.Is(err, turn.ErrNoCall) {
		return t.State != onceward.TurnIsOpen, false, nil
	} else if err != nil {
		return false, false, err
	}
	return !call.IsOpen() && a.Clock.Now().Sub(call.SettledAt) > repeatWindow, true, nil
}

// isOwnTurn tells these turns from any that an agent key opened through the backend API.
func isOwnTurn(id string) bool { return ownTurnShape.MatchString(id) }

func (a agent) endTurn(ctx context.Context, id string) {
	if isOwnTurn(id) {
		_, _ = a.Commands.EndTurn(ctx, a.who, id) // if it fails, a sweep ends the turn
	}
}

// Run ends the turns whose agents never came back, until ctx ends.
func (h *Handler) Run(ctx context.Context) error {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for idle := map[string]bool{}; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			idle = h.sweep(ctx, idle)
		}
	}
}

// sweep returns the turns that have no open call, and ends those that had none
// at the last sweep either. A turn that is seen only once may be about to get its call.
func (h *Handler) sweep(ctx context.Context, wereIdle map[string]bool) (idle map[string]bool) {
	idle = map[string]bool{}
	for _, t := range h.config.Calls.OpenTurns(access.Server()) {
		if !isOwnTurn(t.ID) || t.Value.Owner == "" {
			continue
		}
		if _, open := h.config.Calls.OpenCall(access.Server(), onceward.CallID(t.ID, callKey)); open {
			continue
		}
		if idle[t.ID] = true; wereIdle[t.ID] {
			_, _ = h.config.Commands.EndTurn(ctx, access.Server(), t.ID) // if it fails, the next sweep tries again
		}
	}
	return idle
}
