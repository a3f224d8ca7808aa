package console_test

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/servertest"
)

// world is a server with one device of the user "u1", and the turn "t" bound to it.
type world struct {
	testing.TB
	*servertest.Server
	device servertest.Device
}

func newWorld(t testing.TB, options ...servertest.Option) world {
	return worldOf(t, servertest.Start(t, options...))
}

func worldOf(t testing.TB, server *servertest.Server) world {
	w := world{t, server, server.Device(t, "u1")}
	must(w.Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: "u1", DeviceID: w.device.ID}))
	return w
}

// must returns value, or panics, which fails the test and shows the line.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w world) submit(call api.Submit) (id string) {
	call.Tool = onceward.TerminalTool
	return must(w.Admin.Submit(w.Context(), "t", call, 0)).ID
}

func (w world) claim(id string) (token string) {
	return must(w.device.Claim(w.Context(), id, api.Claim{})).ExecutionToken
}

func (w world) finish(id, token, data string) {
	must(w.device.Complete(w.Context(), id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: api.JSON(data)}))
}

func (w world) call(id string) api.Call { return must(w.Admin.Call(w.Context(), id, 0)) }

func (w world) key(role onceward.Role) api.Key {
	request := api.CreateKey{Role: role}
	if role == onceward.RoleAgent {
		request.User = "u1"
	}
	return must(w.Admin.CreateKey(w.Context(), request))
}

func (w world) link() string {
	return api.SignInURL(w.URL, must(w.Admin.CreateSignIn(w.Context())).Code)
}

// visitor makes the requests of a browser and its script, and keeps the token as the script does.
type visitor struct {
	url   string
	token *string
}

var admitted = regexp.MustCompile(`data-token="([^"]*)" data-next="([^"]*)"`)

var linkForm = regexp.MustCompile(`name="key" value="([^"]*)"><input type="hidden" name="next" value="([^"]*)"`)

type answer struct {
	*http.Response
	body string
}

func (w world) stranger() visitor {
	return visitor{w.URL, new(string)}
}

func (w world) signIn(key string) visitor {
	v := w.stranger()
	require.Equal(w, http.StatusOK, v.post("/sign-in", url.Values{"key": {key}}).StatusCode)
	return v
}

// get and post take the names and values of headers in turn.
func (v visitor) get(path string, header ...string) answer {
	got := v.send(http.MethodGet, path, nil, header...)
	if found := linkForm.FindStringSubmatch(got.body); found != nil {
		return v.post("/sign-in", url.Values{"key": {found[1]}, "next": {found[2]}})
	}
	return got
}

func (v visitor) post(path string, form url.Values, header ...string) answer {
	return v.send(http.MethodPost, path, form, append(header, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (v visitor) send(method, path string, form url.Values, header ...string) answer {
	request := must(http.NewRequest(method, v.url+strings.TrimPrefix(path, v.url), strings.NewReader(form.Encode())))
	request.Header.Set("Onceward-Sign-In", *v.token)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if found := admitted.FindStringSubmatch(body); found != nil {
		*v.token = found[1]
	}
	return answer{response, body}
}

// ownLink signs a browser in to a user's own page.
func (w world) ownLink(user string) string {
	return must(w.Admin.CreateUserSignIn(w.Context(), user)).URL
}

func (w world) opening(link string) visitor {
	v := w.stranger()
	require.Equal(w, http.StatusOK, v.get(link).StatusCode)
	return v
}

func (w world) signIns(user string) []api.SignIn {
	return must(client.Collect(w.Admin.SignIns(w.Context(), user)))
}

func (w world) head() int64 { return must(w.Admin.Projections(w.Context()))[0].Head }
