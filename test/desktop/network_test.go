//go:build linux

package desktop

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// network stands between the desktop and the server, and can hold one request up for good.
type network struct {
	*httptest.Server
	trap atomic.Pointer[trap]
}

type trap struct {
	route string
	// lands says whether the request reaches the server. Its reply never returns.
	lands  bool
	sprung chan struct{}
}

func newNetwork(t *testing.T, server string) *network {
	target, err := url.Parse(server)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	n := &network{}
	n.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		set := n.trap.Load()
		switch {
		case r.Header.Get("Upgrade") != "": // so that each operation is a request that can be trapped
			http.NotFound(w, r)
			return
		case set == nil || set.route != path.Base(r.URL.Path) || !n.trap.CompareAndSwap(set, nil):
			proxy.ServeHTTP(w, r)
			return
		case set.lands:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		default:
			_, _ = io.Copy(io.Discard, r.Body)
		}
		close(set.sprung)
		<-r.Context().Done()
	}))
	t.Cleanup(n.Close)
	return n
}

// hold traps the next request whose path ends in route.
func (n *network) hold(route string, lands bool) (sprung <-chan struct{}) {
	set := &trap{route, lands, make(chan struct{})}
	n.trap.Store(set)
	return set.sprung
}
