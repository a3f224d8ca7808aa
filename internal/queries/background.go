package queries

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
)

const (
	// silentStart is how long a background command may print nothing before it counts as started.
	silentStart = 2 * onceward.Second
	// firstLinesBytes bounds the output in the answer to its submit.
	firstLinesBytes = 8 << 10
)

// unstarted returns the keys but for those of background commands that have started: they run, and have
// printed something or had the time to. A claim alone is not enough, since the device may give the call back.
// lookAgain, unless zero, is when that may have changed with no hint.
func (c *Calls) unstarted(ctx context.Context, turnID string, t turn.Turn, keys []string) (rest []string, lookAgain time.Duration, err error) {
	for _, key := range keys {
		if call := t.Call(key); call.Background && call.State == onceward.Running {
			claimedAt := call.BudgetEnd.Add(-call.Claimed.TimeLeft)
			left := claimedAt.Add(silentStart).Sub(c.Clock.Now()).Duration()
			ends, err := c.OutputOf(turnID, call).Ends(ctx, 0)
			if err != nil {
				return nil, 0, err
			}
			if left <= 0 || len(ends) > 0 {
				continue
			}
			lookAgain = min(left, cmp.Or(lookAgain, c.outputPoll(), left))
		}
		rest = append(rest, key)
	}
	return rest, lookAgain, nil
}

// addFirstLines gives its output to each of the calls that is a background command and has started.
func (c *Calls) addFirstLines(ctx context.Context, turnID string, t turn.Turn, keys []string, calls []api.Call) error {
	rest, _, err := c.unstarted(ctx, turnID, t, keys)
	for i := 0; i < len(keys) && len(rest) < len(keys) && err == nil; i++ {
		if !slices.Contains(rest, keys[i]) {
			calls[i].Output = new(api.Output)
			*calls[i].Output, err = c.readOutput(ctx, turnID, t.Call(keys[i]), OutputRange{Last: firstLinesBytes}, nil)
		}
	}
	return err
}
