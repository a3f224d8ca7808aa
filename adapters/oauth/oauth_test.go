package oauth_test

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

func (w world) agents() []api.Key {
	return must(client.Collect(w.Client(w, must(w.Admin.OpenSession(w.Context(), api.OpenSession{User: "ada"})).Token).Keys(w.Context())))
}

func TestAnyNodeServesAnyStep(t *testing.T) {
	w := newWorld(t, 2, servertest.OnPostgres(t))
	assert.Contains(t, w.listTools("").header.Get("WWW-Authenticate"), `resource_metadata="`+public+`/.well-known/oauth-protected-resource/mcp"`)
	assert.Equal(t, public+"/mcp", w.send(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", "").member("resource"))
	assert.Equal(t, public+"/oauth/token", w.send(http.MethodGet, "/.well-known/oauth-authorization-server", "").member("token_endpoint"))

	id := w.register("none").member("client_id")
	assert.Contains(t, w.send(http.MethodGet, consentPath(id), "", "Onceward-Sign-In", w.signIn).body, "&lt;b&gt;Helper")
	back := w.press("allow", id)
	assert.Equal(t, []string{"a b&c", public}, []string{back.Get("state"), back.Get("iss")})
	assert.Empty(t, w.agents(), "until the code is used")
	first := w.redeem(id, back.Get("code"), "redirect_uri", "")
	assert.True(t, w.works(first), first.body)

	second := w.refresh(id, first)
	assert.True(t, w.works(second), second.body)
	agents := w.agents()
	require.Len(t, agents, 1)
	assert.Equal(t, api.Key{ID: agents[0].ID, Role: onceward.RoleAgent, User: "ada", Name: "<b>Helper (app.test)", CreatedAt: agents[0].CreatedAt}, agents[0])

	atOnce := make([]answer, 6)
	var racing sync.WaitGroup
	for i := range atOnce {
		racing.Go(func() { atOnce[i] = w.refresh(id, second) })
	}
	racing.Wait()
	for _, tokens := range atOnce {
		assert.True(t, w.works(tokens), "a client may refresh twice at once, or again after a lost answer: %s", tokens.body)
	}
	last := w.refresh(id, atOnce[3])
	require.True(t, w.works(last), last.body)

	w.refused(w.refresh(id, second), http.StatusBadRequest, "invalid_grant")
	assert.False(t, w.works(last), "a replay of an older token ends the authorization")
	assert.Empty(t, w.agents())
}

func TestCodesAndTokensServeOnlyTheirOwnPurpose(t *testing.T) {
	w := newWorld(t, 1)
	id, other := w.register("none").member("client_id"), w.register("none").member("client_id")
	assert.Equal(t, "access_denied", w.press("deny", id).Get("error"))

	code := w.press("allow", id).Get("code")
	w.refused(w.redeem(id, code, "code_verifier", strings.Repeat("x", 43)), http.StatusBadRequest, "invalid_grant")
	w.refused(w.redeem(id, code, "code_verifier", ""), http.StatusBadRequest, "invalid_request")
	w.refused(w.redeem(id, code, "redirect_uri", redirect+"/other"), http.StatusBadRequest, "invalid_grant")
	w.refused(w.redeem(id, code, "resource", "https://other.test/mcp"), http.StatusBadRequest, "invalid_target")
	w.refused(w.redeem(id, code, "grant_type", "password"), http.StatusBadRequest, "unsupported_grant_type")
	w.refused(w.redeem(other, code), http.StatusBadRequest, "invalid_grant")
	w.refused(w.redeem("nobody", code), http.StatusUnauthorized, "invalid_client")

	tokens := w.redeem(id, code)
	require.True(t, w.works(tokens))
	w.refused(w.refresh(other, tokens), http.StatusBadRequest, "invalid_grant")
	for _, notAccess := range []string{id, code, tokens.member("refresh_token")} {
		assert.Equal(t, http.StatusUnauthorized, w.listTools(notAccess).status)
	}
	assert.Equal(t, http.StatusUnauthorized, w.send(http.MethodGet, "/v1/devices", "", "Authorization", "Bearer "+tokens.member("access_token")).status)

	w.refused(w.redeem(id, code), http.StatusBadRequest, "invalid_grant")
	assert.False(t, w.works(tokens), "a replay ends the authorization")
}

func TestEachWayToEndAnAuthorization(t *testing.T) {
	w := newWorld(t, 1)
	id, other := w.register("none").member("client_id"), w.register("none").member("client_id")
	revoke := func(client, token string) {
		require.Equal(t, http.StatusOK, w.send(http.MethodPost, "/oauth/revoke", form("client_id", client, "token", token)).status)
	}
	backend := w.Client(t, must(w.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleBackend})).Secret)
	for name, end := range map[string]func(tokens answer){
		"by its refresh token": func(tokens answer) { revoke(id, tokens.member("refresh_token")) },
		"by its access token":  func(tokens answer) { revoke(id, tokens.member("access_token")) },
		"by a backend":         func(answer) { require.NoError(t, backend.RevokeKey(t.Context(), w.agents()[0].ID)) },
	} {
		tokens := w.connect(id)
		revoke(other, tokens.member("refresh_token"))
		require.True(t, w.works(tokens), name)
		end(tokens)
		assert.False(t, w.works(tokens), name)
		w.refused(w.refresh(id, tokens), http.StatusBadRequest, "invalid_grant")
	}

	tokens, code := w.connect(id), w.press("allow", id).Get("code")
	w.send(http.MethodPost, "/sign-out", "", "Onceward-Sign-In", w.signIn)
	w.refused(w.redeem(id, code), http.StatusBadRequest, "invalid_grant")
	assert.True(t, w.works(tokens), "an agent outlasts the browser that connected it")
}

func TestABackendManagesOnlyAgentKeys(t *testing.T) {
	w := newWorld(t, 1)
	own := must(w.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleBackend, Name: "shop"}))
	auditor := must(w.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAuditor}))
	backend := w.Client(t, own.Secret)
	agent := must(backend.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "ada", Name: "helper"}))
	assert.Equal(t, http.StatusOK, w.listTools(agent.Secret).status)
	agent.Secret = ""
	assert.Equal(t, []api.Key{agent}, must(client.Collect(backend.Keys(t.Context()))))

	_, err := backend.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAdmin})
	assert.Equal(t, onceward.CodeForbidden, onceward.CodeOf(err))
	assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(backend.RevokeKey(t.Context(), auditor.ID)))
}

func TestOnlyAPersonConsentsAndOnlyToASoundRequest(t *testing.T) {
	w := newWorld(t, 1)
	id := w.register("").member("client_id")
	for _, change := range [][]string{
		{"code_challenge", ""}, {"code_challenge_method", "plain"}, {"code_challenge_method", ""}, {"response_type", "token"},
		{"redirect_uri", "https://other.test/back"}, {"resource", "https://other.test/mcp"}, {"client_id", id + "x"},
	} {
		assert.Equal(t, http.StatusBadRequest, w.send(http.MethodGet, consentPath(id, change...), "").status, change)
	}
	asKey := w.send(http.MethodPost, "/sign-in", form("key", w.AdminKey)).attribute("data-token")
	require.NotEmpty(t, asKey)
	for status, header := range map[int][]string{http.StatusUnauthorized: nil, http.StatusForbidden: {"Onceward-Sign-In", asKey}} {
		page := w.send(http.MethodPost, consentPath(id), form("answer", "allow"), header...)
		assert.Equal(t, status, page.status)
		assert.Empty(t, page.attribute("data-to"))
	}
	w.refused(w.send(http.MethodPost, "/oauth/register", `{"redirect_uris":["javascript:alert(1)"]}`), http.StatusBadRequest, "invalid_redirect_uri")
	w.refused(w.send(http.MethodPost, "/oauth/register", `[]`), http.StatusBadRequest, "invalid_client_metadata")
}

func TestAClientWithASecretMustShowIt(t *testing.T) {
	w := newWorld(t, 1)
	registered := w.register("client_secret_post")
	id, secret := registered.member("client_id"), registered.member("client_secret")
	code := w.press("allow", id).Get("code")
	w.refused(w.redeem(id, code), http.StatusUnauthorized, "invalid_client")
	tokens := w.redeem(id, code, "client_secret", secret)
	assert.True(t, w.works(w.send(http.MethodPost, "/oauth/token", form("grant_type", "refresh_token", "refresh_token", tokens.member("refresh_token")),
		"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(id+":"+secret)))))
}

// newPublisher serves clients' metadata documents on loopback, and counts its connections.
func newPublisher(t *testing.T) (*httptest.Server, *atomic.Int64) {
	connections := new(atomic.Int64)
	publisher := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, uri, name := "https://"+r.Host+r.URL.Path, redirect, "Published"
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/client", http.StatusFound)
			return
		case "/another":
			id += "s"
		case "/elsewhere":
			uri = "https://other.test/back"
		case "/large":
			name = strings.Repeat("x", 16<<10)
		}
		fmt.Fprintf(w, `{"client_id":%q,"client_name":%q,"redirect_uris":[%q]}`, id, name, uri)
	}))
	publisher.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	publisher.StartTLS()
	t.Cleanup(publisher.Close)
	return publisher, connections
}

func TestAClientWithAMetadataDocument(t *testing.T) {
	publisher, connections := newPublisher(t)
	w := newWorld(t, 1, func(config *server.Config) { config.ClientDocuments = publisher.Client().Transport })
	id := publisher.URL + "/client"
	assert.Equal(t, http.StatusUnauthorized, w.send(http.MethodGet, consentPath(id), "").status)
	assert.Zero(t, connections.Load(), "a stranger cannot make the server fetch")

	assert.True(t, w.works(w.refresh(id, w.connect(id))))
	assert.Equal(t, "Published (app.test)", w.agents()[0].Name)
	for _, path := range []string{"/moved", "/another", "/elsewhere", "/large", "/", "/a/../client"} {
		assert.Equal(t, http.StatusBadRequest, w.send(http.MethodGet, consentPath(publisher.URL+path), "", "Onceward-Sign-In", w.signIn).status, path)
	}
}

func TestADocumentOnAPrivateAddressIsNotDialled(t *testing.T) {
	publisher, connections := newPublisher(t)
	w := newWorld(t, 1)
	page := w.send(http.MethodGet, consentPath(publisher.URL+"/client"), "", "Onceward-Sign-In", w.signIn)
	assert.Contains(t, page.body, "cannot be fetched from the public internet")
	assert.Zero(t, connections.Load())
}
