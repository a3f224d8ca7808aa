package httpapi_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/frames"
	"github.com/onceward/onceward/test/need"
)

// proxy is a reverse proxy that notes the requests that pass, and can cut its connections.
type proxy struct {
	url   string
	mu    sync.Mutex
	paths []string
	conns []net.Conn
	// swallowsNext leaves the next request unanswered.
	swallowsNext atomic.Bool
}

func (w world) proxy(upgrades bool) *proxy {
	p, forward := &proxy{}, httputil.NewSingleHostReverseProxy(must(url.Parse(w.url)))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.paths = append(p.paths, r.URL.Path)
		p.mu.Unlock()
		if p.swallowsNext.Swap(false) {
			<-r.Context().Done()
			return
		}
		if !upgrades {
			r.Header.Del("Upgrade")
		}
		forward.ServeHTTP(w, r)
	}))
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.conns = append(p.conns, conn)
		return ctx
	}
	server.Start()
	w.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *proxy) seen() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.paths
}

func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
}

func TestOnlyLargeBodiesLeaveTheConnection(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	p := n.proxy(true)
	d := enter(t, p.url, n.key).desktop("ada")
	must(d.Doorbell(t.Context())).Close()
	d.running()
	must(d.Claim(t.Context(), d.submit(api.Submit{Args: object(1 << 20)}), api.Claim{}))
	require.Equal(t, []string{frames.Path, frames.Path, "/v1/turns/" + d.turn + "/calls"}, p.seen())
}

func TestARefusedUpgradeMeansPlainHTTP(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	p := n.proxy(false)
	backend := enter(t, p.url, n.key).admin
	require.NoError(t, backend.Ready(t.Context()))
	require.NoError(t, backend.Ready(t.Context()))
	require.Equal(t, []string{frames.Path, "/readyz", "/readyz"}, p.seen())
}

func TestAnUnansweredUpgradeMeansPlainHTTPUnlessOneHasWorked(t *testing.T) {
	need.Time(t, "it waits for two dials to time out")
	t.Parallel()
	n := startNode(t, httpapi.Config{})
	p := n.proxy(true)
	p.swallowsNext.Store(true)
	require.NoError(t, enter(t, p.url, n.key).admin.Ready(t.Context()))
	require.Equal(t, []string{frames.Path, "/readyz"}, p.seen())

	p = n.proxy(true)
	backend := enter(t, p.url, n.key).admin
	require.NoError(t, backend.Ready(t.Context()))
	p.swallowsNext.Store(true)
	p.cut()
	require.Eventually(t, func() bool { return backend.Ready(t.Context()) == nil }, time.Minute, time.Millisecond)
	require.Equal(t, []string{frames.Path, frames.Path, frames.Path}, p.seen())
}

func TestAServerThatIsDownIsNotTriedOverPlainHTTPToo(t *testing.T) {
	down := httptest.NewServer(nil)
	down.Close()
	err := must(client.NewBackend(down.URL, "key", client.WithoutRetries())).Ready(t.Context())
	require.ErrorContains(t, err, "refused")
	require.NotContains(t, err.Error(), "/readyz")
}

func TestABrokenConnectionIsALostReply(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	ctx, d, p := t.Context(), n.desktop("ada"), n.proxy(true)
	bell := must(d.Doorbell(ctx))
	defer bell.Close()
	settled := make(chan api.Call)
	backend := enter(t, p.url, n.key, client.WithRetryFor(time.Minute)).admin
	go func() { settled <- must(backend.Run(ctx, d.turn, api.Submit{Tool: "tool"})) }()

	id := must(bell.Next()).ToolCallIDs[0]
	p.cut()
	token := must(d.Claim(ctx, id, api.Claim{})).ExecutionToken
	must(d.Complete(ctx, id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
	call := <-settled
	require.Equal(t, id, call.ID)
	require.True(t, call.Repeat)
	require.Empty(t, must(d.Inbox(ctx)).Items)
}

// dial opens a multiplexed connection by hand. The channel is closed when it ends.
func (w world) dial() (*frames.Conn, <-chan frames.Frame) {
	socket, _, err := websocket.Dial(w.Context(), w.url+frames.Path, &websocket.DialOptions{
		HTTPHeader: http.Header{"Authorization": {"Bearer " + w.key}}, Subprotocols: []string{frames.Subprotocol},
	})
	require.NoError(w, err)
	conn, received := frames.New(socket, time.Hour), make(chan frames.Frame, 16)
	w.Cleanup(conn.Close)
	go func() {
		defer close(received)
		_ = conn.Receive(func(f frames.Frame) error { received <- f; return nil })
	}()
	return conn, received
}

func TestAConnectionBoundsItsRequestsInFlight(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	d := n.desktop("ada")
	id := d.submit(api.Submit{Approval: true})
	for limit, body := range map[uint32]string{4096: "", 256: "{}" + strings.Repeat(" ", frames.MaxBody-2)} {
		conn, received := n.dial()
		for i := range limit + 1 {
			require.NoError(t, conn.Send(t.Context(), frames.Frame{Kind: frames.Request, ID: i, Line: "GET /v1/calls/" + id + "?waitMs=600000", Body: []byte(body)}))
		}
		require.Equal(t, frames.Frame{Kind: frames.Declined, ID: limit}, <-received)
		require.NoError(t, conn.Send(t.Context(), frames.Frame{Kind: frames.Cancel, ID: 7}))
		require.Equal(t, uint32(7), (<-received).ID)
		conn.Close()
	}
}

func TestAConnectionReachesOnlyTheTableAndEndsOnAViolation(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	n.api.Mount("/console", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	require.Equal(t, http.StatusTeapot, n.send("", "GET /console", "").status)
	require.Equal(t, 404, n.send("", "GET /v1/console", "").status)

	conn, received := n.dial()
	for line, status := range map[string]uint16{"GET /healthz": 200, "GET /console": 404, "": 400, "GET *": 400, "CONNECT /v1//x": 404, "GET " + frames.Path: 400} {
		require.NoError(t, conn.Send(t.Context(), frames.Frame{Kind: frames.Request, ID: 1, Line: line}))
		require.Equal(t, status, (<-received).Status, line)
	}
	require.NoError(t, conn.Send(t.Context(), frames.Frame{Kind: frames.Answer}))
	_, open := <-received
	require.False(t, open)
}

// unreadAnswers asks for answers of that size on a new connection, and reads them only once all are made.
func (n *node) unreadAnswers(count, size int) (sent int) {
	path := fmt.Sprint("/v1/large/", size)
	answered := n.api.AnswerAt(path, strings.Repeat("x", size))
	conn, received := n.dial()
	for id := range uint32(count) {
		require.NoError(n, conn.Send(n.Context(), frames.Frame{Kind: frames.Request, ID: id, Line: "GET " + path}))
		<-answered
	}
	statuses := map[uint16]int{}
	for statuses[200]+statuses[503] < count {
		if f := <-received; f.Kind == frames.Answer {
			statuses[f.Status]++
		}
	}
	return statuses[200]
}

func TestAConnectionsAnswersShareTheRoomOfTheNode(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	n.api.FillSendingQuota()
	require.Zero(t, n.unreadAnswers(1, onceward.MaxBodyBytes))
	sent := n.unreadAnswers(48, onceward.MaxArgsBytes-2)
	require.GreaterOrEqual(t, sent, 8, "a claim's answer has spare room")
	require.Less(t, sent, 32, "that, and what the sockets hold")
}

func TestAPanicOutsideAHandlerEndsTheConnection(t *testing.T) {
	n := startNode(t, httpapi.Config{}, client.WithoutRetries())
	n.api.PanicOutsideAt("GET /v1/turns/boom", "hunter2")
	require.ErrorContains(t, errOf(n.admin.Turn(t.Context(), "boom")), "the connection to the server broke")
	require.Contains(t, n.log.String(), "panic")
	require.NotContains(t, n.log.String(), "hunter2")
}
