package commands_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

// node is a broker that performs no tasks until it is told to, and whose appends to turns can be made to fail.
type node struct {
	*server.Broker
	t     *testing.T
	ctx   context.Context
	log   *turnOutage
	store store.Store
	stop  func()
}

func startNode(t *testing.T, s store.Store) node {
	ctx, cancel := context.WithCancel(t.Context())
	n := node{t: t, ctx: ctx, store: s, log: &turnOutage{Log: s.Log}}
	s.Log = n.log
	n.Broker = must(server.OpenBroker(ctx, s, content.Secret{}, server.BrokerConfig{}))
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, n.Run(ctx)) })
	n.stop = func() { cancel(); running.Wait() }
	t.Cleanup(n.stop)
	return n
}

func onNode(t *testing.T, test func(*testing.T, node)) {
	synctest.Test(t, func(t *testing.T) { test(t, startNode(t, memstore.New())) })
}

// restart starts another node from this one's last checkpoint.
func (n node) restart() node {
	n.stop()
	return startNode(n.t, n.store)
}

func (n node) performTasks() {
	go n.Deadlines.Run(n.ctx)
	time.Sleep(time.Second)
}

func (n node) openSession(token string) error {
	return errOf(n.Commands.Credentials.OpenSession(n.ctx, access.Server(), api.OpenSession{User: "ada", Token: token}))
}

func (n node) register(token, device string) access.Caller {
	require.NoError(n.t, n.openSession(token))
	who := must(n.Auth.Authenticate(n.ctx, token))
	must(n.Commands.Devices.Register(n.ctx, who, api.Register{
		DeviceID: device, Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
	}))
	return who
}

func (n node) key(request api.CreateKey) access.Caller {
	return must(n.Auth.Authenticate(n.ctx, must(n.Commands.Credentials.CreateKey(n.ctx, access.Server(), request)).Secret))
}

// agentWith returns a new agent, whose turn has the call "k".
func (n node) agentWith(turn string, call api.Submit) access.Caller {
	agent := n.key(api.CreateKey{Role: onceward.RoleAgent, User: "ada"})
	must(n.Commands.Calls.OpenTurn(n.ctx, agent, turn, api.OpenTurn{}))
	call.Key, call.Tool = "k", "tool"
	must(n.Commands.Calls.Submit(n.ctx, agent, turn, call, queries.Wait{}))
	return agent
}

func (n node) call(id string) api.Call {
	return must(n.Queries.Calls.Call(n.ctx, access.Server(), id, queries.Wait{}))
}

func TestRevokingADeviceBarsEveryTokenThatRegisteredIt(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		lost, other := uuid.NewString(), startNode(t, n.store)
		n.register("earlier", lost)
		n.register("latest", lost)
		n.register("latest", uuid.NewString())
		n.register("kept", uuid.NewString())
		n = n.restart()
		require.NoError(t, n.Commands.Devices.Revoke(n.ctx, access.Server(), lost))

		check := func(n node) {
			for _, token := range []string{"earlier", "latest"} {
				assert.ErrorIs(t, n.openSession(token), access.ErrRevokedToken)
				assert.ErrorIs(t, errOf(n.Auth.Authenticate(n.ctx, token)), auth.ErrNoCredential)
			}
			assert.NoError(t, errOf(n.Auth.Authenticate(n.ctx, "kept")))
		}
		require.ErrorIs(t, errOf(other.Auth.Authenticate(other.ctx, "latest")), auth.ErrNoCredential)
		check(n)
		n = n.restart() // before the sessions' own streams say so
		check(n)
		n.performTasks()
		check(n)
		_, rows, _ := n.View().Rows()
		for name := range rows {
			assert.NotRegexp(t, "^(deadlines|revoked sessions|former devices)", name, "the view still holds it")
		}
	})
}

func TestATokenThatWasSignedOutCannotComeBackOnceItsDeviceIsRevoked(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		devices := []string{uuid.NewString(), uuid.NewString()}
		n.register("token", devices[0])
		who := n.register("token", devices[1])
		require.NoError(t, n.Commands.Credentials.EndSession(n.ctx, who, who.ID))
		n.performTasks()
		for _, device := range devices {
			require.NoError(t, n.Commands.Devices.Revoke(n.ctx, access.Server(), device))
			time.Sleep(time.Second)
			_, pending := n.View().RevokedSession(who.ID)
			assert.False(t, pending)
			assert.ErrorIs(t, n.openSession("token"), access.ErrRevokedToken)
		}
	})
}

func TestAWaitEndsWhenItsDeviceIsRevoked(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		n.performTasks()
		lost := uuid.NewString()
		who, start := n.register("token", lost), time.Now()
		n.agentWith("t", api.Submit{Approval: true})
		time.AfterFunc(time.Second, func() { assert.NoError(t, n.Commands.Devices.Revoke(n.ctx, access.Server(), lost)) })
		require.ErrorIs(t, errOf(n.Queries.Calls.Call(n.ctx, who, "t.k", queries.Wait{For: onceward.Minute})), auth.ErrNoCredential)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestRevokingAnAgentKeyStopsItsTurnsAndNoOthers(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		agent := n.agentWith("revoked", api.Submit{Approval: true})
		n.agentWith("other", api.Submit{Approval: true})
		require.NoError(t, n.Commands.Credentials.RevokeKey(n.ctx, access.Server(), agent.ID))
		assert.Equal(t, onceward.Stopped, n.call("revoked.k").Settlement.Reason)
		waiting := must(n.Queries.Calls.Approvals(n.ctx, access.Server(), "", api.Paging{})).Items
		require.Len(t, waiting, 1)
		assert.Equal(t, "other.k", waiting[0].ID)

		// A request that was authenticated just before the revocation.
		must(n.Commands.Calls.OpenTurn(n.ctx, agent, "late", api.OpenTurn{}))
		err := errOf(n.Commands.Calls.Submit(n.ctx, agent, "late", api.Submit{Key: "k", Tool: "tool"}, queries.Wait{}))
		assert.Equal(t, onceward.CodeTurnClosed, onceward.CodeOf(err))
	})
}

func TestACrashAfterAKeyIsRevokedLetsNoneOfItsCallsRun(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		for turn, gated := range map[string]bool{"gated": true, "offered": false, "idle": true} {
			agent := n.agentWith(turn, api.Submit{Approval: gated})
			n.log.down.Store(true)
			require.ErrorIs(t, n.Commands.Credentials.RevokeKey(n.ctx, access.Server(), agent.ID), store.ErrUnavailable)
			n.log.down.Store(false)
		}
		n = n.restart()
		assert.False(t, must(n.Commands.Calls.AnswerApproval(n.ctx, access.Server(), "gated.k", api.Decide{Decision: onceward.Allow})).Applied)
		assert.Error(t, errOf(n.Commands.Calls.Claim(n.ctx, access.Server(), "offered.k", api.Claim{})))
		n.performTasks()
		for _, id := range []string{"gated.k", "offered.k", "idle.k"} {
			settlement := n.call(id).Settlement
			require.NotNil(t, settlement, id)
			assert.Equal(t, onceward.NotStarted, settlement.Outcome, id)
			assert.Equal(t, onceward.Stopped, settlement.Reason, id)
		}
	})
}

func TestRevokingAnAgentKeyStopsWhatItsEndedTurnsLeftRunning(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		id := uuid.NewString()
		device, agent := must(n.Auth.AsDevice(n.register("token", id), id)), n.key(api.CreateKey{Role: onceward.RoleAgent, User: "ada"})
		calls := n.Commands.Calls
		must(calls.OpenTurn(n.ctx, agent, "t", api.OpenTurn{DeviceID: id}))
		must(calls.Submit(n.ctx, agent, "t", api.Submit{Key: "k", Tool: "tool"}, queries.Wait{}))
		must(calls.AnswerApproval(n.ctx, access.Server(), "t.k", api.Decide{Decision: onceward.Allow}))
		token := must(calls.Claim(n.ctx, device, "t.k", api.Claim{})).ExecutionToken
		must(calls.Complete(n.ctx, device, "t.k", api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, LeftRunning: true}))
		must(calls.EndTurn(n.ctx, agent, "t"))
		require.Empty(t, must(n.Queries.Inboxes.Inbox(n.ctx, device)).Items)

		require.NoError(t, n.Commands.Credentials.RevokeKey(n.ctx, access.Server(), agent.ID))
		n.performTasks()
		assert.Equal(t, []api.InboxItem{{Kind: api.ItemCancel, ToolCallID: "t.k"}}, must(n.Queries.Inboxes.Inbox(n.ctx, device)).Items)
	})
}

func TestAPairingCodeDiesWithTheKeyThatMadeIt(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		other, backend := startNode(t, n.store), n.key(api.CreateKey{Role: onceward.RoleBackend})
		pair := func() api.Pair {
			return api.Pair{Code: must(n.Commands.Credentials.CreatePairing(n.ctx, backend, api.CreatePairing{User: "ada"})).Code}
		}
		unused, paired := pair(), must(other.Commands.Credentials.Pair(other.ctx, pair()))
		require.NoError(t, n.Commands.Credentials.RevokeKey(n.ctx, access.Server(), backend.ID))
		assert.ErrorIs(t, errOf(other.Commands.Credentials.Pair(other.ctx, unused)), access.ErrNoPairing)
		assert.NoError(t, errOf(n.Auth.Authenticate(n.ctx, paired.Token)), "changing a backend's key signs nobody out")
	})
}

func TestReadingASlotOrACallAppendsNothing(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		n.agentWith("a", api.Submit{Slot: "s"})
		n.agentWith("b", api.Submit{Slot: "s"})
		must(n.Commands.Calls.StopTurn(n.ctx, access.Server(), "a"))
		owner := func() string { return must(n.Queries.Slots.Slot(n.ctx, access.Server(), "s")).Owner.Call }
		head := must(n.log.Head(n.ctx))
		assert.Equal(t, "a.k", owner())
		assert.Equal(t, onceward.Queued, n.call("b.k").State)
		must(n.Queries.Slots.List(n.ctx, access.Server(), api.Paging{}))
		assert.Equal(t, head, must(n.log.Head(n.ctx)))

		time.AfterFunc(time.Second/2, func() { n.Deadlines.Run(n.ctx) })
		assert.Equal(t, "b.k", owner(), "a read waits for the hand-off")
	})
}

func (n node) signIn(who access.Caller) access.Caller {
	link := must(n.Auth.AuthenticateLink(n.ctx, must(n.Commands.Credentials.CreateLink(n.ctx, who, api.CreateSignIn{})).Code))
	return must(n.Auth.AuthenticateSignIn(n.ctx, must(n.Commands.Credentials.SignIn(n.ctx, link))))
}

func TestRevokingADeviceRevokesTheAgentsThatWereConnectedFromIt(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		lost := uuid.NewString()
		connect := func(token, device string) access.Caller {
			id, _ := auth.Identify(n.Vault, "agent of "+token)
			require.NoError(t, n.Commands.Credentials.Authorize(n.ctx, n.signIn(n.register(token, device)), id, "client"))
			return must(n.Auth.Resume(n.ctx, events.Keys.Stream(id)))
		}
		finders, owners := connect("lost", lost), connect("kept", uuid.NewString())
		must(n.Commands.Calls.OpenTurn(n.ctx, finders, "t", api.OpenTurn{}))
		must(n.Commands.Calls.Submit(n.ctx, finders, "t", api.Submit{Key: "k", Tool: "tool", Approval: true}, queries.Wait{}))

		require.NoError(t, n.Commands.Devices.Revoke(n.ctx, access.Server(), lost))
		require.ErrorIs(t, n.Auth.Recheck(finders), auth.ErrNoCredential)
		n = n.restart() // before the key's own stream says so
		n.performTasks()
		require.ErrorIs(t, n.Auth.Recheck(finders), auth.ErrNoCredential)
		require.NoError(t, n.Auth.Recheck(owners))
		assert.Equal(t, onceward.Stopped, n.call("t.k").Settlement.Reason)
		assert.True(t, must(n.Commands.Credentials.Keys.Load(n.ctx, finders.ID)).Revoked)
		_, rows, _ := n.View().Rows()
		for name := range rows {
			assert.NotContains(t, name, finders.ID, "the view still holds it")
		}
	})
}
