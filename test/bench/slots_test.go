package bench_test

import (
	"fmt"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

func BenchmarkSlots(b *testing.B) {
	s := e2e.Serve(b)
	note("Release to the next offer, 10 waiters", "%s", handOffs(b, s, "short", 10))
	note("Release to the next offer, 1,000 waiters", "%s", handOffs(b, s, "long", 998))
	// Stopping a turn passes the slot through each of its calls in line.
	uses := 0
	for ; uses < scaled(1_000_000); uses += onceward.MaxOpenCalls {
		turn := unboundTurn(b, s)
		must(s.Admin.Steps(b.Context(), turn, steps(onceward.MaxOpenCalls, "old"), 0))
		must(s.Admin.StopTurn(b.Context(), turn))
		for must(s.Admin.Slot(b.Context(), "old")).Owner != nil {
			continue // each look applies more of the moves
		}
	}
	note(fmt.Sprintf("The same with 10, on a slot used %d times", uses), "%s", handOffs(b, s, "old", 10))
}

// handOffs times the way from sending an owner's result to the ring for the next call, with the line kept at its length.
func handOffs(b *testing.B, s *e2e.Server, slot string, waiters int) samples {
	ctx, d := b.Context(), register(b, s, s.URL, slot)
	bell, turn := must(d.Doorbell(ctx)), d.turn(b, s.Admin)
	must(s.Admin.Steps(ctx, turn, steps(waiters+1, slot), 0))
	taken, ring := make(samples, 1000), must(bell.Next())
	for i := range taken {
		id := ring.ToolCallIDs[0]
		report := api.Report{ExecutionToken: must(d.Claim(ctx, id, api.Claim{})).ExecutionToken, Status: onceward.StatusSuccess}
		taken[i] = timed(func() {
			must(d.Complete(ctx, id, report))
			ring = must(bell.Next())
		})
		must(s.Admin.Steps(ctx, turn, steps(1, slot), 0))
	}
	must(s.Admin.StopTurn(ctx, turn))
	return taken
}
