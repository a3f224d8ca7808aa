package bench_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

// agents is how many keys share the load, since each is limited to onceward.WorkPerSecond.
const agents = 64

// fileReads has agents read files of 200 bytes over MCP from one `onceward desktop`, whose journal is on disk.
// The client is bare HTTP: an SDK's would take much of the cores that the load shares with the server.
func fileReads(b *testing.B, s *e2e.Server) system {
	d := s.Desktop("user")
	transport := &http.Transport{MaxIdleConnsPerHost: busy}
	b.Cleanup(transport.CloseIdleConnections)
	var keys [agents]string
	for i := range keys {
		keys[i] = must(s.Admin.CreateKey(b.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "user"})).Secret
	}
	text := strings.Repeat("x", 200)
	for caller := range busy {
		check(os.WriteFile(filepath.Join(d.Root, fmt.Sprint(caller)), []byte(text), 0o600))
	}
	var made [busy]int
	return func(caller int) {
		made[caller]++
		id := client.NewID()
		request := must(http.NewRequestWithContext(b.Context(), http.MethodPost, s.URL+"/mcp", strings.NewReader(fmt.Sprintf(
			`{"jsonrpc":"2.0","id":%[1]q,"method":"tools/call","params":{"name":%q,"arguments":{"idempotencyKey":%[1]q,"path":"%[3]d"}}}`, id, api.ReadFileTool, caller))))
		request.Header = http.Header{
			"Authorization": {"Bearer " + keys[(caller+made[caller])%agents]}, "Content-Type": {"application/json"},
			"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-06-18"},
		}
		response := must(transport.RoundTrip(request))
		// As an SDK does, it takes the answer when its event comes, and lets the stream end by itself.
		lines := bufio.NewScanner(response.Body)
		for lines.Scan() && !bytes.HasPrefix(lines.Bytes(), []byte("data:")) {
			continue
		}
		if !bytes.Contains(lines.Bytes(), []byte(text)) {
			panic(response.Status + ": " + lines.Text())
		}
		go func() {
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body) // it fails only when the benchmark is over
		}()
	}
}
