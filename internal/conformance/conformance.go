// Package conformance plays the server against somebody's desktop, and says which rules of
// docs/device-protocol.md it breaks. The server is the real one, on a temporary store, behind
// a proxy that loses and alters what a rule calls for. So no rule of the server is written again here.
package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Config says which desktop to check, and how.
type Config struct {
	// Command starts the desktop. It is given ONCEWARD_SERVER, ONCEWARD_TOKEN and ONCEWARD_STATE.
	Command []string
	// ProbeCommand, followed by a space and a URL, is a shell command that calls [Probe].
	ProbeCommand string
	// Rules names the rules to check. With none, all are.
	Rules []string
	// Parallel is how many desktops run at once, each with a server of its own. It is at least 1.
	Parallel int
	// Timeout is how long the desktop has to do what a rule expects.
	Timeout time.Duration
}

// Verdict is what became of one rule.
type Verdict string

// A rule is Unchecked if the desktop never reached the situation that it is about.
const (
	Kept      Verdict = "kept"
	Broken    Verdict = "broken"
	Unchecked Verdict = "unchecked"
)

// Result is the verdict on one rule.
type Result struct {
	Rule    string  `json:"rule"`
	Says    string  `json:"says"`
	Verdict Verdict `json:"verdict"`
	// Found says what the desktop did, and Log is the end of what it printed. Both are empty for a rule that is kept.
	Found string `json:"found,omitzero"`
	Log   string `json:"log,omitzero"`
}

// Names lists the rules, in the order of their results.
func Names() (names []string) {
	for _, r := range rules() {
		names = append(names, r.name)
	}
	return names
}

// Run checks the rules. It calls done, if that is not nil, as each check ends, and from any goroutine.
// An error is not the desktop's fault: the rule's name is wrong, ctx has ended, or a server or the command could not be started.
func Run(ctx context.Context, config Config, done func()) ([]Result, error) {
	chosen := rules()
	for _, name := range config.Rules {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no rule %q; the rules are %s", name, strings.Join(Names(), ", "))
		}
	}
	if len(config.Rules) > 0 {
		chosen = slices.DeleteFunc(chosen, func(r rule) bool { return !slices.Contains(config.Rules, r.name) })
	}
	results := make([]Result, len(chosen))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(config.Parallel, 1))
	for i, r := range chosen {
		group.Go(func() (err error) {
			if results[i], err = try(running, config, r); done != nil {
				done()
			}
			return err
		})
	}
	err := group.Wait()
	return results, cmp.Or(ctx.Err(), err)
}
