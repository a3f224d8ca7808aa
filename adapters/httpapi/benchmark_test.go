package httpapi_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

// BenchmarkCall compares the transports on whole calls, with the server, the
// desktops and the callers in one process.
func BenchmarkCall(b *testing.B) {
	for name, options := range map[string][]client.Option{"multiplexed": nil, "plain": {client.WithPlainHTTP()}} {
		for _, inFlight := range []int{1, 256} {
			b.Run(fmt.Sprintf("%s/%d", name, inFlight), func(b *testing.B) {
				n := startNode(b, httpapi.Config{}, options...)
				var desks []desktop
				for i := range min(inFlight, 64) {
					desks = append(desks, n.desktop(fmt.Sprint("user", i)))
					go desks[i].echo(must(desks[i].Doorbell(b.Context())))
				}
				var callers sync.WaitGroup
				var started atomic.Int64
				b.ResetTimer()
				for i := range inFlight {
					callers.Go(func() { desks[i%len(desks)].callWhile(func() bool { return started.Add(1) <= int64(b.N) }) })
				}
				callers.Wait()
			})
		}
	}
}

func (d desktop) callWhile(more func() bool) {
	call, turn := api.Submit{Tool: "tool", Args: object(200)}, ""
	for i := 0; more(); i++ {
		if i%100 == 0 {
			turn = must(d.admin.OpenTurn(d.Context(), client.NewID(), api.OpenTurn{User: d.session.User, DeviceID: d.ID()})).ID
		}
		if settled := must(d.admin.Submit(d.Context(), turn, call, time.Minute)); settled.Settlement.Outcome != onceward.Succeeded {
			d.Error(settled.Settlement.Message)
		}
	}
}

// echo answers every call that is rung with its own arguments. A failure shows in the call's settlement.
func (d desktop) echo(bell *client.Doorbell) {
	for ring, err := bell.Next(); err == nil; ring, err = bell.Next() {
		for _, id := range ring.ToolCallIDs {
			go func() {
				claimed, _ := d.Claim(d.Context(), id, api.Claim{})
				_, _ = d.Complete(d.Context(), id, api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: claimed.Args})
			}()
		}
	}
}
