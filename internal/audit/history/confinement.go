package history

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
)

// addConfinement says whether a call ran in a sandbox, once its runner has reported that it ran.
// It is put in words for a command, which is the one kind of call that can be confined.
func addConfinement(told *api.CallHistory, call *turn.Call) {
	neverBegan := call.Resolved != nil && call.Resolved.Finding == onceward.FoundNeverStarted
	if call.LastReport() == nil || call.Settled.Outcome == onceward.NotStarted || neverBegan {
		return
	}
	told.Confined = new(call.Confined)
	words := &told.Why
	if call.Resolved != nil {
		words = &told.Learnt
	}
	if call.Confined {
		*words += " It ran confined, in a sandbox."
	} else if call.Tool == onceward.TerminalTool {
		*words += " It ran unconfined."
	}
}
