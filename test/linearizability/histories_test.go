package linearizability

import (
	"slices"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
)

type exchange struct {
	verb verb
	call int
	who  string
	said answer
}

// Each history is legal as it stands, and not if its last answer is the wrong one.
func TestTheModelRejectsBadHistories(t *testing.T) {
	claimed := func(call int, then ...exchange) []exchange {
		return append([]exchange{{submit, call, "", ok}, {claim, call, "a", ok}}, then...)
	}
	stopped := exchange{stopTurn, 0, "", "stopped[0]"}
	for name, c := range map[string]struct {
		history []exchange
		wrong   answer
	}{
		"two claims win":                     {claimed(0, exchange{claim, 0, "b", "not_waiting"}), ok},
		"a claim after Stop":                 {[]exchange{{submit, 0, "", ok}, {stopTurn, 0, "", "stopped[]"}, {claim, 0, "a", "turn_closed"}}, ok},
		"a renewal after Stop":               {claimed(0, stopped, exchange{renew, 0, "a", "lease_lost"}), ok},
		"a result displaces Stop":            {claimed(0, stopped, exchange{complete, 0, "a", "superseded"}), "recorded"},
		"a result counts twice":              {claimed(0, exchange{complete, 0, "a", "recorded"}, exchange{complete, 0, "a", "duplicate"}), "recorded"},
		"Stop overlooks a claim":             {claimed(0, stopped), "stopped[]"},
		"a stale read":                       {claimed(0, exchange{readCall, 0, "", showCall(onceward.Running, "", false)}), showCall(onceward.Offered, "", false)},
		"two calls have the slot":            {claimed(1, exchange{submit, 4, "", ok}, exchange{claim, 4, "a", "not_waiting"}), ok},
		"a hold of a slot in use":            {claimed(1, exchange{stopTurn, 0, "", "stopped[1]"}, exchange{hold, 0, "a", "slot_taken"}), ok},
		"a line that is not served in order": {claimed(1, exchange{submit, 5, "", ok}, exchange{submit, 4, "", ok}, exchange{readSlot, 0, "", "call:154"}), "call:145"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.True(t, porcupine.CheckOperations(model(), oneAfterAnother(c.history)))
			bad := slices.Clone(c.history)
			bad[len(bad)-1].said = c.wrong
			assert.False(t, porcupine.CheckOperations(model(), oneAfterAnother(bad)))
		})
	}
}

func TestAClaimMayWinOnlyIfItBeganBeforeStopWasAnswered(t *testing.T) {
	history := oneAfterAnother([]exchange{{submit, 0, "", ok}, {stopTurn, 0, "", "stopped[0]"}, {claim, 0, "a", ok}})
	assert.False(t, porcupine.CheckOperations(model(), history))
	history[2].Call = history[1].Call
	assert.True(t, porcupine.CheckOperations(model(), history))
}

func oneAfterAnother(exchanges []exchange) (history []porcupine.Operation) {
	for i, x := range exchanges {
		history = append(history, porcupine.Operation{Input: request{x.verb, x.call, x.who}, Output: x.said, Call: int64(2 * i), Return: int64(2*i + 1)})
	}
	return history
}
