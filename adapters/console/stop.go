package console

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func (c *Console) stop(v visit) (string, error) {
	call, err := c.config.Commands.Calls.StopCall(v.Context(), v.who, v.PathValue("id"), v.share)
	switch {
	case err != nil:
		return "", err
	case call.LeftRunning:
		return "Stopping what the call left running.", nil
	case call.Settlement.Reason != onceward.Stopped:
		return "", setback("Too late: the call was already settled.")
	case call.Settlement.Outcome == onceward.NotStarted:
		return "Stopped before it started.", nil
	default:
		return "Stopped. It had started, so its outcome is unknown until its runner reports.", nil
	}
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
