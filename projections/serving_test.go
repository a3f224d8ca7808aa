package projections_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/test/servertest"
)

// rebuildAll has the first node start a rebuild, and returns when every node has switched.
// It calls meanwhile between looks, at least once.
func rebuildAll(t *testing.T, nodes []*servertest.Server, meanwhile func()) {
	require.NoError(t, nodes[0].Admin.RebuildProjections(t.Context()))
	for _, node := range nodes {
		for rebuilding := true; rebuilding; {
			meanwhile()
			rebuilding = slices.ContainsFunc(must(node.Admin.Projections(t.Context())), func(p api.Projection) bool {
				require.Empty(t, p.Failure)
				return p.Rebuild != nil
			})
		}
	}
}

func startNodes(t *testing.T, on servertest.Option) []*servertest.Server {
	nodes := []*servertest.Server{servertest.Start(t, on)}
	if nodes[0].Store.Shared {
		nodes = append(nodes, servertest.Start(t, on))
	}
	return nodes
}

func TestEveryReadSeesEveryAcknowledgedWriteThroughRebuildsAndChecks(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		nodes := startNodes(t, on)
		writer, reader := nodes[0].Admin, nodes[len(nodes)-1].Admin
		must(writer.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ada"}))

		ctx, stop := context.WithCancel(t.Context())
		var traffic sync.WaitGroup
		defer traffic.Wait()
		defer stop()
		round := make(chan struct{})
		traffic.Go(func() {
			defer close(round)
			for count := 1; ctx.Err() == nil; count++ {
				call := must(writer.Submit(t.Context(), "t", api.Submit{Tool: "read", Slot: "s"}, 0))
				must(writer.StopCall(t.Context(), call.ID))
				listed, err := client.Collect(reader.Calls(t.Context(), api.CallFilter{User: "ada", State: onceward.Settled}))
				if !assert.NoError(t, err) || !assert.Len(t, listed, count) || !assert.Equal(t, call.ID, listed[0].ID) {
					return
				}
				select {
				case round <- struct{}{}:
				default:
				}
			}
		})
		for range 3 {
			rebuildAll(t, nodes, func() { _, going := <-round; require.True(t, going) })
			for _, result := range must(reader.CheckProjections(t.Context(), func(_, _ int64) {})) {
				require.Empty(t, result.Examples, result.Name)
			}
		}
		for _, p := range must(reader.Projections(t.Context())) {
			require.GreaterOrEqual(t, p.Generation, int64(3), p.Name)
		}
	})
}

func TestARebuildMendsTheLiveViewOfEveryNode(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		nodes := startNodes(t, on)
		must(nodes[0].Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ada"}))
		for _, node := range nodes {
			require.NoError(t, node.Broker.Feed().Sync(t.Context()))
			view := node.Broker.View()
			view.Replay([]events.Event{{Record: events.Record{Position: view.Position(), Stream: "turn-t"}, Data: &events.TurnEnded{}}})
			require.Equal(t, map[string][]string{"live": {"deadlines: idle_turn t is missing", "turns: t is missing"}}, differences(t, node.Projections))
		}
		rebuildAll(t, nodes, func() { require.NoError(t, nodes[0].Broker.Feed().Sync(t.Context())) })
		for _, node := range nodes {
			require.Empty(t, differences(t, node.Projections))
			require.Len(t, node.Broker.View().ListTurns("ada"), 1)
		}
	})
}
