package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/prompt"
)

type approveCmd struct {
	Call     string            `arg:"" optional:"" help:"The call to answer. Without it, each call that waits is asked about on a terminal, and listed elsewhere."`
	Decision onceward.Decision `enum:"allow,allow_sandboxed,allow_chat,always_allow,skip" default:"allow" help:"The answer for the named call: ${enum}."`
	Note     string            `env:"-" placeholder:"TEXT" help:"With --decision skip, tells the agent why."`
	Question string            `env:"-" placeholder:"ID" help:"Allow the named call only if it still asks this question, which --list names."`
	List     bool              `help:"Only show what waits. For a named call, that includes its whole arguments."`
	User     string            `placeholder:"USER" help:"Only this user's calls."`
	personalFlags
}

func (c *approveCmd) Validate() error {
	if c.Call == "" && c.Decision != onceward.Allow {
		return errors.New("name the call that --decision is for")
	}
	if c.Call == "" && c.Question != "" {
		return errors.New("name the call that --question is for")
	}
	if c.Note != "" && c.Decision != onceward.Skip {
		return errors.New("--note goes with --decision skip")
	}
	return nil
}

func (c *approveCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	person := answerer{backend: backend}
	if c.Key == "" { // a key that is named answers as itself, and never borrows this computer's session
		person.computerOf = c.computerOf
	}
	if c.Call != "" {
		return c.answer(ctx, stdio, person)
	}
	// One terminal serves all the questions, so that an answer meant for one cannot land on the next.
	terminal, waiting := stdio.terminal(), 0
	asks := terminal != nil && !c.List && !c.JSON
	for call, err := range backend.Approvals(ctx, c.User) {
		if err == nil && asks {
			err = person.ask(ctx, terminal, call)
		} else if err == nil {
			err = c.show(stdio, call)
		}
		if err != nil {
			return err
		}
		waiting++
	}
	switch {
	case c.JSON:
	case waiting == 0:
		stdio.notef("No call awaits approval.")
	case !asks:
		stdio.notef("Answer with: onceward approve CALL [--decision skip [--note TEXT]]")
	}
	return nil
}

// answer decides the named call without asking, and shows what it decided on.
func (c *approveCmd) answer(ctx context.Context, stdio Stdio, person answerer) error {
	call, err := person.read(ctx, c.Call)
	switch {
	case err != nil:
		return err
	case c.List && call.State != onceward.AwaitingApproval:
		return fmt.Errorf("call %s does not await approval; it is %s", call.ID, call.State)
	case c.List:
		if err = c.show(stdio, call); !c.JSON {
			stdio.notef("Allow just this with: onceward approve %s --question %s", call.ID, call.QuestionID)
		}
		return err
	case c.Question != "" && c.Decision != onceward.Skip && call.State == onceward.AwaitingApproval && c.Question != call.QuestionID:
		return fmt.Errorf("what call %[1]s would do has changed; read it again with `onceward approve --list %[1]s`", call.ID)
	case call.State == onceward.AwaitingApproval && !c.JSON:
		fmt.Fprint(stdio.Err, questionOf(call))
	}
	if (c.Decision == onceward.AllowChat || c.Decision == onceward.AlwaysAllow) && person.isOnceOnly(ctx, call) {
		stdio.notef("No answer to this call can be remembered, so this one is for it alone.")
		c.Decision = onceward.Allow
	}
	decided, err := person.send(ctx, call, api.Decide{Decision: c.Decision, Note: c.Note})
	if err != nil {
		return err
	}
	if person.asksAgain(ctx, call) {
		return fmt.Errorf("the file has changed, so call %[1]s asks again; see the new diff with `onceward approve --list %[1]s`", call.ID)
	}
	if err := c.print(stdio, decided, prompt.Outcome(call.ID, c.Decision, decided)); err != nil {
		return err
	}
	if decided.Decision != c.Decision {
		return fmt.Errorf("call %s was already answered or settled, and that stands", call.ID)
	}
	return nil
}

func (c *approveCmd) show(stdio Stdio, call api.Call) error {
	if c.JSON {
		return writeJSON(stdio.Out, call)
	}
	text := questionOf(call).String()
	if c.Call != "" {
		text = questionOf(call).Whole()
	}
	_, err := fmt.Fprintln(stdio.Out, text)
	return err
}
