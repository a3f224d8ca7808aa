package desktop

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/prompt"
)

// parallelFetches is how many undecided calls are examined at once. Each may have 1 MiB of arguments.
const parallelFetches = 4

// onQuestion reviews a call that awaits approval, once. It reports whether the
// call was already being put to the person.
func (e *Executor) onQuestion(id string) (open bool) {
	ctx, withdraw := context.WithCancel(e.working)
	q, isNew := e.questions.add(id, withdraw)
	if !isNew {
		withdraw()
		return e.config.Asker != nil && !q.over.Load()
	}
	fetch, turn := e.fetchQueue.join(), e.promptQueue.join() // here, to keep the calls' order
	e.tasks.Go(func() {
		defer withdraw()
		answer, byPerson, err := e.review(ctx, id, fetch, turn)
		if q.over.Store(true); err != nil {
			e.questions.remove(id, q) // if it does still wait, the next pull lists it
		}
		defer turn.leave()
		dialog, tells := e.config.Asker.(Dialog)
		if tells = tells && byPerson; !tells {
			turn.leave()
		}
		if answer.Decision == "" {
			return
		}
		if outcome := e.permit(ctx, id, answer); tells {
			dialog.Tell(outcome)
		}
	})
	return false
}

// permit sends an answer to the server, and says in a sentence what came of it.
func (e *Executor) permit(ctx context.Context, id string, answer api.Decide) (outcome string) {
	reply, err := persist(ctx, e, func(ctx context.Context) (api.Permitted, error) {
		return e.device.Permit(ctx, api.Permission{ToolCallID: id, Decision: answer.Decision, QuestionID: answer.QuestionID, Note: answer.Note})
	})
	switch {
	case onceward.CodeOf(err) == onceward.CodeOutOfDate:
		return prompt.OutOfDate(id)
	case refused(err):
		e.config.Log.Warn().Err(err).Str("call", id).Msg("the server refused the answer")
		return "The server refused the answer to call " + id + "."
	case err != nil || len(reply.Results) == 0:
		return "The server has not confirmed the answer to call " + id + "."
	default:
		return prompt.Outcome(id, answer.Decision, reply.Results[0].Decided)
	}
}

// review returns the answer of the policy or the person, having journaled it if
// it allows. It returns none if the answer must come from elsewhere, or has, and
// an error if it could not read the call.
func (e *Executor) review(ctx context.Context, id string, fetch, turn ticket) (answer api.Decide, byPerson bool, err error) {
	call, err := e.examine(ctx, id, fetch)
	if err == nil && call.decision == "" && !call.isAnswered && e.config.Asker != nil && !turn.isReady() {
		// Its turn may be an hour away. Its arguments are not kept that long, and its folder may change.
		if turn.wait(ctx) != nil {
			return answer, false, nil
		}
		call, err = e.examine(ctx, id, e.fetchQueue.join())
	}
	if err != nil || call.isAnswered {
		return answer, false, err
	}
	if byPerson = call.decision == ""; byPerson {
		answer = e.ask(ctx, call.Question)
		call.decision = answer.Decision
	}
	if call.decision != "" && call.decision != onceward.Skip {
		// The digest is of what was judged and shown, never the server's word for it.
		digest := api.Digest(e.config.DeviceID, call.Tool, call.Fallback, call.Args)
		approval := journal.Approval{Digest: digest, Scope: call.scope, FileVersion: call.fileVersion, ByPerson: byPerson}
		// If these fail, so will the entry before the action, and the report will say why.
		if call.decision == onceward.AllowSandboxed {
			approval.Sandboxed, approval.FileVersion = true, "" // it covers any change to an ordinary file
			_ = e.config.Answers.recordSandbox(call.chat, call.Sandbox)
		}
		_ = e.journal.Approve(id, approval)
	}
	return api.Decide{Decision: call.decision, QuestionID: call.questionID, Note: answer.Note}, byPerson, nil
}

// examined is an undecided call, and the policy's answer if it has one.
type examined struct {
	prompt.Question
	chat, scope, fileVersion string
	decision                 onceward.Decision
	// questionID keeps an answer that is sent again, after a lost reply, from answering a later question.
	questionID string
	// isAnswered is set if the call no longer waits, as when a grant has answered it.
	isAnswered bool
}

// examine reads an undecided call and judges it. If that leaves it to a person, it
// tells the server what the call would do here, since they may answer from anywhere.
func (e *Executor) examine(ctx context.Context, id string, fetch ticket) (examined, error) {
	defer fetch.leave()
	if err := fetch.wait(ctx); err != nil {
		return examined{}, err
	}
	call, err := persist(ctx, e, func(ctx context.Context) (api.UndecidedCall, error) { return e.device.UndecidedCall(ctx, id) })
	if err != nil {
		return examined{}, err
	}
	j, denial := e.judgeUndecided(call)
	x := examined{chat: call.ChatID, questionID: call.QuestionID, scope: j.assessment().Scope, Question: prompt.Question{
		CallID: id, Tool: call.ToolName, Args: call.Args, About: call.Question, OnceOnly: e.localOnly(),
	}}
	if call.Fallback != nil {
		x.Fallback = *call.Fallback
	}
	log := e.config.Log.With().Str("call", id).Str("tool", api.Visible(call.ToolName)).Logger()
	ownGate, hereOnly := call.GatedBy == onceward.GatedByDevice, x.Fallback != onceward.FallbackBackend
	badArgs := hereOnly && j.checkArgs(call.Args) != nil
	switch {
	case denial != nil:
		log.Warn().Msg("skipped by the policy")
		x.decision = onceward.Skip
	case ownGate && (badArgs || hereOnly && j.Err != nil):
		// It cannot run as things stand. A skip would say that the user declined; let
		// through, it is refused by admit, which tells the model what is wrong.
		x.decision = onceward.Allow
	case badArgs:
		log.Warn().Msg("skipped, since its arguments do not fit the tool")
		x.decision = onceward.Skip
	case ownGate && j.Verdict == policy.Allow && j.Err == nil:
		x.decision = onceward.Allow
	default:
		entry, _ := e.lookup(id) // it only adds to the wording
		assessment := withReason(e.preview(j, call.Args), entry)
		x.Question, x.fileVersion = x.Assessed(assessment), assessment.FileVersion()
		var asked api.Asked
		asked, err = persist(ctx, e, func(ctx context.Context) (api.Asked, error) {
			return e.device.Ask(ctx, id, api.Ask{Assessment: assessment})
		})
		x.questionID = cmp.Or(asked.QuestionID, x.questionID)
		if x.isAnswered = err == nil && asked.State != onceward.AwaitingApproval; refused(err) {
			err = nil // the person here can be asked all the same
		}
	}
	return x, err
}

// ask returns the answer of the person at this computer, if they give one.
func (e *Executor) ask(ctx context.Context, question prompt.Question) api.Decide {
	var answer api.Decide
	var err error
	if dialog, isDialog := e.config.Asker.(Dialog); isDialog {
		answer, err = dialog.Answer(ctx, question)
	} else if e.config.Asker != nil && ctx.Err() == nil {
		answer.Decision, err = e.config.Asker.Ask(ctx, question)
	}
	if err == nil && answer.Decision != "" {
		return answer
	}
	if ctx.Err() == nil {
		e.config.Log.Info().Str("call", question.CallID).Str("tool", api.Visible(question.Tool)).Msg("waiting for approval")
		if e.config.Asker == nil && e.config.Notify != nil {
			e.config.Notify(question)
		}
	}
	return api.Decide{}
}
