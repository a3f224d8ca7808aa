package simulation

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var removeGuards = flag.Bool("guards", false, "build and run the simulation once without each guard")

// guard is one line of production code, and the edit that disarms it.
type guard struct{ name, file, is, without string }

func guards() []guard {
	return []guard{
		{"a key names one call", "domain/turn/submit.go", "case known == nil:", "case known == nil || submission.Repeats == nil:"},
		{"a claim is repeated only with its token", "domain/turn/claim.go", " && call.Claimed.Token == cl.Token:", ":"},
		{"only a call on offer is claimed", "domain/turn/claim.go", "case call.State != onceward.Offered && call.State != onceward.HandedOver:", "case !call.IsOpen():"},
		{"a bound call is its device's alone", "domain/turn/claim.go", "case call.Runner() != cl.Runner:", "case false:"},
		{"a lapsed lease is not revived", "domain/turn/claim.go", "c.current(r.Key)", "c.State.Call(r.Key), error(nil)"},
		{"a claimed call may have run", "domain/turn/settle.go", "call.Claimed != nil || ", ""},
		{"a late report does not settle again", "domain/turn/report.go", "case call.IsOpen():", "case call.LastReport() == nil:"},
		{"a closed turn takes no call", "domain/turn/submit.go", "err := c.requireOpen()", "err := error(nil)"},
		{"a declined call goes no further", "domain/turn/approve.go", "case a.Decision == onceward.Skip:", "case false:"},
		{"a revoked device gates its turn to the end", "commands/submit.go", "d, err := c.Devices.Load(ctx, opened.Device)", "d, _ := c.View.Device(opened.Device); var err error"},
		{"a slot is kept while its owner may run", "domain/slot/move.go", "else if call.IsUnconfirmed() {", "else if false {"},
		{"a slot is kept for detached work", "domain/slot/move.go", `report != nil && report.Detached != ""`, "false"},
		{"a slot applies a move once", "domain/slot/move.go", "move.At <= s.Applied || ", ""},
		{"time in a stream does not go back", "internal/eventlog/draft.go", "now = max(now, d.snapshot.Time)", ""},
		{"a step of the wall clock is not followed", "internal/clock/clock.go", "if behind.Abs() > tolerance+c.slack {", "if c.slack = time.Hour; false {"},
		{"an unknown commit is not acknowledged", "internal/eventlog/repository.go", "case p.appended.Err == nil:", "case p.appended.Err == nil, errors.Is(p.appended.Err, store.ErrUnknownCommit):"},
		{"a checkpoint restores the slots", "projections/live/checkpoint.go", "putEach(saved.Slots, v.putSlot)", ""},
		{"a desktop journals a start first", "desktop/execute.go", "entry.Stage = journal.Started", ""},
		{"a desktop starts nothing on a dead lease", "desktop/execute.go", "if lease.left() <= 0 {", "if false {"},
		{"a grant serves only the folder that it was given in", "desktop/admit.go", ", call.Consent != nil && !call.Consent.Covers(j.assessment()),", ","},
		{"a desktop reports what a call left running", "desktop/leftovers.go", "&report, true", "&report, false"},
		{"a desktop stops when its lease ends", "desktop/lease.go", "stop(errLapsed)", ""},
	}
}

// Without -guards, this checks only that each edit still applies.
func TestEachRemovedGuardIsCaught(t *testing.T) {
	broken := regexp.MustCompile(`promise .* is broken.*`)
	for _, g := range guards() {
		t.Run(g.name, func(t *testing.T) {
			original, err := filepath.Abs(filepath.Join("..", "..", g.file))
			require.NoError(t, err)
			source, err := os.ReadFile(original)
			require.NoError(t, err)
			require.Equal(t, 1, strings.Count(string(source), g.is), "%s must hold %q once; bring the table up to date", g.file, g.is)
			if !*removeGuards {
				return
			}
			overlay := overlayOf(t, original, strings.Replace(string(source), g.is, g.without, 1))
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-run", "Promises", ".", "-seeds", "50000").CombinedOutput()
			found := broken.Find(output) // a failure of any other kind, such as of the build, does not count
			require.NotNil(t, found, "no promise broke without this guard:\n%s", output)
			t.Logf("%s %.200s", regexp.MustCompile(`seed \d+:`).Find(output), found)
		})
	}
}

// overlayOf returns a file that has the go command build source in place of original.
func overlayOf(t *testing.T, original, source string) string {
	edited, overlay := filepath.Join(t.TempDir(), "edited.go"), filepath.Join(t.TempDir(), "overlay.json")
	table, err := json.Marshal(map[string]map[string]string{"Replace": {original: edited}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(edited, []byte(source), 0o600))
	require.NoError(t, os.WriteFile(overlay, table, 0o600))
	return overlay
}
