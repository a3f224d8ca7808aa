package drill

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func TestTheTallySeesEachBrokenPromise(t *testing.T) {
	settled := func(outcome onceward.Outcome) api.Call {
		return api.Call{ID: "t.k", Settlement: &api.Settlement{Outcome: outcome}}
	}
	open, succeeded, disowned := api.Call{ID: "t.k"}, settled(onceward.Succeeded), settled(onceward.OutcomeUnknown)
	disowned.Resolution = &api.Resolution{Finding: onceward.FoundNeverStarted}
	for _, c := range []struct {
		told, now         api.Call
		runs, settlements int
		want              Broken
	}{
		{succeeded, succeeded, 1, 1, Broken{}},
		{succeeded, succeeded, 2, 1, Broken{Duplicates: 1}},
		{succeeded, succeeded, 0, 1, Broken{FalseSuccesses: 1}},
		{succeeded, succeeded, 1, 2, Broken{NotSettledOnce: 1}},
		{succeeded, settled(onceward.Failed), 1, 1, Broken{LostAcknowledgements: 1}},
		{open, api.Call{}, 0, 0, Broken{LostAcknowledgements: 1, NotSettledOnce: 1}},
		{open, settled(onceward.NotStarted), 1, 1, Broken{FalseNotStarted: 1}},
		{open, disowned, 1, 1, Broken{FalseNotStarted: 1}},
		{open, settled(onceward.OutcomeUnknown), 1, 1, Broken{UnresolvedUnknowns: 1}},
	} {
		var tally Tally
		tally.add(c.told, c.now, c.runs, c.settlements, false)
		assert.Equal(t, c.want, tally.Broken)
	}
}

func TestTheTallySeesInputTypedTwiceAndOutputAmiss(t *testing.T) {
	var tally Tally
	typed := api.Call{ID: "t.k", Settlement: &api.Settlement{Outcome: onceward.Succeeded}}
	for runs := range 3 {
		tally.add(typed, typed, runs, 1, true)
	}
	for _, watched := range []string{"", "1\n2\n4\n", "1\n2\n1\n2\n", "1\n3\n2\n"} {
		tally.addOutput(watched)
	}
	assert.Equal(t, Broken{TypedTwice: 1, RepeatedOutput: 1, DisorderedOutput: 1}, tally.Broken)
}
