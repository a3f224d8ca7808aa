package bench_test

import (
	"testing"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

func BenchmarkNodes(b *testing.B) {
	ctx, store := b.Context(), e2e.Postgres(postgres(b))
	first, second := e2e.Serve(b, store...), e2e.Serve(b, store...)
	d := register(b, first, second.URL, "user")
	bell, turn := must(d.Doorbell(ctx)), d.turn(b, first.Admin)
	note("Submit on one node to the ring on another", "%s", sample(500, func(int) {
		must(first.Admin.Submit(ctx, turn, api.Submit{Tool: "echo"}, 0))
		must(bell.Next())
	}))
}
