package bench_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkIdle connects 10,000 executors, which pull, reconnect and back off as any desktop does.
func BenchmarkIdle(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { idle(b, e2e.Serve(b)) })
	b.Run("PostgreSQL", func(b *testing.B) { idle(b, e2e.Serve(b, e2e.Postgres(postgres(b))...)) })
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

func idle(b *testing.B, s *e2e.Server) {
	note(b.Name(), "")
	count := scaled(10_000)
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

	const watch = 45 * time.Second
	before := cpuTime(s.Pid())
	time.Sleep(watch)
	note(fmt.Sprintf("%d desktops, idle", count), "%.0f MiB, %.2f of a core", mebibytes(s.Pid(), "VmRSS"), float64(cpuTime(s.Pid())-before)/float64(watch))
	note("All connected again after kill -9", "%.1f s", timed(func() {
		s.Restart()
		awaitConnected(s, count)
	}).Seconds())
}

func awaitConnected(s *e2e.Server, count int) {
	for wanted := fmt.Sprintf("\nonceward_node_devices_connected %d\n", count); !strings.Contains(get(&http.Client{Transport: bearer(s.Key)}, s.URL+"/metrics"), wanted); {
		time.Sleep(250 * time.Millisecond)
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
