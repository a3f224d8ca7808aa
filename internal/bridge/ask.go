package bridge

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/prompt"
)

var errNoAnswer = errors.New("the app gave none of the answers that it was offered")

// Ask implements desktop.Asker.
func (a *app) Ask(ctx context.Context, question prompt.Question) (onceward.Decision, error) {
	answer, err := a.Answer(ctx, question)
	return answer.Decision, err
}

// Answer implements desktop.Dialog with the app's own.
func (a *app) Answer(ctx context.Context, q prompt.Question) (api.Decide, error) {
	r := a.open(io.Discard, io.Discard)
	defer a.forget(r)
	ask := askMessage{
		header: header{kindAsk, r.id}, CallID: q.CallID, Tool: q.Tool, Args: q.Args, Fallback: q.Fallback, Question: q.About,
		Why: q.Why, Covers: q.Covers, Folder: q.Folder, Change: q.Change, Sandbox: q.Sandbox, Text: q.Whole(), Decisions: q.Decisions(),
	}
	if !a.send(ctx.Done(), ask) {
		return api.Decide{}, errNoAnswer
	}
	select {
	case message := <-r.replied:
		if message.Decision == onceward.Skip {
			note, _ := api.CutUnits(message.Note, onceward.MaxNoteUnits) // a longer one would cost the refusal
			return api.Decide{Decision: onceward.Skip, Note: note}, nil
		}
		if slices.Contains(ask.Decisions, message.Decision) {
			return api.Decide{Decision: message.Decision}, nil
		}
	case <-ctx.Done():
		a.send(nil, cancelMessage{header: header{kindCancel, r.id}})
	}
	return api.Decide{}, errNoAnswer
}

// Tell implements desktop.Dialog.
func (a *app) Tell(sentence string) { a.send(nil, toldMessage{header{Type: kindTold}, sentence}) }
