package bench_test

import (
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkOutput measures live output, from a real desktop.
func BenchmarkOutput(b *testing.B) {
	s := e2e.Serve(b)
	lineToReader(b, "on SQLite", s, s)
	shared := e2e.Postgres(postgres(b))
	lineToReader(b, "on another node", e2e.Serve(b, shared...), e2e.Serve(b, shared...))
	flood(b)
	quickCalls(b)
}

// lineToReader times a line from its write to the command's input, which the command prints at once, to a reader that waits.
func lineToReader(b *testing.B, where string, writer, reader *e2e.Server) {
	d := writer.Desktop("user", "--allow", "terminal")
	path := filepath.Join(d.Root, "lines")
	check(syscall.Mkfifo(path, 0o600))
	call := must(writer.Admin.Submit(b.Context(), writer.Turn("user", d.ID), e2e.Shell("cat lines"), 0))
	lines := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer lines.Close()
	next, stop := iter.Pull2(reader.Admin.FollowOutput(b.Context(), call.ID, 0))
	defer stop()
	for _, apart := range []time.Duration{50 * time.Millisecond, 0} {
		taken := make(samples, scaled(200))
		for i := range taken {
			read := make(chan error)
			go func() {
				_, err, _ := next()
				read <- err
			}()
			time.Sleep(apart)
			taken[i] = timed(func() {
				must(fmt.Fprintln(lines, "line", i))
				check(<-read)
			})
		}
		note(fmt.Sprintf("A line to its reader %s, after %v of quiet", where, apart), "%s", taken)
	}
}

func flood(b *testing.B) {
	s := e2e.Serve(b)
	d, size := s.Desktop("user", "--allow", "terminal"), scaled(1<<30)
	turn := s.Turn("user", d.ID)
	// In 64 bursts, so that it lasts long enough to send more than the server keeps.
	succeed(b, s.Admin, turn, e2e.Shell(fmt.Sprintf("for i in $(seq 64); do yes | head -c %d; sleep 0.1; done", size/64)))
	_, bytes := stored(b, s)
	note(fmt.Sprintf("A command prints %d MiB", size>>20), "the desktop peaks at %.0f MiB and the server at %.0f; %.1f MiB are stored, with the result",
		mebibytes(d.Pid(), "VmHWM"), mebibytes(s.Pid(), "VmHWM"), float64(bytes)/(1<<20))
}

// quickCalls counts what a command that prints a line costs beyond one that prints nothing.
func quickCalls(b *testing.B) {
	s := e2e.Serve(b)
	var requests atomic.Int64
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" { // so that each request can be seen
			http.NotFound(w, r)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/api/desktop/tool/") {
			requests.Add(1)
		}
		forward.ServeHTTP(w, r)
	}))
	b.Cleanup(proxy.Close)
	token := must(s.Admin.OpenSession(b.Context(), api.OpenSession{User: "user"})).Token
	turn, calls := s.Turn("user", e2e.StartDesktop(b, "--server", proxy.URL, "--token", token, "--allow", "terminal").ID), scaled(200)
	for _, command := range []string{"true", "echo hello"} {
		before, _ := stored(b, s)
		requests.Store(0)
		for range calls {
			succeed(b, s.Admin, turn, e2e.Shell(command))
		}
		after, _ := stored(b, s)
		note("A call of `"+command+"`", "%.2f requests from the desktop, %.2f payloads", float64(requests.Load())/float64(calls), float64(after-before)/float64(calls))
	}
}

// stored returns how many payloads a server on SQLite holds, and their size.
func stored(b *testing.B, s *e2e.Server) (count, bytes int) {
	db := must(sqlite.OpenReadOnly(b.Context(), s.Data))
	defer db.Close()
	payloads := db.Store().Payloads
	listed := must(payloads.List(b.Context(), "", ulid.Zero, 1<<20))
	for _, payload := range listed {
		bytes += len(must(payloads.Get(b.Context(), payload.ID)).Sealed)
	}
	return len(listed), bytes
}
