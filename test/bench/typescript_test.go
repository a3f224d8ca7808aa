package bench_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/typescript"
)

// BenchmarkTypeScript times calls through the TypeScript SDK, in turns with the same requests made with bare fetch.
func BenchmarkTypeScript(b *testing.B) {
	project, s := typescript.Install(b), e2e.Serve(b)
	d := register(b, s, s.URL, "user")
	d.serve(b, echo)
	command := project.Command(b, "dist/test/bench.js", d.turn(b, s.Admin), strconv.Itoa(scaled(2000)))
	command.Env = append(command.Env, "ONCEWARD_SERVER="+s.URL, "ONCEWARD_KEY="+s.Key)
	result := command.Run(b)
	var nanoseconds map[string][]int64
	if result.Code != 0 || api.Unmarshal([]byte(result.Stdout), &nanoseconds) != nil {
		b.Fatal(result.Stderr)
	}
	median := func(way string) time.Duration {
		taken := make(samples, len(nanoseconds[way]))
		for i, n := range nanoseconds[way] {
			taken[i] = time.Duration(n)
		}
		return taken.quantile(0.5)
	}
	compare := func(measure string, sdk, bare time.Duration) {
		note(measure, "p50 %s against bare fetch's %s (%.2fx)", millis(sdk), millis(bare), sdk.Seconds()/bare.Seconds())
	}
	compare("TypeScript: `calls.run`", median("run"), median("bareRun"))
	compare("TypeScript: a model's tool call", median("model"), median("bareModel"))
}
