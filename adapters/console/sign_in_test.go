package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/console"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/servertest"
)

func TestALinkSignsInOneBrowser(t *testing.T) {
	w := newWorld(t)
	link, first, second := w.link(), w.stranger(), w.stranger()
	second.send(http.MethodHead, link, nil)
	require.Equal(t, http.StatusUnauthorized, second.get("/devices").StatusCode)

	require.Contains(t, first.get(link).body, "<h1>Overview</h1>")
	require.Contains(t, first.get(link).body, "<h1>Overview</h1>", "opening it again is no error in the same browser")
	require.Contains(t, second.get(link).body, "used already")
	require.Equal(t, http.StatusUnauthorized, second.get("/devices").StatusCode)

	first.post("/sign-out", nil)
	require.Equal(t, http.StatusUnauthorized, first.get("/devices").StatusCode)
}

func TestOnlyAKeyOrItsLinkSignsIn(t *testing.T) {
	w := newWorld(t)
	v := w.stranger()
	for _, credential := range []string{"", "owk_wrong", w.device.Session.Token} {
		assert.Equal(t, http.StatusUnauthorized, v.post("/sign-in", url.Values{"key": {credential}}).StatusCode)
	}
	pairing := must(w.Admin.CreatePairing(t.Context(), w.key(onceward.RoleAdmin).ID))
	assert.Equal(t, http.StatusUnauthorized, v.get(console.Link(w.URL, pairing.Code)).StatusCode, "a pairing code for a user named like a key")
	_, err := client.Pair(t.Context(), w.URL, must(w.Admin.CreateSignIn(t.Context())).Code)
	assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(err))

	w.signIn(" " + w.AdminKey + "\n")
}

func TestASignInHoldsOnEveryNodeUntilItsKeyIsRevoked(t *testing.T) {
	shared := servertest.OnPostgres(t)
	w, other := newWorld(t, shared), servertest.Start(t, shared)
	key := w.key(onceward.RoleAuditor)
	code := must(w.Client(t, key.Secret).CreateSignIn(t.Context())).Code
	here := w.stranger()
	there := visitor{here.client, other.URL}

	require.Equal(t, http.StatusOK, there.get(console.Link(other.URL, code)).StatusCode)
	require.Contains(t, here.get("/devices").body, ">auditor<")
	require.Equal(t, http.StatusUnauthorized, w.stranger().get(console.Link(w.URL, code)).StatusCode)

	require.NoError(t, w.Admin.RevokeKey(t.Context(), key.ID))
	require.Equal(t, http.StatusUnauthorized, there.get("/devices").StatusCode)
}

func TestACookieCannotBeMadeToNameAnotherKey(t *testing.T) {
	w := newWorld(t)
	auditor, admin := w.key(onceward.RoleAuditor), w.key(onceward.RoleAdmin)
	cookie := w.signIn(auditor.Secret).client.Jar.Cookies(must(url.Parse(w.URL)))[0].String()
	require.NotContains(t, cookie, auditor.Secret)
	require.Equal(t, http.StatusOK, w.stranger().get("/devices", "Cookie", cookie).StatusCode)
	require.Equal(t, http.StatusUnauthorized, w.stranger().get("/devices", "Cookie", strings.Replace(cookie, auditor.ID, admin.ID, 1)).StatusCode)
}

func TestSigningInLeadsBackToThePageButNeverAway(t *testing.T) {
	w := newWorld(t)
	v := w.stranger()
	v.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	require.Contains(t, v.get("/calls?tool=x").body, `name="next" value="/calls?tool=x"`)
	for next, want := range map[string]string{
		"/calls?tool=x": "/calls?tool=x", "//other.invalid": "/", `/\other.invalid`: "/", "/\t/other.invalid": "/", "https://other.invalid": "/",
	} {
		assert.Equal(t, want, v.post("/sign-in", url.Values{"key": {w.AdminKey}, "next": {next}}).Header.Get("Location"))
	}
}
