package console

import (
	"cmp"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

func (c *Console) stop(v visit) (string, error) {
	if err := v.who.May(access.Stop); err != nil {
		return "", err
	}
	name, err := c.nameOfCall(v, v.PathValue("id"))
	if err != nil {
		return "", err
	}
	call, err := c.config.Commands.Calls.StopCall(v.Context(), v.who, v.PathValue("id"), v.share)
	switch {
	case err != nil:
		return "", err
	case call.LeftRunning:
		return "Stopping what " + name + " left running.", nil
	case call.Settlement.Reason != onceward.Stopped:
		return "", setback("Too late: " + name + " was already settled.")
	case call.Settlement.Outcome == onceward.NotStarted:
		return "Stopped " + name + " before it started.", nil
	default:
		return "Stopped " + name + ". It had started, so its outcome is unknown until its runner reports.", nil
	}
}

// nameOfCall returns what to call a call in a sentence.
func (c *Console) nameOfCall(v visit, id string) (string, error) {
	call, turnID, err := c.config.Queries.Calls.LoadCall(v.Context(), v.who, id)
	if err != nil {
		return "", err
	}
	subject, _ := c.config.Queries.Calls.Subject(v.Context(), turnID, call) // content that cannot be read must not hold up a Stop
	label := entry{CallSummary: api.CallSummary{Subject: cmp.Or(subject, call.Tool)}}.Label()
	if v.who.InBrowser {
		return "“" + label + "”", nil
	}
	return fmt.Sprintf("“%s” (%s, of %s)", label, id, call.Turn.User), nil
}

func (c *Console) stopChat(v visit) (string, error) {
	stopped, err := c.config.Commands.Calls.StopChat(v.Context(), v.who, v.who.User, v.PathValue("id"))
	return receipt("this chat", stopped), err
}

func (c *Console) stopEverything(v visit) (string, error) {
	stopped, err := c.config.Commands.Calls.StopUser(v.Context(), v.who, v.who.User)
	return receipt("everything", stopped), err
}

func receipt(what string, stopped api.Stopped) string {
	if n := len(stopped.Unconfirmed); n > 0 {
		return "Stopped " + what + ". The computer has yet to confirm the end of " + plural(n, "call") + "."
	}
	return "Stopped " + what + ". Nothing of it is running."
}
