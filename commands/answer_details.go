package commands

import (
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

func checkNote(request api.Decide) error {
	if request.Note != "" && request.Decision != onceward.Skip {
		return onceward.Refuse(onceward.CodeInvalid, "a note goes only with the decision skip")
	}
	return checkUnits("note", request.Note, 0, onceward.MaxNoteUnits)
}

// sealNote returns nothing for a note that is blank.
func (c *Calls) sealNote(turnID string, call *turn.Call, note string) (events.Ref, []store.Payload) {
	if note = strings.TrimSpace(note); note == "" {
		return events.Ref{}, nil
	}
	ref, payload := c.Vault.Seal(content.OfCall(turnID, call.Turn, call.Key), []byte(note))
	return ref, []store.Payload{payload}
}

// whyNotStartedThoughAllowed returns "" for a decided call that was declined, may still start, or did.
func whyNotStartedThoughAllowed(call *turn.Call) onceward.Reason {
	if call.Decided.Decision == onceward.Skip || call.IsOpen() || call.Settled.Outcome != onceward.NotStarted {
		return ""
	}
	return call.Settled.Reason
}
