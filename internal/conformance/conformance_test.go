//go:build unix

package conformance_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/conformance"
	"github.com/onceward/onceward/test/need"
)

// TestMain makes the test binary one of the desktops, or the probe, if its first argument says so.
func TestMain(m *testing.M) {
	ctx, args := context.Background(), slices.Concat(os.Args[1:], []string{"", ""})
	switch args[0] {
	case "ours":
		state := os.Getenv("ONCEWARD_STATE")
		fmt.Println(desktop.Run(ctx, desktop.Options{Server: os.Getenv("ONCEWARD_SERVER"), Token: os.Getenv("ONCEWARD_TOKEN"), StateDir: state, Roots: []string{os.TempDir()}}))
	case "small":
		fmt.Println(runSmall(ctx, args[1]))
	case "probe":
		if conformance.Probe(ctx, args[1], os.Stdout) != nil {
			os.Exit(1)
		}
	default:
		os.Exit(m.Run())
	}
}

func config(t *testing.T, timeout time.Duration, args ...string) conformance.Config {
	need.Time(t, "it starts a server and a desktop for each rule")
	self, err := os.Executable()
	require.NoError(t, err)
	return conformance.Config{Command: append([]string{self}, args...), ProbeCommand: "'" + self + "' probe", Parallel: 12, Timeout: timeout}
}

func TestADesktopThatKeepsTheRulesPasses(t *testing.T) {
	for _, name := range []string{"ours", "small"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			results, err := conformance.Run(t.Context(), config(t, time.Minute, name), nil)
			require.NoError(t, err)
			require.Len(t, results, len(conformance.Names()))
			for _, r := range results {
				assert.Equal(t, conformance.Kept, r.Verdict, "%s: %s\n%s", r.Rule, r.Found, r.Log)
			}
		})
	}
}

func TestEachFlawIsNamed(t *testing.T) {
	finds := map[string]string{
		"runs-a-call":                 "not a success that holds",
		"pulls-on-connect":            "doorbell was down",
		"pulls-every-reconcile":       "ring was lost",
		"ignores-the-unknown":         "unknown item",
		"leaves-approval-to-a-person": "no person was there",
		"claims-first":                "stopped just before its claim",
		"repeats-a-claim":             "never reported",
		"repeats-a-report":            "No report",
		"registers-after-401":         "did not register again",
		"gives-up-after-400":          "same report again",
		"shortens-after-413":          "neither data.resultShortened",
		"waits-after-429":             "before Retry-After",
		"renews":                      "still to run",
		"stops-after-410":             "only its renewals",
		"stops-at-lease-end":          "outlived its lease",
		"stops-on-cancel":             "went on after a Stop",
		"answers-a-cancel":            "says never_started, and the truth is interrupted",
		"once-when-offered-again":     "ran the action",
		"once-after-a-restore":        "ran the action 2 times",
		"journals-the-claim":          "never reported",
		"journals-the-start":          "says never_started, and the truth is interrupted",
		"journals-the-result":         "says interrupted, and the truth is finished",
	}
	// These flaws show only in what never happens. The others get all the time that a busy machine may need.
	byTimeout := []string{
		"pulls-on-connect", "pulls-every-reconcile", "ignores-the-unknown", "repeats-a-claim", "repeats-a-report",
		"registers-after-401", "stops-after-410", "stops-on-cancel", "journals-the-claim",
	}
	var checks sync.WaitGroup // they mostly wait, so more run at once than t.Parallel would allow
	for _, rule := range conformance.Names() {
		flawed := config(t, time.Minute, "small", rule)
		if slices.Contains(byTimeout, rule) {
			flawed.Timeout = 5 * time.Second
		}
		flawed.Rules = []string{rule}
		require.Contains(t, finds, rule)
		checks.Go(func() {
			if results, err := conformance.Run(t.Context(), flawed, nil); assert.NoError(t, err) {
				assert.Equal(t, conformance.Broken, results[0].Verdict, rule)
				assert.Contains(t, results[0].Found, finds[rule], rule)
			}
		})
	}
	checks.Wait()
}

func TestWhatCannotBeCheckedIsNoPass(t *testing.T) {
	exits := conformance.Config{Command: []string{"sh", "-c", "echo no such module; exit 3"}, Rules: []string{"renews"}}
	results, err := conformance.Run(t.Context(), exits, nil)
	require.NoError(t, err)
	assert.Equal(t, []conformance.Result{{
		Rule: "renews", Says: results[0].Says, Verdict: conformance.Unchecked, Found: "It did not register. It had ended (exit status 3).", Log: "no such module\n",
	}}, results)

	_, err = conformance.Run(t.Context(), conformance.Config{Command: []string{t.TempDir() + "/absent"}}, nil)
	require.ErrorContains(t, err, "start the desktop")
	_, err = conformance.Run(t.Context(), conformance.Config{Rules: []string{"renew"}}, nil)
	require.ErrorContains(t, err, `no rule "renew"`)
}

func TestTheManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile("../../docs/conformance.md")
	require.NoError(t, err)
	for _, name := range conformance.Names() {
		assert.True(t, strings.Contains(string(manual), "| `"+name+"` |"), name)
	}
}
