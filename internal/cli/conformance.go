package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/conformance"
)

type conformanceCmd struct {
	Command  []string      `arg:"" passthrough:"partial" name:"command" help:"The command that starts your desktop, after --. It is given ONCEWARD_SERVER, ONCEWARD_TOKEN and ONCEWARD_STATE."`
	Rule     []string      `env:"-" placeholder:"NAME" help:"Check only this rule. Repeatable."`
	Parallel int           `env:"-" default:"4" help:"How many copies of the desktop run at once."`
	Timeout  time.Duration `env:"-" default:"20s" help:"How long the desktop has to do what a rule expects."`
	outputFlags
}

func (c *conformanceCmd) Run(ctx context.Context, stdio Stdio) error {
	command := c.Command
	if command[0] == "--" {
		command = command[1:]
	}
	if len(command) == 0 || c.Parallel < 1 || c.Timeout <= 0 {
		return usageError("give the command that starts your desktop, and a --parallel and a --timeout above zero")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bar := stdio.progress("Checking", int64(cmp.Or(len(c.Rule), len(conformance.Names()))))
	results, err := conformance.Run(ctx, conformance.Config{
		Command: command, ProbeCommand: quote(self) + " conformance-probe", Rules: c.Rule, Parallel: c.Parallel, Timeout: c.Timeout,
	}, func() { _ = bar.Add(1) })
	if _ = bar.Close(); err != nil {
		return err
	}
	var faulty []string
	for _, r := range results {
		if err := c.print(stdio, r, verdictLines(r)...); err != nil {
			return err
		}
		if r.Verdict != conformance.Kept {
			faulty = append(faulty, r.Rule)
		}
	}
	if len(faulty) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d rules were broken, or could not be checked: %s", len(faulty), len(results), strings.Join(faulty, ", "))
}

func verdictLines(r conformance.Result) []string {
	const indent = "           "
	lines := []string{fmt.Sprintf("%-9s  %-27s  %s", r.Verdict, r.Rule, r.Says)}
	if r.Found != "" {
		lines = append(lines, indent+r.Found)
	}
	for line := range strings.Lines(r.Log) {
		lines = append(lines, indent+"| "+strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// conformanceProbeCmd is what the checker has a desktop's terminal run.
type conformanceProbeCmd struct {
	URL string `arg:""`
}

func (c *conformanceProbeCmd) Run(ctx context.Context, stdio Stdio) error {
	return conformance.Probe(ctx, c.URL, stdio.Out)
}
