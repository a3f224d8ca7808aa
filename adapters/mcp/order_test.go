package mcp_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/servertest"
)

func TestCallsThatOvertakeEachOtherOverHTTPRunInTheOrderOfTheirIds(t *testing.T) {
	s, root := servertest.Start(t), t.TempDir()
	runDesktop(t, s, desktop.Options{Roots: []string{root}, Allow: []string{"terminal"}})
	handler, arrived := mcp.NewHandler(s.Broker.MCPConfig()), make(chan struct{}, 1)
	handler.AwaitGapsFor(time.Hour)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	c := oldClient{t, agentKey(t, s, "u"), "session"}
	c.post(web.URL, `{"jsonrpc":"2.0","id":0,"method":"ping"}`)
	<-arrived

	var calls sync.WaitGroup
	for id := 8; id > 0; id-- { // more than an agent has workers
		command := fmt.Sprintf("printf %d >> order #%s", id, strings.Repeat("x", id%2*20_000))
		calls.Go(func() { must(io.ReadAll(c.post(web.URL, callOf(id, "terminal", run(command))).Body)) })
		<-arrived
	}
	calls.Wait()
	assert.Equal(t, "12345678", string(must(os.ReadFile(filepath.Join(root, "order")))))
}
