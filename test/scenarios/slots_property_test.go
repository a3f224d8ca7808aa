package scenarios_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/projections/live"
)

// Under random submits, stops, lapses and crashes, a slot never has two owners,
// serves in order, and is free once its calls are over.
func TestSlotsKeepTheirPromises(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		require.NoError(t, err)
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t, dir)
			defer w.close()
			for _, line := range []string{"device A", "device B", "turn a A", "turn b B", "turn c"} {
				w.run(line)
			}
			for count := range 40 {
				for _, line := range randomStep(t, w, count) {
					w.run(line)
				}
			}
			for _, line := range []string{"restart killed", "stop a", "stop b", "stop c", "restart down=61m"} {
				w.run(line)
			}
			require.Empty(t, w.broker.View().ListSlots())
			w.checkPromises()
		})
	})
}

func randomStep(t *rapid.T, w *world, count int) []string {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	slot := one("x", "y")
	known, _ := w.broker.View().Slot(slot)
	// Most steps concern the owner, since only those move the line.
	call := one(append([]string{"a.none"}, known.Owner.Call, known.Owner.Call, known.Owner.Call, lastInLine(known))...)
	if call == "" {
		return []string{fmt.Sprintf("submit %s.k%d slot=%s", one("a", "b", "c"), count, slot)}
	}
	runner := one(strings.ToUpper(call[:1]), strings.ToUpper(call[:1]), "backend")
	claim, report := fmt.Sprint("claim ", runner, " ", call, one("", " fencing")), fmt.Sprint("report ", runner, " ", call, " success")
	switch one("submit", "submit", "submit", "claim", "finish", "finish", "other", "time", "crash") {
	case "submit":
		return []string{fmt.Sprintf("submit %s.k%d slot=%s %s", one("a", "b", "c"), count, slot, one("", "", "approval", "timeout=20s", "fallback=backend"))}
	case "claim":
		return []string{claim}
	case "finish":
		return []string{claim, report + one("", "", " detached=e")}
	case "time":
		return []string{"sleep " + one("1s", "16s", "66s")}
	case "crash":
		return []string{"break log after=" + one("0", "1", "2", "3"), claim, report, "restart killed"}
	default:
		return []string{one("stop "+call, "stop "+call, "stop "+call[:1], "release "+slot+" "+call+" force", "release "+slot+" e",
			"hold "+slot+" mine lease=10s", fmt.Sprintf("decide a.k%d allow", count-1))}
	}
}

func lastInLine(s live.Slot) string {
	if len(s.Line) == 0 {
		return ""
	}
	return s.Line[len(s.Line)-1].Call
}
