package httpapi_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

func TestOnlyAUserOrTheirBackendGetsALinkToTheirPage(t *testing.T) {
	w := startWorld(t)
	d := w.desktop("ada")
	for _, role := range []onceward.Role{onceward.RoleAgent, onceward.RoleAuditor} {
		w.refused(403, onceward.CodeForbidden, errOf(w.backend(w.keyFor(role, "ada")).CreateUserSignIn(t.Context(), "ada")))
	}
	must(w.admin.CreateSignIn(t.Context()))
	backend := w.backend(w.keyFor(onceward.RoleBackend, ""))
	for _, maker := range []*client.Backend{backend, w.backend(d.session.Token)} {
		link := must(maker.CreateUserSignIn(t.Context(), "ada"))
		assert.Equal(t, w.url+"/sign-in?code="+link.Code, link.URL)
	}
	assert.Len(t, must(client.Collect(w.admin.SignIns(t.Context(), ""))), 3)
	assert.Len(t, must(client.Collect(backend.SignIns(t.Context(), ""))), 2, "an admin's sign-in is not a backend's to see or end")
}

func TestASessionFollowsItsOwnUsersEventsAndNoOthers(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx := n.Context()
		ada, bob := n.belongings(), n.belongings()
		for _, b := range []belongings{ada, bob} {
			require.NoError(n, n.admin.WithdrawGrant(ctx, b.grant))
			require.NoError(n, n.admin.RevokeKey(ctx, b.agent))
			require.NoError(n, n.admin.EndSignIn(ctx, b.signIn))
			for range 3 { // so that catching up takes more than one read
				must(n.admin.Steps(ctx, bob.turn, slices.Repeat([]api.Submit{{Tool: "tool"}}, 50), 0))
			}
		}
		must(n.admin.StopTurn(ctx, ada.turn))
		last := must(n.admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAgent, User: ada.user})).ID
		until := func(events iter.Seq2[api.LogEvent, error]) (got []api.LogEvent) {
			for event, err := range events {
				if got = append(got, must(event, err)); event.Stream == "key-"+last {
					break
				}
			}
			return got
		}

		streams := []string{"turn-" + ada.turn, "device-" + ada.ID(), "session-" + ada.session.ID, "grant-" + ada.grant, "key-" + ada.agent, "signin-" + ada.signIn, "key-" + last}
		want := slices.DeleteFunc(until(n.admin.Events(ctx, 0)), func(e api.LogEvent) bool { return !slices.Contains(streams, e.Stream) })
		assert.Equal(n, want, until(n.backend(ada.session.Token).Events(ctx, 0)))
		assert.Equal(n, want[3:], until(n.admin.UserEvents(ctx, ada.user, want[2].Position, nil)))
		assert.Equal(n, 403, n.send(ada.session.Token, "GET /v1/events?user="+bob.user, "").status)
	})
}

func TestAFollowerIsToldOfPresenceAndASignedOutDeviceIsNotPresent(t *testing.T) {
	w := startWorld(t)
	d, hints := w.desktop("ada"), make(chan api.PresenceHint, 10)
	w.desktop("bob")
	var following sync.WaitGroup
	t.Cleanup(following.Wait)
	following.Go(func() {
		for event, err := range w.admin.UserEvents(t.Context(), "ada", 0, func(hint api.PresenceHint) { hints <- hint }) {
			assert.True(t, err != nil || event.User == "ada")
		}
	})
	assert.Equal(t, api.PresenceHint{DeviceID: d.ID(), Presence: api.Present, SignedIn: true}, <-hints)
	require.NoError(t, w.admin.EndSession(t.Context(), d.session.ID))
	assert.Equal(t, api.PresenceHint{DeviceID: d.ID(), Presence: api.Offline}, <-hints)
	assert.Equal(t, api.Offline, must(client.Collect(w.admin.Devices(t.Context(), "ada")))[0].Presence)
}

func TestAWaitForApprovalsEndsWithOneOfTheUsersOwnOrWithItsCredential(t *testing.T) {
	w := startWorld(t)
	ada, bob := w.desktop("ada"), w.desktop("bob")
	session := w.backend(ada.session.Token)
	bob.submit(api.Submit{Approval: true})
	require.Empty(t, must(session.AwaitApprovals(t.Context(), "", 50*time.Millisecond)))

	waited, refused := make(chan []api.Call), make(chan error)
	go func() { waited <- must(session.AwaitApprovals(t.Context(), "", time.Hour)) }()
	go func() { refused <- errOf(session.AwaitApprovals(t.Context(), "bob", time.Hour)) }()
	bob.submit(api.Submit{Approval: true})
	id := ada.submit(api.Submit{Approval: true})
	calls := <-waited
	require.Len(t, calls, 1)
	assert.Equal(t, id, calls[0].ID)

	require.NoError(t, w.admin.EndSession(t.Context(), ada.session.ID))
	w.refused(401, onceward.CodeUnauthenticated, <-refused)
}

func TestAQuestionWarnsOfAnIdenticalCallThatMayHaveRun(t *testing.T) {
	w := startWorld(t)
	ctx, d, sibling := t.Context(), w.desktop("ada"), w.desktop("ada")
	identicalOn := func(d desktop, args string) *api.IdenticalCall {
		id := d.submit(api.Submit{Approval: true, Args: api.JSON(args)})
		question := must(w.admin.Call(ctx, id, 0)).Question
		require.Equal(t, question, must(d.UndecidedCall(ctx, id)).Question)
		require.Equal(t, "laptop", question.DeviceName)
		must(w.admin.Decide(ctx, id, onceward.Skip))
		return question.Identical
	}
	const args, respelled = `{"a":1,"b":2}`, `{"b":2, "a":1}`
	assert.Nil(t, identicalOn(d, args))
	assert.Nil(t, identicalOn(d, args), "a call that was declined never ran")

	ran := d.submit(api.Submit{Args: api.JSON(args)})
	token := must(d.Claim(ctx, ran, api.Claim{})).ExecutionToken
	assert.Contains(t, identicalOn(d, respelled).Warning, "is running")
	must(d.Complete(ctx, ran, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
	assert.Equal(t, ran, identicalOn(d, respelled).ID)
	assert.Nil(t, identicalOn(d, `{"a":1,"b":3}`))
	assert.Nil(t, identicalOn(sibling, args))

	unknown := d.submit(api.Submit{Args: api.JSON(args)})
	must(d.Claim(ctx, unknown, api.Claim{}))
	must(w.admin.StopCall(ctx, unknown))
	for range 150 {
		must(w.admin.StopCall(ctx, d.submit(api.Submit{})))
	}
	assert.Equal(t, onceward.OutcomeUnknown, identicalOn(d, args).Outcome, "however many calls came since")

	agent := w.backend(w.keyFor(onceward.RoleAgent, "ada"))
	must(agent.OpenTurn(ctx, "own", api.OpenTurn{User: "ada", DeviceID: d.ID()}))
	own := must(agent.Submit(ctx, "own", api.Submit{Tool: "tool", Args: api.JSON(args)}, 0)).ID
	assert.NotNil(t, must(w.admin.Call(ctx, own, 0)).Question.Identical)
	assert.Nil(t, must(agent.Call(ctx, own, 0)).Question.Identical, "an agent learns nothing of the calls of others")
}

func TestANoteReachesTheModelUntilItIsErased(t *testing.T) {
	w := startWorld(t)
	ctx, d := t.Context(), w.desktop("ada")
	id := d.submit(api.Submit{Approval: true})
	assert.Equal(t, 400, w.send(w.key, "POST /v1/calls/"+id+"/decision", `{"decision":"allow","note":"why"}`).status)
	w.refused(400, onceward.CodeInvalid, errOf(w.admin.Decline(ctx, id, strings.Repeat("x", onceward.MaxNoteUnits+1))))
	must(w.admin.Decline(ctx, id, "use the staging database"))
	must(w.admin.Decline(ctx, id, "a second thought"))

	message := func() string { return must(w.admin.Call(ctx, id, 0)).Settlement.Message.String() }
	assert.True(t, strings.HasSuffix(message(), "The user's note: use the staging database"), message())
	assert.NotContains(t, w.send(w.key, "GET /v1/export", "").body, "staging")
	assert.Equal(t, 200, w.send(w.key, "POST /v1/users/ada/erasure", "").status)
	require.Eventually(t, func() bool { return !strings.Contains(message(), "note") }, time.Minute, 10*time.Millisecond)
	assert.Contains(t, message(), "the user declined it")
}

func TestRememberedAnswersAreListedNewestFirstWithTheirCommands(t *testing.T) {
	w := startWorld(t)
	d := w.desktop("ada")
	for i := range api.DefaultPageSize + 5 {
		args := must(api.Marshal(api.TerminalArgs{Operation: api.OperationRun, Args: api.TerminalCommand{Command: fmt.Sprint("make ", i)}}))
		call := must(w.admin.Submit(t.Context(), d.turn, api.Submit{Key: fmt.Sprint(i), Tool: onceward.TerminalTool, Args: args, Approval: true}, 0))
		must(w.admin.Decide(t.Context(), call.ID, onceward.AlwaysAllow))
	}
	grants := must(client.Collect(w.admin.Grants(t.Context(), "ada")))
	require.Len(t, grants, api.DefaultPageSize+5)
	assert.True(t, slices.IsSortedFunc(grants, func(a, b api.Grant) int { return b.CreatedAt.Compare(a.CreatedAt) }))
	for _, grant := range grants {
		assert.Equal(t, "make "+strings.TrimPrefix(grant.Call, d.turn+"."), grant.Command)
	}
}

func TestOnlyTheNamedOriginsMayCallTheAPIAndLinksUseThePublicURL(t *testing.T) {
	s := servertest.Start(t, func(c *server.Config) {
		c.PublicURL, c.AllowedOrigins = "https://Broker.example:443/", []string{"https://app.example"}
	})
	w := enter(t, s.URL, s.AdminKey)
	allowed := func(line, origin string) string {
		got := w.send(w.key, line, "", "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
		assert.Empty(t, got.header.Get("Access-Control-Allow-Credentials"))
		return got.header.Get("Access-Control-Allow-Origin")
	}
	for _, line := range []string{"OPTIONS /v1/calls/t.k/decision", "GET /v1/approvals", "GET /v1/events", "GET /v1/calls/t.absent"} {
		assert.Equal(t, "https://app.example", allowed(line, "https://app.example"), line)
		assert.Empty(t, allowed(line, "https://app.example.invalid"), line)
	}
	assert.Empty(t, allowed("OPTIONS /calls/t.k/decision", "https://app.example"), "the console is for its own origin")
	assert.Contains(t, must(w.admin.CreateSignIn(t.Context())).URL, "https://broker.example/sign-in?code=")
}
