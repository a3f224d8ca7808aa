package turn_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

func TestALineupAgreesWithComparingEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lineup turn.Lineup
		var earlier []*turn.Call
		waitsForPerson := map[*turn.Call]bool{}
		at := onceward.Instant(5000)
		for range rapid.IntRange(1, 12).Draw(t, "calls") {
			at = at.Add(rapid.SampledFrom([]onceward.Millis{0, 1, 500, 1000, 1001}).Draw(t, "gap"))
			order := rapid.SampledFrom([]events.Order{events.OrderRead, events.OrderWrite, events.OrderStart}).Draw(t, "order")
			state := rapid.SampledFrom([]onceward.State{onceward.AwaitingApproval, onceward.Queued, onceward.Running}).Draw(t, "state")
			call := &turn.Call{CallSubmitted: &events.CallSubmitted{Order: order, Behind: state != onceward.Running}, SubmittedAt: at, State: state}
			call.Started = order == events.OrderStart && state == onceward.Running && rapid.Bool().Draw(t, "started")

			want := turn.Nothing
			for _, other := range earlier {
				bothRead := order == events.OrderRead && other.Order == events.OrderRead
				if !call.Behind || bothRead || other.Started || at.Sub(other.SubmittedAt) > turn.Together {
					continue
				}
				if want = max(want, turn.EarlierRun); waitsForPerson[other] {
					want = turn.Person
				}
			}
			require.Equal(t, want, lineup.Add(call))
			earlier, waitsForPerson[call] = append(earlier, call), want == turn.Person || state == onceward.AwaitingApproval
		}
	})
}
