package bench_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

// BenchmarkSearch searches Go's own source tree with ripgrep and with a desktop, in turns.
// The desktop's time is that of the whole call, through the server and the journal.
func BenchmarkSearch(b *testing.B) {
	ripgrep := need.Program(b, "rg")
	tree := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
	s := e2e.Serve(b)
	d := s.Desktop("user", "--root", tree)
	turn := s.Turn("user", d.ID)
	// Each pattern has too few matches to end the search early.
	for _, pattern := range []string{"ErrShortWrite", "(?i)deadline exceeded", `\w+Timeout\w+`} {
		submit := api.Submit{Tool: api.SearchFilesTool, Args: must(api.Marshal(api.SearchFilesArgs{Pattern: pattern}))}
		var ours, theirs samples
		var ourCPU, theirCPU time.Duration
		var found api.SearchFilesData
		var lines []byte
		runs := scaled(20)
		for run := range runs + 1 {
			if run == 1 { // the first fills the page cache
				ours, theirs, ourCPU, theirCPU = nil, nil, -cpuTime(d.Pid()), 0
			}
			rg := exec.Command(ripgrep, "--no-config", "--hidden", "--line-number", pattern, tree)
			theirs = append(theirs, timed(func() { lines = must(rg.Output()) }))
			theirCPU += rg.ProcessState.UserTime() + rg.ProcessState.SystemTime()
			ours = append(ours, timed(func() { check(api.Unmarshal(succeed(b, s.Admin, turn, submit).Settlement.Data, &found)) }))
		}
		ourCPU += cpuTime(d.Pid())
		if want := bytes.Count(lines, []byte("\n")); found.Truncated || len(found.Matches) != want {
			b.Fatalf("%s: ripgrep finds %d lines and the desktop %d, skipping %v", pattern, want, len(found.Matches), found.Skipped)
		}
		note(fmt.Sprintf("Search for %s, %d lines", pattern, len(found.Matches)), "p50 %s; CPU %s",
			versus(ours.quantile(0.5), theirs.quantile(0.5)), versus(ourCPU/time.Duration(runs), theirCPU/time.Duration(runs)))
	}
	note("Desktop, after those searches", "%.0f MiB at its peak", mebibytes(d.Pid(), "VmHWM"))
}

func versus(ours, ripgrep time.Duration) string {
	return fmt.Sprintf("%s against ripgrep's %s (%.2fx)", millis(ours), millis(ripgrep), ours.Seconds()/ripgrep.Seconds())
}
