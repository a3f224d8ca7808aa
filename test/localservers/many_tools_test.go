package localservers_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/test/servertest"
)

// registeredOf runs a desktop with these tools behind a proxy with a limit on bodies, and returns those that the server has.
func registeredOf(t *testing.T, tools tool.Set, bodyLimit int64) []api.Tool {
	s := servertest.Start(t)
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Upgrade") != "":
			w.WriteHeader(http.StatusBadRequest)
		case r.ContentLength > bodyLimit:
			must(io.Copy(io.Discard, r.Body))
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	executor := must(desktop.New(desktop.Config{
		Server: proxy.URL, Token: must(s.Admin.OpenSession(ctx, api.OpenSession{User: "ada"})).Token, DeviceID: "7b0c1c1e-3f5a-4c56-9d1e-0a1b2c3d4e5f",
		Journal: &journal.Memory{}, Tools: []tool.Source{tools}, Ready: func(string) { stop() },
	}))
	require.NoError(t, executor.Run(ctx))
	return must(client.Collect(s.Admin.Devices(t.Context(), "ada")))[0].Tools
}

func TestNoListOfToolsEndsTheDesktop(t *testing.T) {
	var many tool.Set
	for i := range onceward.MaxTools {
		many = append(many, tool.Tool{Name: fmt.Sprint("tool", i), Description: strings.Repeat("x", 4096)})
	}
	assert.Len(t, registeredOf(t, many, onceward.MaxBodyBytes), onceward.MaxTools)
	assert.InDelta(t, 250, len(registeredOf(t, many, 1<<20)), 5)

	odd := registeredOf(t, tool.Set{
		{Name: "huge", Description: strings.Repeat("x", onceward.MaxToolBytes)},
		{Name: "deep", InputSchema: api.JSON(strings.Repeat("[", 300) + strings.Repeat("]", 300))},
		{Name: "plain"},
	}, onceward.MaxBodyBytes)
	require.Len(t, odd, 1)
	assert.Equal(t, "plain", odd[0].Name)
}
