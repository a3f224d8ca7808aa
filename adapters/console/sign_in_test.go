package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/test/servertest"
)

func TestALinkSignsInOneBrowser(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		link, first, second := w.link(), w.stranger(), w.stranger()
		second.send(http.MethodGet, link, nil) // as a chat app does, which runs no script
		require.Equal(t, http.StatusUnauthorized, second.get("/devices").StatusCode)

		require.Equal(t, http.StatusOK, first.get(link).StatusCode)
		require.Contains(t, first.get(link).body, "<h1>Overview</h1>", "opening it again is no error in the same browser")
		require.Contains(t, second.get(link).body, "used already")
		require.Equal(t, http.StatusUnauthorized, second.get("/devices").StatusCode)
	})
}

func TestOnlyAKeyOrItsLinkSignsIn(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v := w.stranger()
		for _, credential := range []string{"", "owk_wrong", w.device.Session.Token} {
			assert.Equal(t, http.StatusUnauthorized, v.post("/sign-in", url.Values{"key": {credential}}).StatusCode)
		}
		pairing := must(w.Admin.CreatePairing(t.Context(), w.key(onceward.RoleAdmin).ID))
		assert.Equal(t, http.StatusUnauthorized, v.get(api.SignInURL(w.URL, pairing.Code)).StatusCode, "a pairing code for a user named like a key")
		_, err := client.Pair(t.Context(), w.URL, must(w.Admin.CreateSignIn(t.Context())).Code)
		assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(err))

		w.signIn(" " + w.AdminKey + "\n")
	})
}

func TestASignInHoldsOnEveryNodeUntilItsKeyIsRevoked(t *testing.T) {
	shared := servertest.OnPostgres(t)
	w, other := newWorld(t, shared), servertest.Start(t, shared)
	key := w.key(onceward.RoleAuditor)
	code := must(w.Client(t, key.Secret).CreateSignIn(t.Context())).Code
	here := w.stranger()
	there := visitor{other.URL, here.token}

	require.Equal(t, http.StatusOK, there.get(api.SignInURL(other.URL, code)).StatusCode)
	require.Contains(t, here.get("/devices").body, ">auditor<")
	require.Equal(t, http.StatusUnauthorized, w.stranger().get(api.SignInURL(w.URL, code)).StatusCode)

	require.NoError(t, w.Admin.RevokeKey(t.Context(), key.ID))
	require.Equal(t, http.StatusUnauthorized, there.get("/devices").StatusCode)
}

func TestSigningOutEndsEveryCopyOfTheSignInOnEveryNodeAndNoOther(t *testing.T) {
	shared := servertest.OnPostgres(t)
	w, other := newWorld(t, shared), servertest.Start(t, shared)
	id, v, bystander := w.submit(api.Submit{Approval: true}), w.signIn(w.AdminKey), w.signIn(w.AdminKey)
	copied := visitor{other.URL, new(*v.token)}
	require.Equal(t, http.StatusOK, copied.get("/approvals").StatusCode)

	require.Equal(t, http.StatusOK, v.post("/sign-out", nil).StatusCode)
	assert.Equal(t, http.StatusUnauthorized, copied.get("/approvals").StatusCode)
	assert.Equal(t, http.StatusUnauthorized, copied.post("/calls/"+id+"/decision", allow).StatusCode)
	assert.Equal(t, onceward.AwaitingApproval, w.call(id).State)
	assert.Equal(t, http.StatusOK, bystander.get("/approvals").StatusCode)
}

func TestALinkATokenAndAKeyDoNotStandInForEachOther(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		token, code := *w.signIn(w.AdminKey).token, must(w.Admin.CreateSignIn(t.Context())).Code
		for _, secret := range []string{code, w.AdminKey} {
			assert.Equal(t, http.StatusUnauthorized, visitor{w.URL, &secret}.get("/devices").StatusCode)
		}
		assert.Equal(t, http.StatusUnauthorized, w.stranger().get(api.SignInURL(w.URL, token)).StatusCode)
		for _, secret := range []string{code, token} {
			assert.Equal(t, http.StatusUnauthorized, w.stranger().get("/v1/devices", "Authorization", "Bearer "+secret).StatusCode)
		}
	})
}

func TestALinkDiesWithItsKey(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		key := w.key(onceward.RoleBackend)
		code := must(w.Client(t, key.Secret).CreateSignIn(t.Context())).Code
		require.NoError(t, w.Admin.RevokeKey(t.Context(), key.ID))
		assert.Equal(t, http.StatusUnauthorized, w.stranger().get(api.SignInURL(w.URL, code)).StatusCode)
	})
}

func TestLinksAndSignInsExpire(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d deployment) {
		s := d.stage(t)
		v, unused := visitor{s.url, new(string)}, s.link()
		v.get(s.link())
		s.pass(int(access.LinkTTL))
		assert.Equal(t, http.StatusUnauthorized, visitor{s.url, new(string)}.get(unused).StatusCode)
		assert.Equal(t, http.StatusOK, v.get("/devices").StatusCode)
		s.pass(int(access.SignInTTL - access.LinkTTL))
		assert.Equal(t, http.StatusUnauthorized, v.get("/devices").StatusCode)
	})
}

func TestSigningInLeadsBackToThePageButNeverAway(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v := w.stranger()
		require.Contains(t, v.get("/calls?tool=x").body, `name="next" value="/calls?tool=x"`)
		for next, want := range map[string]string{
			"/calls?tool=x": "/calls?tool=x", "//other.invalid": "/", `/\other.invalid`: "/", "/\t/other.invalid": "/", "https://other.invalid": "/",
		} {
			assert.Equal(t, want, admitted.FindStringSubmatch(v.post("/sign-in", url.Values{"key": {w.AdminKey}, "next": {next}}).body)[2])
		}
	})
}
