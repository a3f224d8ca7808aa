package bench_test

import (
	"fmt"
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

// twoNodes gives each node half of the desktops and half of the callers, as a load balancer
// would. So half of the calls are submitted on one node, and claimed and reported on the other.
func twoNodes(b *testing.B, _ int) system {
	store := e2e.Postgres(postgres(b))
	first := e2e.Serve(b, store...)
	second := *first
	second.URL = e2e.Serve(b, store...).URL
	nodes := []*e2e.Server{first, &second}
	devices := make([]device, desktops)
	for i := range devices {
		devices[i] = register(b, first, nodes[i%2].URL, fmt.Sprint("user-", i))
		devices[i].serve(b, echo)
	}
	through := []system{callers(b, nodes[0], devices), callers(b, nodes[1], devices)}
	return func(caller int) { through[caller/desktops%2](caller) }
}
