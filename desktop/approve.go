package desktop

import (
	"cmp"
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/desktop/tool"
)

var (
	errDenied     = errors.New("this computer's policy denies it")
	errUnapproved = errors.New("this computer's policy asks for approval, and it has none")
	errNotLocal   = errors.New("this computer accepts only an approval given on it")
	errAltered    = errors.New("it is not the call that was approved")
)

// onQuestion reviews a call that awaits approval, once. It reports whether the
// call was already being put to the person.
func (e *Executor) onQuestion(id string) (open bool) {
	ctx, withdraw := context.WithCancel(e.working)
	q, isNew := e.questions.add(id, withdraw)
	if !isNew {
		withdraw()
		return e.config.Asker != nil && !q.over.Load()
	}
	turn := e.desk.join()
	e.tasks.Go(func() {
		defer withdraw()
		decision := e.review(ctx, id, turn)
		q.over.Store(true)
		if turn.leave(); decision == "" {
			return
		}
		if _, err := persist(ctx, e, func(ctx context.Context) (api.Permitted, error) {
			return e.device.Permit(ctx, api.Permission{ToolCallID: id, Decision: decision})
		}); refused(err) {
			e.config.Log.Warn().Err(err).Str("call", id).Msg("the server refused the answer")
		}
	})
	return false
}

// review returns the answer of the policy or the person, having journaled it if
// it allows. It returns none if the answer must come from elsewhere, or has.
func (e *Executor) review(ctx context.Context, id string, turn ticket) onceward.Decision {
	call, err := persist(ctx, e, func(ctx context.Context) (api.UndecidedCall, error) { return e.device.UndecidedCall(ctx, id) })
	if err != nil {
		e.questions.forget(id) // if it does still wait, the next pull lists it
		return ""
	}
	question := prompt.Question{CallID: id, Tool: call.ToolName, Args: call.Args, OnceOnly: e.localOnly()}
	if call.Fallback != nil {
		question.Fallback = *call.Fallback
	}
	log := e.config.Log.With().Str("call", id).Str("tool", api.Visible(call.ToolName)).Logger()
	t, verdict, err := e.judge(call.ToolName, call.Args)
	if err != nil {
		log.Warn().Msg("skipped by the policy")
		return onceward.Skip
	}
	// A call that can run nowhere passes this computer's own gate, so that admit can tell the
	// model what is wrong with it. A skip says only that the user declined.
	ownGate := call.GatedBy == onceward.GatedByDevice
	hopeless := question.Fallback != onceward.FallbackBackend && checkArgs(t, call.Args) != nil
	if hopeless && !ownGate {
		log.Warn().Msg("skipped, since its arguments do not fit the tool")
		return onceward.Skip
	}
	decision, byRule := onceward.Allow, ownGate && (verdict == policy.Allow || hopeless)
	if !byRule {
		if decision, err = e.ask(ctx, question, turn); err != nil {
			if ctx.Err() == nil {
				log.Info().Msg("waiting for approval")
			}
			return ""
		}
	}
	if decision != onceward.Skip {
		// The digest is of what was judged and shown, never the server's word for it.
		digest := api.Digest(e.config.DeviceID, question.Tool, question.Fallback, question.Args)
		// If this fails, so will the entry before the action, and the report will say why.
		_ = e.journal.Approve(id, journal.Approval{Digest: digest, ByPerson: !byRule})
	}
	return decision
}

func (e *Executor) ask(ctx context.Context, question prompt.Question, turn ticket) (onceward.Decision, error) {
	if e.config.Asker == nil {
		return "", prompt.ErrNoTerminal
	}
	select {
	case <-turn.seated:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	decision, err := e.config.Asker.Ask(ctx, question)
	if err == nil && decision == "" {
		err = errUnapproved
	}
	return decision, err
}

func (e *Executor) localOnly() bool { return e.config.Policy.Approvals == onceward.ApprovalsLocal }

func checkArgs(t tool.Tool, args api.JSON) error {
	if t.Check == nil {
		return nil
	}
	return t.Check(args)
}

// admit returns the tool of a claimed call, if this computer agrees that it may run.
func (e *Executor) admit(call api.Claimed, local journal.Approval) (tool.Tool, error) {
	t, verdict, err := e.judge(call.ToolName, call.Args)
	digest := api.Digest(e.config.DeviceID, call.ToolName, call.Fallback, call.Args)
	switch err = cmp.Or(err, checkArgs(t, call.Args)); {
	case err != nil:
		return t, err
	case call.Digest != digest, local.Digest != "" && local.Digest != digest:
		return t, errAltered
	case t.Unavailable != "":
		return t, errors.New(t.Unavailable)
	case verdict == policy.Allow:
		return t, nil
	case call.ApprovedBy == nil:
		return t, errUnapproved
	case local.ByPerson:
		return t, nil
	case e.localOnly():
		return t, errNotLocal
	case local.Digest != "" && *call.ApprovedBy == onceward.ApprovedByDevice: // by a rule that has since gone
		return t, errUnapproved
	default:
		return t, nil
	}
}
