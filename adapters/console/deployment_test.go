package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/adapters/postgres"
	"github.com/onceward/onceward/test/pgtest"
	"github.com/onceward/onceward/test/servertest"
)

// deployment is a way to run the server.
type deployment struct {
	world func(*testing.T) world
	stage func(*testing.T) stage
}

// eachDeployment runs a test on one node with SQLite, and on two nodes with PostgreSQL.
func eachDeployment(t *testing.T, test func(*testing.T, deployment)) {
	t.Parallel()
	for name, d := range map[string]deployment{
		"one node on SQLite":      {func(t *testing.T) world { return newWorld(t) }, func(t *testing.T) stage { return newStage(t) }},
		"two nodes on PostgreSQL": {worldOfTwoNodes, stageOfTwoNodes},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, d)
		})
	}
}

func eachWorld(t *testing.T, test func(*testing.T, world)) {
	eachDeployment(t, func(t *testing.T, d deployment) { test(t, d.world(t)) })
}

// worldOfTwoNodes sends each request, of the browser and of the API alike, to the other node than the one before.
func worldOfTwoNodes(t *testing.T) world {
	database := servertest.OnPostgres(t)
	one, two := servertest.Start(t, database), servertest.Start(t, database)
	both := *one
	both.URL = balance(t, one.URL, two.URL)
	both.Admin = both.Client(t, one.AdminKey)
	return worldOf(t, &both)
}

// stageOfTwoNodes is played on one node, and seen through both.
func stageOfTwoNodes(t *testing.T) stage {
	database, shared := pgtest.URL(t), &clock{}
	one := stageOn(t, must(postgres.Open(t.Context(), database, zerolog.Nop())), shared)
	two := stageOn(t, must(postgres.Open(t.Context(), database, zerolog.Nop())), shared)
	two.stopTimers() // the clock jumps faster than presence reaches it, so it would take every device for offline
	one.url = balance(t, one.url, two.url)
	return one
}

// balance returns the address of a proxy that takes the nodes in turn.
func balance(t *testing.T, nodes ...string) string {
	var requests atomic.Int64
	transport := new(http.Transport)
	web := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(must(url.Parse(nodes[int(requests.Add(1))%len(nodes)])))
			r.Out.Host = r.In.Host
		},
		Transport:    transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
		transport.CloseIdleConnections()
	})
	return web.URL
}
