package sandbox_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// BenchmarkTrue runs `true` plain and confined in turn, with this computer's toolchains, in a repository that has a secret.
func BenchmarkTrue(b *testing.B) {
	for _, folders := range []int{10, 10_000} {
		b.Run(fmt.Sprint(folders, " folders"), func(b *testing.B) {
			w := newWorld(b)
			w.env = os.Environ()
			for i := range folders {
				w.write(fmt.Sprintf("src/%d/%d/file", i/100, i), "")
			}
			w.write(".env", secret)
			w.unconfined("git init -q")
			w.start("")
			timed := func(run func() tool.Result) time.Duration {
				start := time.Now()
				require.Equal(b, tool.Succeeded, run().Ending)
				return time.Since(start)
			}
			confine := func(command string) func() tool.Result { return func() tool.Result { return w.run(command).Result } }
			b.Logf("the first confined command took %s", timed(confine("true")))
			var plain, confined, changing []time.Duration
			for b.Loop() {
				plain = append(plain, timed(func() tool.Result {
					return w.terminal.Run(b.Context(), tool.Call{Args: api.JSON(`{"operation":"run","args":{"command":"true"}}`)})
				}))
				confined = append(confined, timed(confine("true")))
				changing = append(changing, timed(confine(": >new-$RANDOM$RANDOM")))
			}
			for unit, times := range map[string][]time.Duration{"plain-ms": plain, "confined-ms": confined, "creating-a-file-ms": changing} {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
