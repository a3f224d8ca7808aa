package bench_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

// release is the commit that these benchmarks run beside the present code.
const release = "df4e516"

// bothServers returns the commands for a server of the release, which it builds from the history, and for one of the present code.
func bothServers(b *testing.B) (released, present e2e.Command) {
	dir := filepath.Join(e2e.Root(b), "bin", release)
	released = e2e.Command{Program: filepath.Join(dir, "onceward"), Args: []string{"serve"}}
	if _, err := os.Stat(released.Program); err != nil {
		source := b.TempDir()
		run := func(dir string, stdin io.Reader, name string, args ...string) []byte {
			command := exec.Command(name, args...)
			command.Dir, command.Stdin, command.Stderr = dir, stdin, os.Stderr
			return must(command.Output())
		}
		run(source, bytes.NewReader(run(e2e.Root(b), nil, "git", "archive", release)), "tar", "-x")
		run(source, nil, "go", "build", "-buildvcs=false", "-trimpath", "-o", released.Program, "./cmd/onceward")
	}
	return released, e2e.Command{Program: e2e.Binary(b), Args: []string{"serve"}}
}

// sideBySide takes a measure of each server in turns, and reports the present one's over the release's.
func sideBySide(b *testing.B, name, unit string, prepare func(*e2e.Server) (measure func() float64)) {
	released, present := bothServers(b)
	taken := inTurns(*rounds, prepare(e2e.StartServer(b, released)), prepare(e2e.StartServer(b, present)))
	note(name, "%s %s: %s the %s of %s", taken[1].format("%.0f"), unit, taken[1].over(taken[0]).format("%.2fx"), taken[0].format("%.0f"), release)
}

// BenchmarkLargeResult gives both servers the present client.
func BenchmarkLargeResult(b *testing.B) {
	data := object(onceward.MaxBodyBytes - 1024)
	sideBySide(b, "A call with a 10 MiB result", "ms at p50", func(s *e2e.Server) func() float64 {
		d := register(b, s, s.URL, "user")
		d.serve(b, func(api.JSON) api.JSON { return data })
		turn := d.turn(b, s.Admin)
		return func() float64 {
			return sample(20, func(int) { succeed(b, s.Admin, turn, api.Submit{Tool: "echo"}) }).quantile(0.5).Seconds() * 1000
		}
	})
}

func BenchmarkRebuild(b *testing.B) {
	calls := scaled(250_000)
	sideBySide(b, fmt.Sprintf("`projections rebuild --all`, %d calls", calls), "events/s", func(s *e2e.Server) func() float64 {
		makeCalls(fleet(b, s), calls)
		events := must(s.Admin.Projections(b.Context()))[0].Position
		s.Stop()
		return func() float64 {
			return float64(events) / timed(func() { s.Output("projections", "rebuild", "--all") }).Seconds()
		}
	})
}
