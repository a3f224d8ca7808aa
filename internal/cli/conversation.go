package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/onceward/onceward/api"
)

type conversationCmd struct{ callListFlags }

func (c *conversationCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connectOr(c.StateDir)
	if err != nil {
		return err
	}
	defer backend.Close()
	var last api.ConversationCall
	for call, err := range atMost(c.Limit, backend.Conversation(ctx, c.filter())) {
		if err != nil {
			return err
		}
		var lines []string
		if call.ChatID != last.ChatID || call.User != last.User {
			lines = []string{strings.TrimSuffix(fmt.Sprintf("Chat %s of %s: %s", call.ChatID, call.User, call.ChatTitle), ": "), ""}
		}
		if err := c.print(stdio, call, append(lines, stepLines(call)...)...); err != nil {
			return err
		}
		last = call
	}
	if last.ID == "" && !c.JSON {
		stdio.notef("No call matches.")
	}
	return nil
}

func stepLines(call api.ConversationCall) []string {
	heading, consent := showTime(call.SubmittedAt)+"  "+call.Tool, "Asked by "+call.AskedBy.Name+"; "+call.Consent
	if call.DeviceID != "" {
		heading += " on " + cmp.Or(call.DeviceName, call.DeviceID)
	}
	if call.Confined != nil {
		consent += map[bool]string{true: "; ran in a sandbox", false: "; ran unconfined"}[*call.Confined]
	}
	lines := []string{heading + "  " + call.ID}
	for line := range strings.Lines(call.Subject) {
		lines = append(lines, "  | "+strings.TrimSuffix(line, "\n"))
	}
	return append(lines, "  "+consent, "  "+call.ResultLine, "")
}
