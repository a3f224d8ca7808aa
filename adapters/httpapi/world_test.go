package httpapi_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

// world is a server on a real store, and an admin's client of it.
type world struct {
	testing.TB
	url, key string
	admin    *client.Backend
	options  []client.Option
}

// node is a world whose API the test configured, and can reach into.
type node struct {
	world
	api *httpapi.API
	log *lockedBuffer
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func startNode(t testing.TB, config httpapi.Config, options ...client.Option) *node {
	log := &lockedBuffer{}
	s := servertest.Start(t, func(c *server.Config) {
		c.Log, c.RateLimit, c.ClientTimeout = zerolog.New(log), config.RateLimit, config.ClientTimeout
	})
	return &node{world: enter(t, s.URL, s.AdminKey, options...), api: s.API, log: log}
}

func enter(t testing.TB, url, key string, options ...client.Option) world {
	w := world{TB: t, url: url, key: key, options: append([]client.Option{client.WithoutRetries()}, options...)}
	w.admin = w.backend(key)
	return w
}

// overBoth runs a test once for each of the client's transports.
func overBoth(t *testing.T, config httpapi.Config, test func(*node)) {
	t.Run("multiplexed", func(t *testing.T) { test(startNode(t, config)) })
	t.Run("plain", func(t *testing.T) { test(startNode(t, config, client.WithPlainHTTP())) })
}

// must returns value, or panics, which fails the test and shows the line.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func (w world) refused(status int, code onceward.Code, err error) {
	w.Helper()
	require.Equal(w, code, onceward.CodeOf(err), "%v", err)
	require.Equal(w, status, client.StatusOf(err))
}

func (w world) backend(key string) *client.Backend {
	backend := must(client.NewBackend(w.url, key, w.options...))
	w.Cleanup(backend.Close)
	return backend
}

// desktop is a user's registered desktop, with an open turn that is bound to it.
type desktop struct {
	*client.Device
	world
	session api.Session
	turn    string
}

var registration = api.Register{Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true}}

func (w world) desktop(user string) desktop {
	d := desktop{world: w, session: must(w.admin.OpenSession(w.Context(), api.OpenSession{User: user})), turn: client.NewID()}
	d.Device = must(client.NewDevice(w.url, d.session.Token, uuid.NewString(), w.options...))
	w.Cleanup(d.Close)
	must(d.Register(w.Context(), registration))
	require.True(w, must(w.admin.OpenTurn(w.Context(), d.turn, api.OpenTurn{User: user, DeviceID: d.ID()})).Bound)
	return d
}

func (d desktop) submit(call api.Submit) (id string) {
	call.Tool = "tool"
	return must(d.admin.Submit(d.Context(), d.turn, call, 0)).ID
}

// running submits a call and claims it.
func (d desktop) running() (id, token string) {
	id = d.submit(api.Submit{})
	return id, must(d.Claim(d.Context(), id, api.Claim{})).ExecutionToken
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a plain request. line is a method and a path, and header is names and values in turn.
func (w world) send(credential, line, body string, header ...string) answer {
	res := w.open(credential, line, strings.NewReader(body), header...)
	defer res.Body.Close()
	if res.Header.Get("Content-Type") == "text/event-stream" {
		return answer{status: res.StatusCode, header: res.Header}
	}
	return answer{res.StatusCode, res.Header, string(must(io.ReadAll(res.Body)))}
}

func (w world) open(credential, line string, body io.Reader, header ...string) *http.Response {
	method, path, _ := strings.Cut(line, " ")
	req := must(http.NewRequestWithContext(w.Context(), method, w.url+path, body))
	if credential != "" {
		req.Header.Set("Authorization", "Bearer "+credential)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	return must(http.DefaultClient.Do(req))
}
