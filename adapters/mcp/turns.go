package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/toolset"
)

// Each call has a turn of its own: mcp-ACTION-TERMS-N. ACTION is a digest of the agent, the tool and the tool's
// arguments, and TERMS one of the key and Onceward's other arguments. N counts the earlier calls with both.
// So every node names the same turn, and its stream decides a race. No id holds a time, so no hour has an edge.
//
// A key that joined another's call gets an alias: a turn with no call, whose chat names the turn that has it.
const (
	turnPrefix  = "mcp-"
	aliasPrefix = "alias-of-"
	// doubtPrefix is for the alias of a call whose answer is in doubt.
	doubtPrefix = "doubt-of-"
	callKey     = "call"
	// digestBytes keeps ids short, since a model reads and writes them. Only one agent's requests can collide.
	digestBytes = 8
	// repeatWindow runs from the settlement: an open call is always repeated.
	repeatWindow = onceward.Hour
)

var ownTurnShape = regexp.MustCompile(fmt.Sprintf(`^%s([0-9a-f]{%d}-){2}[0-9]+$`, turnPrefix, 2*digestBytes))

// isOwnTurn tells these turns from any that an agent key opened through the backend API.
func isOwnTurn(id string) bool { return ownTurnShape.MatchString(id) }

// actionOf returns the start of a turn's id, which the turns of identical calls share.
func actionOf(turnID string) string { return turnID[:len(turnPrefix)+2*digestBytes+len("-")] }

// callOf returns the id of the call that a turn has or stands for.
func callOf(turnID, chat string) string {
	for _, prefix := range []string{aliasPrefix, doubtPrefix} {
		if target, isAlias := strings.CutPrefix(chat, prefix); isAlias && isOwnTurn(target) {
			turnID = target
		}
	}
	return onceward.CallID(turnID, callKey)
}

// digest is keyed, so that an id gives nothing away once the arguments are erased.
func (a *agent) digest(text string) string {
	hash := a.Hash(fmt.Sprintf("mcp turn %q%s", a.who.ID, text))
	return hex.EncodeToString(hash[:digestBytes]) + "-"
}

// place is the turn that a request has or is to have.
type place struct {
	turn string
	// call is empty unless the request is a repeat.
	call, desktop string
}

// locate finds a request's place. Naming the desktop that a call went to anyway does not make another request.
func (a *agent) locate(ctx context.Context, r toolset.Request) (place, error) {
	action, terms := r.Action(), r.Terms()
	prefix := turnPrefix + a.digest(action)
	if r.Key == "" {
		return place{turn: a.newTurnID(prefix)}, nil
	}
	first, err := a.firstUnspent(ctx, prefix+a.digest(action+terms))
	if err != nil || r.Desktop == "" || first.desktop == r.Desktop {
		return first, err
	}
	own, err := a.firstUnspent(ctx, prefix+a.digest(action+terms+r.Desktop))
	if first.call == "" && own.call == "" {
		return first, err
	}
	return own, err
}

func (a *agent) newTurnID(action string) string { return action + a.digest(rand.Text()) + "0" }

// firstUnspent returns the first of the turns with a prefix that is not spent. They are spent in order, so it can halve.
func (a *agent) firstUnspent(ctx context.Context, prefix string) (place, error) {
	var err error
	places := map[int]place{}
	unspent := func(n int) bool {
		found, spent, failure := a.inspect(ctx, prefix+strconv.Itoa(n))
		places[n], err = found, cmp.Or(err, failure)
		return err != nil || !spent
	}
	bound := 1
	for !unspent(bound - 1) {
		bound *= 2
	}
	first := sort.Search(bound-1, unspent)
	return places[first], err
}

// inspect also reports whether a turn is spent, being past its window or closed with no call.
func (a *agent) inspect(ctx context.Context, turnID string) (_ place, spent bool, err error) {
	vacant := place{turn: turnID}
	// The turn is read first: had it been read second, a call could come and end between the two.
	t, err := a.Calls.Turn(ctx, a.who, turnID)
	if errors.Is(err, turn.ErrNoTurn) {
		return vacant, false, nil
	} else if err != nil {
		return vacant, false, err
	}
	id := callOf(turnID, t.ChatID)
	call, _, err := a.Calls.LoadCall(ctx, a.who, id)
	if errors.Is(err, turn.ErrNoCall) {
		return vacant, t.State != onceward.TurnIsOpen, nil
	} else if err != nil {
		return vacant, false, err
	}
	return place{turnID, id, call.Turn.Device}, !call.IsOpen() && a.Clock.Now().Sub(call.SettledAt) > repeatWindow, nil
}

func (a *agent) openTurn(ctx context.Context, id, desktop, chat string) error {
	opened, err := a.Commands.OpenTurn(ctx, a.who, id, api.OpenTurn{DeviceID: desktop, ChatID: chat})
	if errors.Is(err, turn.ErrOpenedOtherwise) { // by an earlier try: yesterday, or for a desktop that has gone since
		opened, err = a.Calls.Turn(ctx, a.who, id)
	}
	switch {
	case err != nil || opened.DeviceID == desktop:
		return err
	case opened.Bound:
		return onceward.Refuse(onceward.CodeMismatch, "an earlier try with this %s was for another desktop; use a new key", toolset.KeyArg)
	default: // the backend would run an unbound turn's call
		a.endTurn(ctx, id)
		return onceward.Refuse(onceward.CodeNotFound, "the desktop cannot take calls (%s); tell the user to check the desktop app", *opened.UnboundReason)
	}
}

// openAlias opens a turn that stands for a call.
func (a *agent) openAlias(ctx context.Context, id, prefix, call string) error {
	target, _ := onceward.SplitCallID(call)
	_, err := a.Commands.OpenTurn(ctx, a.who, id, api.OpenTurn{ChatID: prefix + target})
	return err
}

func (a *agent) endTurn(ctx context.Context, id string) {
	_, _ = a.Commands.EndTurn(ctx, a.who, id) // if it fails, the turn goes idle
}

// undelivered returns the agent's calls that are open or whose settlement it has not had, by the turn that is open for each.
func (a *agent) undelivered() map[string]string {
	calls := map[string]string{}
	for _, t := range a.Calls.OpenTurns(a.who) {
		if isOwnTurn(t.ID) {
			calls[t.ID] = callOf(t.ID, t.Value.Chat)
		}
	}
	return calls
}

func (a *agent) markDelivered(ctx context.Context, call string) {
	for turnID, id := range a.undelivered() {
		if id == call {
			a.endTurn(ctx, turnID)
		}
	}
}

// keepUndelivered sees to it that an alias is open for a call. Its own turn would not outlast a Stop of the chat.
func (a *agent) keepUndelivered(ctx context.Context, prefix, call string) {
	own, _ := onceward.SplitCallID(call)
	for turnID, id := range a.undelivered() {
		if id == call && turnID != own {
			return
		}
	}
	_ = a.openAlias(ctx, a.newTurnID(actionOf(call)), prefix, call) // there is nobody to tell
}
