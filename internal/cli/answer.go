package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/internal/sleep"
)

// assessedWithin is how long a desktop that is present is given to say what a new call would do.
const assessedWithin = 2 * time.Second

// givenBackWithin is how long a desktop is given to find that a file has changed.
const givenBackWithin = 500 * time.Millisecond

// answerer puts calls to the person at this terminal, and sends their answers.
type answerer struct {
	backend *client.Backend
	// computerOf, if set, finds the desktop of this computer that is a given device.
	computerOf func(deviceID string) (desktop.Computer, bool)
}

// ask returns nil if the call is answered elsewhere or stopped first, having cleared the question.
func (a answerer) ask(ctx context.Context, terminal *prompt.Terminal, call api.Call) error {
	call, err := a.read(ctx, call.ID)
	if err != nil || call.State != onceward.AwaitingApproval {
		return err
	}
	open, withdraw := context.WithCancel(ctx)
	defer withdraw()
	go func() {
		defer withdraw()
		nextState(open, a.backend, call)
	}()
	question := questionOf(call)
	question.OnceOnly = a.isOnceOnly(ctx, call)
	answer, err := terminal.Answer(open, question)
	if err != nil {
		if open.Err() != nil {
			return ctx.Err()
		}
		return err
	}
	decided, err := a.send(ctx, call, answer)
	switch {
	case onceward.CodeOf(err) == onceward.CodeOutOfDate:
		terminal.Tell(prompt.OutOfDate(call.ID))
		return a.ask(ctx, terminal, call)
	case err != nil:
		return err
	case a.asksAgain(ctx, call):
		return a.ask(ctx, terminal, call)
	}
	terminal.Tell(prompt.Outcome(call.ID, answer.Decision, decided))
	return nil
}

// isOnceOnly reports whether no answer to a call would be remembered.
func (a answerer) isOnceOnly(ctx context.Context, call api.Call) bool {
	for device, err := range a.backend.Devices(ctx, call.User) {
		if err == nil && device.ID == call.DeviceID && device.Approvals == onceward.ApprovalsLocal {
			return true
		}
	}
	return call.Assessment != nil && call.Assessment.Once
}

// asksAgain reports whether a change that has just been answered comes straight back, because its file is no longer as it was shown.
func (a answerer) asksAgain(ctx context.Context, call api.Call) bool {
	if call.Assessment == nil || call.Assessment.Change == nil {
		return false
	}
	now, err := a.backend.Call(ctx, call.ID, givenBackWithin)
	return err == nil && now.State == onceward.AwaitingApproval
}

// read returns a call as it stands, with its assessment if that is on its way.
func (a answerer) read(ctx context.Context, id string) (api.Call, error) {
	for {
		call, err := a.backend.Call(ctx, id, 0)
		expected := call.Question != nil && call.Question.DevicePresence == api.Present && time.Since(call.SubmittedAt).Abs() < assessedWithin
		if err != nil || call.Assessment != nil || !expected || !sleep.For(ctx, 25*time.Millisecond) {
			return call, err
		}
	}
}

// send answers a call that the person has been shown. If this computer would run it, the answer counts as given on it.
func (a answerer) send(ctx context.Context, call api.Call, answer api.Decide) (api.Decided, error) {
	if answer.Decision == onceward.Skip {
		return a.backend.Decline(ctx, call.ID, answer.Note)
	}
	var computer desktop.Computer
	isHere := false
	if a.computerOf != nil && call.State == onceward.AwaitingApproval {
		computer, isHere = a.computerOf(call.DeviceID)
	}
	if isHere {
		if err := computer.Answers().Record(call, answer.Decision); err != nil {
			return api.Decided{}, fmt.Errorf("record the answer in the state folder: %w", err)
		}
	}
	answer.QuestionID = call.QuestionID
	decided, err := a.backend.Answer(ctx, call.ID, answer)
	if onceward.CodeOf(err) != onceward.CodeForbidden || computer.Token == "" {
		return decided, err
	}
	// A device with local approvals takes an answer only under its own session.
	own, err := newBackend(computer.Server, computer.Token)
	if err != nil {
		return decided, err
	}
	defer own.Close()
	return own.Answer(ctx, call.ID, answer)
}

func questionOf(call api.Call) prompt.Question {
	question := prompt.Question{
		CallID: call.ID, Tool: call.Tool, Args: call.Args, Fallback: call.Fallback, About: call.Question,
		Device: "none; the backend runs it for user " + call.User, WaitsForDevice: call.WhenOffline == onceward.WaitForDevice,
	}
	if call.DeviceID != "" {
		question.Device = cmp.Or(cmp.Or(call.Question, &api.Question{}).DeviceName, call.DeviceID) + ", of user " + call.User
	}
	return question.Assessed(*cmp.Or(call.Assessment, &api.Assessment{}))
}
