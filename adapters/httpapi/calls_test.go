package httpapi_test

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

func TestACallGoesFromBackendToDesktopAndBack(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		bell := must(d.Doorbell(ctx))
		defer bell.Close()
		exact := api.JSON(`{"n":9007199254740993,"s":"\ud800\u0000"}`)
		settled := make(chan api.Call)
		go func() {
			settled <- must(n.admin.Run(client.WithTraceparent(ctx, traceparent), d.turn, api.Submit{Key: "k:1", Tool: "tool", Args: exact}))
		}()

		id := d.turn + ".k:1"
		require.Equal(n, api.Ring{Reason: api.RingCall, ToolCallIDs: []string{id}}, must(bell.Next()))
		require.Equal(n, id, must(d.Inbox(ctx)).Items[0].ToolCallID)
		require.Equal(n, api.ChatRunning, must(d.Activity(ctx, "")).Chats[0].State)
		claimed := must(d.Claim(ctx, id, api.Claim{}))
		require.Equal(n, exact, claimed.Args)
		require.Equal(n, traceparent, claimed.Traceparent)
		n.refused(404, onceward.CodeNotWaiting, errOf(d.Claim(ctx, id, api.Claim{})))
		require.True(n, must(d.Renew(ctx, id, claimed.ExecutionToken)).Renewed)
		report := api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: exact}
		require.Equal(n, api.Recorded, must(d.Complete(ctx, id, report)).Outcome)
		require.Equal(n, api.Duplicate, must(d.Complete(ctx, id, report)).Outcome)

		require.Equal(n, exact, (<-settled).Settlement.Data)
		n.refused(410, onceward.CodeLeaseLost, errOf(d.Renew(ctx, id, claimed.ExecutionToken)))
		n.refused(409, onceward.CodeMismatch, errOf(n.admin.Submit(ctx, d.turn, api.Submit{Key: "k:1", Tool: "other"}, 0)))
		require.Equal(n, onceward.TurnIsEnded, must(n.admin.EndTurn(ctx, d.turn)).State)
	})
}

func TestAnInvalidTraceparentIsDropped(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		d := n.desktop("ada")
		for _, bad := range []string{"nonsense", strings.ToUpper(traceparent), "00-00000000000000000000000000000000-b7ad6b7169203331-01"} {
			call := must(n.admin.Submit(client.WithTraceparent(n.Context(), bad), d.turn, api.Submit{Tool: "tool"}, 0))
			require.Empty(n, must(d.Claim(n.Context(), call.ID, api.Claim{})).Traceparent)
		}
	})
}

func TestApprovalAndGrants(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		id := d.submit(api.Submit{Approval: true, Args: api.JSON(`{"a":1}`)})
		n.refused(403, onceward.CodeNotApproved, errOf(d.Claim(ctx, id, api.Claim{})))
		require.Equal(n, id, must(client.Collect(n.admin.Approvals(ctx, "ada")))[0].ID)
		require.JSONEq(n, `{"a":1}`, string(must(d.UndecidedCall(ctx, id)).Args))

		require.True(n, must(d.Permit(ctx, api.Permission{ToolCallID: id, Decision: onceward.AlwaysAllow})).Results[0].Applied)
		require.Equal(n, api.Decided{Decision: onceward.AlwaysAllow}, must(n.admin.Decide(ctx, id, onceward.Skip)))
		require.Equal(n, onceward.Offered, must(n.admin.CallAfter(ctx, id, onceward.AwaitingApproval, time.Hour)).State)

		require.NoError(n, n.admin.WithdrawGrant(ctx, must(client.Collect(n.admin.Grants(ctx, "ada")))[0].ID))
		require.Empty(n, must(client.Collect(n.admin.Grants(ctx, "ada"))))
	})
}

func TestCancellingRunStopsItsCallButCancellingAWaitDoesNot(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		d := n.desktop("ada")
		bell := must(d.Doorbell(n.Context()))
		defer bell.Close()
		cancelOnRing := func() context.Context {
			ctx, cancel := context.WithCancel(n.Context())
			go func() { must(bell.Next()); cancel() }()
			return ctx
		}
		require.ErrorIs(n, errOf(n.admin.Submit(cancelOnRing(), d.turn, api.Submit{Key: "k", Tool: "tool"}, time.Hour)), context.Canceled)
		require.Equal(n, onceward.Offered, must(n.admin.Call(n.Context(), d.turn+".k", 0)).State)

		call, err := n.admin.Run(cancelOnRing(), d.turn, api.Submit{Tool: "tool", Approval: true})
		require.ErrorIs(n, err, context.Canceled)
		require.Equal(n, onceward.Stopped, call.Settlement.Reason)
		require.False(n, must(n.admin.Decide(n.Context(), call.ID, onceward.Allow)).Applied)
	})
}

func TestTheBackendRunsStepsOnASlot(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, b := n.Context(), n.admin
		must(b.OpenTurn(ctx, "t", api.OpenTurn{User: "ada"}))
		calls := must(b.Steps(ctx, "t", []api.Submit{{Tool: "a", Slot: "s:1"}, {Tool: "b", Slot: "s:1"}}, 0))
		must(b.CallAfter(ctx, calls[0].ID, onceward.Queued, time.Hour))
		require.Equal(n, calls[0].ID, must(b.Slot(ctx, "s:1")).Owner.Call)
		n.refused(409, onceward.CodeSlotTaken, errOf(b.HoldSlot(ctx, "s:1", api.SlotRequest{ExecutionID: "mine"})))

		token := must(b.Claim(ctx, calls[0].ID, api.Claim{})).ExecutionToken
		must(b.Renew(ctx, calls[0].ID, token))
		must(b.Complete(ctx, calls[0].ID, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Detached: &api.Detached{ExecutionID: "run"}}))
		must(b.Wait(ctx, calls[0].ID))
		require.Equal(n, onceward.OwnedInterrupted, must(client.Collect(b.Slots(ctx)))[0].Owner.Kind)
		require.NotZero(n, must(b.FollowSlot(ctx, "s:1", api.SlotRequest{ExecutionID: "run"})).Owner.FollowedUntil)
		must(b.ReleaseSlot(ctx, "s:1", api.SlotRequest{ExecutionID: "run", Force: true}))
		require.Equal(n, onceward.Offered, must(b.CallAfter(ctx, calls[1].ID, onceward.Queued, time.Hour)).State)

		require.Equal(n, onceward.TurnIsStopped, must(b.StopTurn(ctx, "t")).State)
		n.refused(409, onceward.CodeTurnClosed, errOf(b.Submit(ctx, "t", api.Submit{Tool: "a"}, 0)))
	})
}

func TestEndedCredentialsStopWorkingOnOpenConnections(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		key := must(n.admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAuditor}))
		auditor := n.backend(key.Secret)
		must(auditor.Turn(ctx, d.turn))
		require.NoError(n, n.admin.RevokeKey(ctx, key.ID))
		n.refused(401, onceward.CodeUnauthenticated, errOf(auditor.Turn(ctx, d.turn)))
		require.Len(n, must(client.Collect(n.admin.Keys(ctx))), 1)

		bell := must(d.Doorbell(ctx))
		defer bell.Close()
		require.NoError(n, n.admin.EndSession(ctx, d.session.ID))
		require.Equal(n, io.EOF, errOf(bell.Next()))
		n.refused(401, onceward.CodeUnauthenticated, errOf(d.Inbox(ctx)))
		n.refused(401, onceward.CodeUnauthenticated, errOf(d.Doorbell(ctx)))
	})
}

func TestPairingAndRevocation(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx := n.Context()
		code := must(n.admin.CreatePairing(ctx, "ada")).Code
		device := must(client.NewDevice(n.url, must(client.Pair(ctx, n.url, code)), uuid.NewString(), n.options...))
		defer device.Close()
		n.refused(404, onceward.CodeNotFound, errOf(client.Pair(ctx, n.url, code)))
		require.True(n, must(device.Register(ctx, registration)).Enabled)
		require.Equal(n, device.ID(), must(client.Collect(n.admin.Devices(ctx, "ada")))[0].ID)
		require.NoError(n, n.admin.RevokeDevice(ctx, device.ID()))
		n.refused(401, onceward.CodeUnauthenticated, errOf(device.Register(ctx, registration)))
		again := must(client.NewDevice(n.url, must(n.admin.OpenSession(ctx, api.OpenSession{User: "ada"})).Token, device.ID(), n.options...))
		defer again.Close()
		n.refused(409, onceward.CodeDeviceTaken, errOf(again.Register(ctx, registration)))
	})
}

func TestConcurrentAnswersReachTheirOwnCallers(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		var callers sync.WaitGroup
		for i := range 40 {
			callers.Go(func() {
				// Some are larger than a frame, so parts of several answers are interleaved.
				args := api.JSON(`{"a":"` + strings.Repeat(client.NewID(), 1+i%4*4000) + `"}`)
				id := d.submit(api.Submit{Args: args})
				claimed := must(d.Claim(ctx, id, api.Claim{}))
				must(d.Complete(ctx, id, api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: claimed.Args}))
				assert.True(n, string(args) == string(must(n.admin.Wait(ctx, id)).Settlement.Data))
			})
		}
		callers.Wait()
	})
}

func TestShutdownAnswersWaitsAndRotatesDoorbells(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		require.NoError(n, n.admin.Ready(ctx))
		bell := must(d.Doorbell(ctx))
		defer bell.Close()
		answered := make(chan api.Call)
		go func() {
			answered <- must(n.admin.Submit(ctx, d.turn, api.Submit{Tool: "tool", Approval: true}, time.Hour))
		}()
		must(bell.Next())

		require.NoError(n, n.api.Shutdown(ctx))
		require.Equal(n, onceward.AwaitingApproval, (<-answered).State)
		require.ErrorIs(n, errOf(bell.Next()), client.ErrRotate)
		ready := n.send("", "GET /readyz", "")
		require.Equal(n, 503, ready.status)
		require.Equal(n, "1", ready.header.Get("Retry-After"))
		require.Equal(n, 200, n.send("", "GET /healthz", "").status)
	})
}
