package bench_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkScale makes 1.25 million calls, which is 5 million events, and then reads, verifies and rebuilds them.
func BenchmarkScale(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { atScale(b, folderSize) })
	b.Run("PostgreSQL", func(b *testing.B) {
		url := postgres(b)
		atScale(b, func(string) int64 { return numberFrom(b, url, `SELECT pg_database_size(current_database())`) },
			"ONCEWARD_DB="+url, "ONCEWARD_SEAL_KEY="+content.NewSealKey().Base64())
	})
}

func numberFrom(b *testing.B, database, query string) (number int64) {
	conn := must(pgx.Connect(b.Context(), database))
	defer conn.Close(b.Context())
	check(conn.QueryRow(b.Context(), query).Scan(&number))
	return number
}

func folderSize(dir string) (size int64) {
	for _, file := range must(os.ReadDir(dir)) {
		size += must(file.Info()).Size()
	}
	return size
}

func atScale(b *testing.B, stored func(data string) int64, env ...string) {
	note(b.Name(), "")
	s := e2e.StartServer(b, e2e.Command{Args: []string{"serve"}, Env: env})
	call, part := fleet(b, s), scaled(125_000)
	for tenth := 1; tenth <= 10; tenth++ {
		r := makeCalls(call, part)
		if tenth == 1 || tenth == 2 || tenth >= 9 {
			note(fmt.Sprintf("Calls %d to %d", (tenth-1)*part, tenth*part), "%.0f calls/s, %.0f MiB", r.rate, mebibytes(s.Pid(), "VmRSS"))
		}
	}
	note("Views caught up, after the last call", "%s", millis(timed(func() { firstPage(b, s, api.CallFilter{}) })))
	note("Stored for each call, views included", "%d bytes", stored(s.Data)/int64(10*part))
	note("Ready after kill -9", "%s", millis(timed(func() {
		s.Restart()
		check(s.Admin.Ready(b.Context()))
	})))
	timeReads(b, s)

	head := float64(must(s.Admin.Projections(b.Context()))[0].Position)
	export, key := filepath.Join(b.TempDir(), "export"), strings.TrimSpace(s.Output("keys", "public"))
	run := func(measure string, out io.Writer, args ...string) {
		command := exec.Command(e2e.Binary(b), args...)
		command.Env, command.Stdout = slices.Concat(os.Environ(), env, []string{"ONCEWARD_DATA=" + s.Data}), out
		took := timed(func() { check(command.Start()) })
		peak := watchPeak(command.Process.Pid)
		took += timed(func() { check(command.Wait()) })
		note(fmt.Sprintf("%s, %.0f events", measure, head), "%.0f events/s, %.0f MiB at its peak", head/took.Seconds(), <-peak)
	}
	run("`export`", must(os.Create(export)), "export")
	s.Stop()
	run("`verify`", io.Discard, "verify", export, "--public-key", key)
	run("`projections rebuild --all`", io.Discard, "projections", "rebuild", "--all")
}

// watchPeak samples a process's peak memory until it ends. Its rusage would count this process's too, from before the exec.
func watchPeak(pid int) <-chan float64 {
	result := make(chan float64, 1)
	go func() {
		var peak float64
		for ; syscall.Kill(pid, 0) == nil; time.Sleep(50 * time.Millisecond) {
			peak = max(peak, mebibytes(pid, "VmHWM"))
		}
		result <- peak
	}()
	return result
}

func timeReads(b *testing.B, s *e2e.Server) {
	var calls []api.CallSummary
	for i := range desktops {
		calls = append(calls, firstPage(b, s, api.CallFilter{User: fmt.Sprint("user-", i)})[i])
	}
	note("A call's history", "%s", sample(len(calls), func(i int) { must(s.Admin.CallHistory(b.Context(), calls[i].ID, api.Moment{})) }))
	note("A filtered page of calls", "%s", sample(6*len(calls), func(i int) {
		call := calls[i/6]
		firstPage(b, s, []api.CallFilter{
			{User: call.User}, {Turn: call.Turn}, {Device: call.DeviceID, Tool: "echo", Outcome: onceward.Succeeded},
			{Outcome: onceward.Failed}, {User: call.User, Tool: "absent"}, {State: onceward.Settled, Since: time.Now().Add(-time.Minute)},
		}[i%6])
	}))

	browser := &http.Client{Transport: signIn(s)}
	visit := func(path string) { get(browser, s.URL+path) }
	pages := []string{"/", "/approvals", "/calls", "/calls?user=user-7&outcome=succeeded", "/calls/" + calls[0].ID, "/devices", "/slots", "/projections"}
	visits := sample(20*len(pages), func(i int) { visit(pages[i%len(pages)]) })
	note("A page of the console", "%s, worst %s", visits, millis(visits.quantile(1)))
}

// consoleToken adds the token of a sign-in to each request, as the console's script does.
type consoleToken string

func (t consoleToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Onceward-Sign-In", string(t))
	return http.DefaultTransport.RoundTrip(r)
}

func signIn(s *e2e.Server) consoleToken {
	response := must(http.PostForm(s.URL+"/sign-in", url.Values{"key": {s.Key}}))
	defer response.Body.Close()
	return consoleToken(regexp.MustCompile(`data-token="([^"]+)"`).FindSubmatch(must(io.ReadAll(response.Body)))[1])
}

func firstPage(b *testing.B, s *e2e.Server, filter api.CallFilter) (page []api.CallSummary) {
	for call, err := range s.Admin.Calls(b.Context(), filter) {
		if page = append(page, must(call, err)); len(page) == 100 {
			break
		}
	}
	return page
}
