package oauth_test

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

const (
	public   = "https://broker.test"
	redirect = "https://app.test/back"
	// The example of RFC 7636.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

// world is nodes that take requests in turn, as behind a load balancer, and a browser on ada's own page.
type world struct {
	*testing.T
	*servertest.Server
	nodes  []string
	sent   *atomic.Int64
	signIn string
}

func newWorld(t *testing.T, nodes int, options ...servertest.Option) world {
	w := world{T: t, sent: new(atomic.Int64)}
	for range nodes {
		w.Server = servertest.Start(t, append(options, func(config *server.Config) { config.PublicURL = public })...)
		w.nodes = append(w.nodes, w.URL)
	}
	w.signIn = w.browserOf("ada")
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type answer struct {
	status int
	header http.Header
	body   string
}

// member returns a string of the JSON body, or "".
func (a answer) member(name string) string {
	var members map[string]any
	_ = json.Unmarshal([]byte(a.body), &members)
	text, _ := members[name].(string)
	return text
}

// attribute returns the first value of an attribute in the HTML body, or "".
func (a answer) attribute(name string) string {
	found := append(regexp.MustCompile(name+`="([^"]*)"`).FindStringSubmatch(a.body), "", "")
	return html.UnescapeString(found[1])
}

// send takes the names and values of headers in turn.
func (w world) send(method, path, body string, header ...string) answer {
	request := must(http.NewRequest(method, w.nodes[int(w.sent.Add(1))%len(w.nodes)]+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (w world) browserOf(user string) (token string) {
	link := must(w.Admin.CreateUserSignIn(w.Context(), user))
	token = w.send(http.MethodPost, "/sign-in", form("key", link.Code)).attribute("data-token")
	require.NotEmpty(w, token)
	return token
}

func (w world) register(method string) answer {
	return w.send(http.MethodPost, "/oauth/register", `{"client_name":"<b>Helper","redirect_uris":["`+redirect+`"],"jwks":{},"token_endpoint_auth_method":"`+method+`"}`)
}

// form encodes names and values in turn. A later value replaces an earlier one, and an empty one removes it.
func form(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if values.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			values.Del(pairs[i])
		}
	}
	return values.Encode()
}

func consentPath(client string, changes ...string) string {
	return "/oauth/authorize?" + form(append([]string{
		"client_id", client, "response_type", "code", "redirect_uri", redirect, "state", "a b&c",
		"code_challenge", challenge, "code_challenge_method", "S256", "resource", public + "/mcp",
	}, changes...)...)
}

// press answers the consent page, and returns the query that the client is sent.
func (w world) press(button, client string) url.Values {
	page := w.send(http.MethodPost, consentPath(client), form("answer", button), "Onceward-Sign-In", w.signIn)
	query, isBack := strings.CutPrefix(page.attribute("data-to"), redirect+"?")
	require.True(w, isBack, page.body)
	return must(url.ParseQuery(query))
}

func (w world) redeem(client, code string, changes ...string) answer {
	return w.send(http.MethodPost, "/oauth/token", form(append([]string{
		"grant_type", "authorization_code", "client_id", client, "code", code, "code_verifier", verifier, "redirect_uri", redirect,
	}, changes...)...))
}

func (w world) connect(client string) (tokens answer) {
	tokens = w.redeem(client, w.press("allow", client).Get("code"))
	require.Equal(w, http.StatusOK, tokens.status, tokens.body)
	return tokens
}

func (w world) refresh(client string, tokens answer) answer {
	return w.send(http.MethodPost, "/oauth/token", form("grant_type", "refresh_token", "client_id", client, "refresh_token", tokens.member("refresh_token")))
}

func (w world) listTools(token string) answer {
	return w.send(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		"Authorization", "Bearer "+token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
}

func (w world) works(tokens answer) bool {
	return w.listTools(tokens.member("access_token")).status == http.StatusOK
}

func (w world) refused(got answer, status int, code string) {
	w.Helper()
	require.Equal(w, []any{status, code}, []any{got.status, got.member("error")}, got.body)
}
