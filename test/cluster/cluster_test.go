// Package cluster tests deployments of real processes: several equal nodes, the
// faults of their database, and backups.
package cluster

import (
	"math"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/drill"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/pgtest"
)

// startTogether starts three nodes at the same moment, on a store that may be empty.
func startTogether(t *testing.T, flags []string) []*e2e.Server {
	nodes := make([]*e2e.Server, 3)
	var starting sync.WaitGroup
	for i := range nodes {
		starting.Go(func() { nodes[i] = e2e.Serve(t, flags...) })
	}
	starting.Wait()
	require.NotContains(t, nodes, (*e2e.Server)(nil))
	return nodes
}

// noStickiness makes each request of a backend a new connection, and so takes it to another node.
func noStickiness() client.Option {
	return client.WithTransport(&http.Transport{DisableKeepAlives: true})
}

func TestEachStepOfACallOnAnotherNode(t *testing.T) {
	for name, store := range map[string]func(*testing.T) []string{
		"postgres":   func(t *testing.T) []string { return e2e.Postgres(pgtest.URL(t)) },
		"pgbouncer":  func(t *testing.T) []string { return e2e.Postgres(pgtest.PgBouncer(t, pgtest.URL(t))) },
		"eventstore": func(t *testing.T) []string { return append(e2e.Postgres(pgtest.URL(t)), "--log", esdbtest.URL(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			ctx, nodes := t.Context(), startTogether(t, store(t))
			session, err := nodes[0].Admin.OpenSession(ctx, api.OpenSession{User: "ada"})
			require.NoError(t, err)
			id, device := uuid.NewString(), make([]*client.Device, len(nodes))
			for i, node := range nodes {
				device[i], err = client.NewDevice(node.URL, session.Token, id)
				require.NoError(t, err)
				defer device[i].Close()
			}
			_, err = device[2].Register(ctx, api.Register{
				Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
			})
			require.NoError(t, err)
			doorbell, err := device[1].Doorbell(ctx)
			require.NoError(t, err)
			defer doorbell.Close()

			call, err := nodes[0].Admin.Submit(ctx, nodes[1].Turn("ada", id), e2e.Shell("true"), 0)
			require.NoError(t, err)
			ring, err := doorbell.Next()
			require.NoError(t, err)
			assert.Equal(t, []string{call.ID}, ring.ToolCallIDs)
			claimed, err := device[2].Claim(ctx, call.ID, api.Claim{})
			require.NoError(t, err)
			_, err = device[0].Claim(ctx, call.ID, api.Claim{})
			assert.Equal(t, http.StatusNotFound, client.StatusOf(err), "a second claim")
			_, err = device[1].Complete(ctx, call.ID, api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess})
			require.NoError(t, err)
			call, err = nodes[0].Admin.Call(ctx, call.ID, 0)
			require.NoError(t, err)
			require.NotNil(t, call.Settlement, "a node reads what another acknowledged")
			assert.Equal(t, onceward.Succeeded, call.Settlement.Outcome)
		})
	}
}

func TestThreeNodesUnderFaults(t *testing.T) {
	primary := pgtest.Start(t)
	database := primary.Database(t)
	standby := primary.Standby(t)
	database = pgtest.Via(t, database, primary.Addr, standby.Addr)
	nodes := startTogether(t, drill.Flags(e2e.Postgres(database)...))
	load := drill.Start(t, drill.NewProxy(t, nodes...), nodes[2].Key, 3, math.MaxInt, noStickiness())
	goOn := func() { load.Await(load.Settled() + 40) }
	goOn()

	t.Log("one node is killed, and the others keep its deadline")
	unclaimed := leaveUnclaimed(t, nodes[0])
	nodes[0].Kill()
	requireOverdue(t, nodes[1], unclaimed)
	goOn()
	nodes[0].Restart()

	t.Log("one is frozen for longer than a lease, and thawed")
	unclaimed = leaveUnclaimed(t, nodes[1])
	nodes[1].Signal(syscall.SIGSTOP)
	requireOverdue(t, nodes[2], unclaimed)
	nodes[1].Signal(syscall.SIGCONT)
	requireOverdue(t, nodes[1], unclaimed)
	goOn()

	t.Log("PostgreSQL is restarted")
	unclaimed = leaveUnclaimed(t, nodes[2])
	primary.Stop()
	requireUnavailable(t, nodes...)
	primary.Restart(t)
	requireOverdue(t, nodes[0], unclaimed)
	goOn()

	t.Log("it crashes, and its standby takes over")
	unclaimed = leaveUnclaimed(t, nodes[0])
	primary.Crash()
	requireUnavailable(t, nodes...)
	standby.Promote(t)
	for _, node := range nodes {
		requireOverdue(t, node, unclaimed)
	}
	goOn()

	load.Stop()
	load.Check(drill.Log(t, "", database))
}

func TestALoadThroughPgBouncer(t *testing.T) {
	database := pgtest.URL(t)
	nodes := startTogether(t, drill.Flags(e2e.Postgres(pgtest.PgBouncer(t, database))...))
	load := drill.Start(t, drill.NewProxy(t, nodes...), nodes[2].Key, 2, 100, noStickiness())
	load.Await(50)
	nodes[0].Kill()
	load.Check(drill.Log(t, "", database))
}

func TestNodesOutlastEventStoreDB(t *testing.T) {
	log := esdbtest.Start(t)
	nodes := startTogether(t, drill.Flags(append(e2e.Postgres(pgtest.URL(t)), "--log", log.URL())...))
	unclaimed := leaveUnclaimed(t, nodes[0])
	log.Stop()
	requireUnavailable(t, nodes...)
	log.Restart(t)
	for _, node := range nodes {
		requireOverdue(t, node, unclaimed)
	}
}

// leaveUnclaimed submits a call that only its deadline will settle, and returns its id.
func leaveUnclaimed(t *testing.T, node *e2e.Server) string {
	turn, err := node.Admin.OpenTurn(t.Context(), client.NewID(), api.OpenTurn{User: "bob"})
	require.NoError(t, err)
	call, err := node.Admin.Submit(t.Context(), turn.ID, e2e.Shell("true"), 0)
	require.NoError(t, err)
	return call.ID
}

func requireOverdue(t *testing.T, node *e2e.Server, id string) {
	t.Helper()
	call, err := node.Admin.Call(t.Context(), id, time.Minute)
	require.NoError(t, err)
	require.NotNil(t, call.Settlement, "its deadline never fired")
	require.Equal(t, onceward.ChatNotOpen, call.Settlement.Reason)
}

// requireUnavailable requires that nodes answer, with 503, while their store stays down.
func requireUnavailable(t *testing.T, nodes ...*e2e.Server) {
	t.Helper()
	for _, node := range nodes {
		once, err := client.NewBackend(node.URL, node.Key, client.WithoutRetries(), client.WithPlainHTTP())
		require.NoError(t, err)
		_, err = once.OpenTurn(t.Context(), client.NewID(), api.OpenTurn{User: "bob"})
		require.Equal(t, http.StatusServiceUnavailable, client.StatusOf(err), err)
		require.Equal(t, http.StatusServiceUnavailable, client.StatusOf(once.Ready(t.Context())))
		once.Close()
	}
}

func TestARepeatOnAnotherNodeIsNotAnsweredFromAnUnreplicatedEvent(t *testing.T) {
	t.Parallel()
	primary := pgtest.Start(t)
	database := primary.Database(t)
	standby := primary.Standby(t)
	flags := e2e.Postgres(database)
	e2e.Serve(t, flags...).Stop() // migrates it before there is a time limit
	pgtest.Exec(t, database, `ALTER ROLE CURRENT_USER SET statement_timeout = '1s'`)
	flags[1] = pgtest.PgBouncer(t, database)
	nodes := []*e2e.Server{e2e.Serve(t, flags...), e2e.Serve(t, flags...)}

	standby.Stop()
	for _, node := range nodes {
		once, err := client.NewBackend(node.URL, node.Key, client.WithoutRetries(), client.WithPlainHTTP())
		require.NoError(t, err)
		_, err = once.OpenTurn(t.Context(), "turn", api.OpenTurn{User: "ada"})
		assert.Equal(t, http.StatusServiceUnavailable, client.StatusOf(err), err)
		once.Close()
	}
	standby.Restart(t)
	_, err := nodes[1].Admin.Turn(t.Context(), "turn")
	assert.NoError(t, err)
}
