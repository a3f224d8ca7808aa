package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

func BenchmarkDeadlines(b *testing.B) {
	lateness(b, scaled(2000), 1)
	lateness(b, scaled(2000), 50)
}

// lateness leaves offers unclaimed, with their deadlines spread over ten seconds. It
// times one of each turn, from its deadline until a waiting caller has the settlement.
func lateness(b *testing.B, turns, perTurn int) {
	const window, spread = 15 * time.Second, 10 * time.Second
	s := e2e.Serve(b)
	defer s.Kill()
	late, began := make(samples, turns), time.Now()
	together(turns, func(i int) {
		time.Sleep(time.Until(began.Add(spread * time.Duration(i) / time.Duration(turns))))
		calls := must(s.Admin.Steps(b.Context(), unboundTurn(b, s), steps(perTurn, ""), 0))
		call := must(s.Admin.Call(b.Context(), calls[i%perTurn].ID, time.Minute))
		if late[i] = time.Since(call.SubmittedAt.Add(window)); call.Settlement.Reason != onceward.ChatNotOpen {
			panic(call.Settlement.Reason)
		}
	})
	note(fmt.Sprintf("Lateness with %d deadlines pending", turns*perTurn), "%s, worst %s", late, millis(slices.Max(late)))
}

func unboundTurn(b *testing.B, s *e2e.Server) string {
	return must(s.Admin.OpenTurn(b.Context(), client.NewID(), api.OpenTurn{User: "user"})).ID
}

func steps(count int, slot string) []api.Submit {
	calls := make([]api.Submit, count)
	for i := range calls {
		calls[i] = api.Submit{Key: client.NewID(), Tool: "echo", Args: object(200), Slot: slot}
	}
	return calls
}
