package bridge

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/desktop/prompt"
)

var errNoAnswer = errors.New("the app gave none of the answers that it was offered")

// Ask implements desktop.Asker with the app's own dialog.
func (a *app) Ask(ctx context.Context, question prompt.Question) (onceward.Decision, error) {
	r := a.open(io.Discard, io.Discard)
	defer a.forget(r)
	ask := askOf(question)
	ask.header = header{kindAsk, r.id}
	if !a.send(ctx.Done(), ask) {
		return "", errNoAnswer
	}
	select {
	case message := <-r.replied:
		if slices.Contains(ask.Decisions, message.Decision) {
			return message.Decision, nil
		}
	case <-ctx.Done():
		a.send(nil, cancelMessage{header: header{kindCancel, r.id}})
	}
	return "", errNoAnswer
}

func askOf(q prompt.Question) askMessage {
	ask := askMessage{
		CallID: q.CallID, Tool: q.Tool, Args: q.Args, Fallback: q.Fallback, Why: q.Why, Text: q.String(),
		Decisions: []onceward.Decision{onceward.Allow, onceward.Skip},
	}
	if !q.OnceOnly {
		ask.Covers, ask.Decisions = q.Covers, append(ask.Decisions, onceward.AllowChat, onceward.AlwaysAllow)
	}
	return ask
}
