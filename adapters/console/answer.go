package console

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/queries"
)

// pickupWait is how long an answer waits for the device to take the call, so as to say whether it did.
const pickupWait = onceward.Second

// giveBackWait is how long it then waits for the device to give the call back, as it does if the file or folder has changed.
const giveBackWait = onceward.Second / 2

const errAsksAgain = setback("The call asks again, because what it would do has changed. Read it once more.")

func (c *Console) decide(v visit) (string, error) {
	id, asked := v.PathValue("id"), api.Decide{Decision: onceward.Decision(v.PostFormValue("decision")), QuestionID: v.PostFormValue("seen")}
	if asked.Decision == onceward.Skip {
		asked.Note = v.PostFormValue("note")
	}
	decided, err := c.config.Commands.Calls.AnswerApproval(v.Context(), v.who, id, asked)
	if err == nil && !decided.Applied {
		err = c.checkRepeat(v, id, asked.Decision)
	}
	switch {
	case onceward.CodeOf(err) == onceward.CodeOutOfDate:
		return "", errAsksAgain
	case err != nil:
		return "", err
	case asked.Decision == onceward.Skip:
		return "Skipped. The call will not run.", nil
	default:
		return c.afterAllowing(v, id, asked.Decision)
	}
}

// checkRepeat returns nil if the answer that stands is this visitor's own and the same, as after a double press.
func (c *Console) checkRepeat(v visit, id string, asked onceward.Decision) error {
	story, err := c.config.Queries.History.CallStory(v.Context(), v.who, id, api.Moment{})
	if err != nil {
		return err
	}
	switch call := story.Call; {
	case call.Decided == nil && call.IsOpen():
		return errAsksAgain
	case call.Decided == nil:
		return setback("Too late: the call did not start, because " + call.Why() + ".")
	case call.Decided.Decision == asked && story.Tell(c.config.Clock.Now()).Actors.Decided == v.who.Actor():
		return nil
	case call.Decided.Decision == onceward.Skip:
		return setback("Too late: the call was already skipped, and did not start.")
	default:
		return setback("Too late: the call was already allowed. You can stop it on its page.")
	}
}

// afterAllowing says what has really become of a call that the visitor allowed.
func (c *Console) afterAllowing(v visit, id string, decision onceward.Decision) (string, error) {
	allowed := "Allowed, and remembered."
	if decision == onceward.Allow {
		allowed = "Allowed."
	}
	calls := c.config.Queries.Calls
	// The answer is recorded, so a wait that is refused only makes the news older.
	_ = calls.AwaitLeaving(v.Context(), v.who, id, onceward.Offered, queries.Wait{For: pickupWait, Ticket: v.ticket})
	_ = calls.AwaitLeaving(v.Context(), v.who, id, onceward.Running, queries.Wait{For: giveBackWait, Ticket: v.ticket})
	call, _, err := calls.LoadCall(v.Context(), v.who, id)
	if err != nil {
		return "", err
	}
	device, err := c.directory(v).find(call.Turn.Device)
	switch {
	case err != nil:
		return "", err
	case call.State == onceward.Running:
		return allowed + " It is running.", nil
	case call.State == onceward.AwaitingApproval:
		return "", errAsksAgain
	case call.State == onceward.Queued:
		return allowed + " It waits its turn.", nil
	case call.IsOpen() && call.Runner() == turn.Backend:
		return allowed + " It waits for the backend to run it.", nil
	case call.IsOpen() && call.WhenOffline == onceward.WaitForDevice:
		return allowed + " It runs when " + nameOf(device) + " picks it up.", nil
	case call.IsOpen():
		return allowed + " " + nameOf(device) + " has not picked it up yet, and must within " + duration(max(0, call.Deadline.Sub(c.config.Clock.Now()))) + ".", nil
	case call.Settled.Outcome != onceward.NotStarted:
		return allowed + " Its outcome: " + words(call.Settled.Outcome) + ".", nil
	case call.Settled.Report != nil:
		return "", setback("You allowed it, but it did not run: the computer refused it.")
	default:
		return "", setback("You allowed it, but it did not run: " + call.Why() + ".")
	}
}
