package bench_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkIdle connects 50,000 executors, or as many as one process may have sockets for. They pull, reconnect and back off as any desktop does.
func BenchmarkIdle(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) {
		s := e2e.Serve(b)
		idle(b, s, func() int64 { return bytesWritten(s.Pid()) })
	})
	b.Run("PostgreSQL", func(b *testing.B) {
		url := postgres(b)
		// Otherwise autovacuum would tidy up after the registrations during the watch.
		vacuum := sync.OnceFunc(func() {
			conn := must(pgx.Connect(b.Context(), url))
			defer conn.Close(b.Context())
			must(conn.Exec(b.Context(), "VACUUM ANALYZE"))
		})
		idle(b, e2e.Serve(b, e2e.Postgres(url)...), func() int64 {
			vacuum()
			return numberFrom(b, url, `SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint`)
		})
	})
}

// BenchmarkDirectory measures what every node holds for devices that are connected elsewhere, or not at all.
func BenchmarkDirectory(b *testing.B) {
	s, count := e2e.Serve(b), scaled(100_000)
	shared := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: desktops}}
	together(desktops, func(first int) {
		for i := first; i < count; i += desktops {
			register(b, s, s.URL, fmt.Sprint("user-", i), client.WithPlainHTTP(), client.WithHTTPClient(shared))
		}
	})
	ready := timed(func() { s.Restart() })
	note(fmt.Sprintf("%d devices, none connected", count), "%.0f MiB, ready in %s", mebibytes(s.Pid(), "VmRSS"), millis(ready))
}

func idle(b *testing.B, s *e2e.Server, written func() int64) {
	note(b.Name(), "")
	var files syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	count := min(scaled(50_000), int(files.Max)-1000)
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	tools := tool.Set{{Name: "echo", ReadOnly: true, Run: func(context.Context, tool.Call) tool.Result { return tool.Result{} }}}
	for i := range count {
		ready := make(chan struct{})
		executor := must(desktop.New(desktop.Config{
			Server: s.URL, Token: must(s.Admin.OpenSession(ctx, api.OpenSession{User: fmt.Sprint("user-", i)})).Token, DeviceID: uuid.NewString(),
			Journal: &journal.Memory{}, Tools: []tool.Source{tools}, Ready: func(string) { close(ready) },
		}))
		running.Go(func() { check(executor.Run(ctx)) })
		<-ready
	}
	awaitConnected(s, count)

	const watch = 80 * time.Second
	time.Sleep(5 * time.Second) // for what is written when a desktop connects
	writtenBefore, before := written(), cpuTime(s.Pid())
	time.Sleep(watch)
	note("Written to the store meanwhile", "%.0f bytes/s", float64(written()-writtenBefore)/watch.Seconds())
	note(fmt.Sprintf("%d desktops, idle", count), "%.0f MiB, %.2f of a core", mebibytes(s.Pid(), "VmRSS"), float64(cpuTime(s.Pid())-before)/float64(watch))
	took := timed(func() {
		s.Restart()
		awaitConnected(s, count)
	})
	note("All connected again after kill -9", "%.1f s, with %.0f MiB at the peak", took.Seconds(), mebibytes(s.Pid(), "VmHWM"))
}

func awaitConnected(s *e2e.Server, count int) {
	connected := func() bool {
		response, err := (&http.Client{Transport: bearer(s.Key), Timeout: time.Minute}).Get(s.URL + "/metrics")
		if err != nil { // the desktops may have taken every socket for a moment
			return false
		}
		defer response.Body.Close()
		return strings.Contains(string(must(io.ReadAll(response.Body))), fmt.Sprintf("\nonceward_node_devices_connected %d\n", count))
	}
	for begun := time.Now(); !connected(); time.Sleep(250 * time.Millisecond) {
		if time.Since(begun) > 2*time.Minute {
			panic("the desktops did not all connect")
		}
	}
}

func get(browser *http.Client, url string) string {
	response := must(browser.Get(url))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		panic(url + ": " + response.Status)
	}
	return string(must(io.ReadAll(response.Body)))
}
