package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

type policyCmd struct {
	Check policyCheckCmd `cmd:"" help:"Say what the policy would do with a call, and by which rule. It runs nothing."`
}

type policyCheckCmd struct {
	Command string `arg:"" optional:"" help:"A shell command line, as one argument."`
	Cwd     string `placeholder:"DIR" help:"The folder that the command would run in (default: the first root)."`
	Read    string `env:"-" placeholder:"PATH" help:"Check a read of this file instead."`
	Write   string `env:"-" placeholder:"PATH" help:"Check a write of this file instead."`

	State       string `group:"Desktop" placeholder:"DIR" help:"The state folder of 'onceward desktop'."`
	dataFlag    `group:"Desktop"`
	policyFlags `group:"Desktop"`
	outputFlags
}

// checked is what one policy would do with the call.
type checked struct {
	Verdict string `json:"verdict"`
	Rule    string `json:"rule,omitzero"`
	Why     string `json:"why,omitzero"`
	// Covers is what a remembered answer would cover. It is empty if none can be remembered.
	Covers string `json:"covers,omitzero"`
	// Confined is set if a command would run in the sandbox, and Sandbox says in words what the sandbox has to do with the call.
	Confined bool   `json:"confined,omitzero"`
	Sandbox  string `json:"sandbox,omitzero"`
	Policy   string `json:"policy,omitzero"`
}

func (c *policyCheckCmd) Help() string {
	return "With no --policy, --state or --data, it checks the policy files of both 'up' and 'desktop'. Remembered answers are not considered."
}

func (c *policyCheckCmd) Validate() error {
	switch given := slices.DeleteFunc([]string{c.Command, c.Read, c.Write}, func(s string) bool { return s == "" }); {
	case len(given) != 1:
		return errors.New("give one of a command, --read and --write, as in `onceward policy check 'ls -a | head'`")
	case c.Command == "" && c.Cwd != "":
		return errors.New("--cwd goes with a command")
	default:
		return nil
	}
}

func (c *policyCheckCmd) Run(stdio Stdio) error {
	results, err := c.check()
	if err != nil {
		return err
	}
	for i, result := range results {
		lines := result.lines()
		if i > 0 {
			lines = slices.Insert(lines, 0, "")
		}
		if err := c.print(stdio, result, lines...); err != nil {
			return err
		}
	}
	return nil
}

// check returns a result for each policy file that the flags could mean, or one for having none.
func (c *policyCheckCmd) check() (results []checked, err error) {
	toolName, args, err := c.call()
	if err != nil {
		return nil, err
	}
	desktops, err := c.desktops()
	if err != nil {
		return nil, err
	}
	for _, options := range desktops {
		ruling, file, err := desktop.Explain(options, toolName, args)
		if err != nil {
			return nil, err
		}
		results = append(results, checkedOf(ruling, file))
	}
	if results = slices.Compact(results); len(results) > 1 {
		results = slices.DeleteFunc(results, func(r checked) bool { return r.Policy == "" })
	}
	return results, nil
}

func (c *policyCheckCmd) call() (toolName string, args api.JSON, err error) {
	if c.Command != "" {
		args, err = api.Marshal(api.TerminalArgs{Operation: "run", Args: api.TerminalCommand{Command: c.Command, Cwd: c.Cwd}})
		return onceward.TerminalTool, args, err
	}
	args, err = api.Marshal(map[string]string{"path": cmp.Or(c.Read, c.Write)})
	if c.Read != "" {
		return api.ReadFileTool, args, err
	}
	return api.WriteFileTool, args, err
}

func (c *policyCheckCmd) desktops() (all []desktop.Options, err error) {
	if c.State != "" || c.Data == "" {
		options := c.options()
		options.StateDir = c.State
		all = append(all, options)
	}
	if c.Data != "" || c.State == "" && c.Policy == "" {
		options, err := underUp(c.options(), c.dir())
		return append(all, options), err
	}
	return all, nil
}

func checkedOf(ruling policy.Ruling, file string) checked {
	if ruling.Err != nil {
		return checked{Verdict: "refuse", Why: ruling.Err.Error(), Policy: file}
	}
	result := checked{Verdict: ruling.Verdict.String(), Rule: ruling.Rule, Why: ruling.Why, Policy: file}
	if ruling.Verdict == policy.Ask && !ruling.Once {
		result.Covers = ruling.Covers
	}
	result.Confined, result.Sandbox = ruling.Confinement == policy.Confined, sandboxWords(ruling)
	return result
}

func sandboxWords(ruling policy.Ruling) string {
	switch {
	case ruling.Confinement == policy.Confined:
		return "it runs confined to " + ruling.Root
	case ruling.Sandbox.Offered():
		return "the answer allow_sandboxed covers it, in " + ruling.Sandbox.Folder
	case ruling.Sandbox.Unavailable != "":
		return ruling.Sandbox.Unavailable
	case ruling.Target.Action != tool.RunsIn || ruling.Verdict == policy.Deny:
		return ""
	case ruling.Verdict == policy.Allow && ruling.Root != "":
		return "it runs unconfined, unless its chat has worked in the sandbox"
	default:
		return "it runs unconfined"
	}
}

func (r checked) lines() []string {
	lines := []string{r.Verdict}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, fmt.Sprintf("  %-7s %s", label, text))
		}
	}
	add("Rule", r.Rule)
	add("Why", r.Why)
	if r.Covers != "" {
		add("Answer", "may be remembered for "+r.Covers)
	} else if r.Verdict == policy.Ask.String() {
		add("Answer", "is never remembered")
	}
	add("Sandbox", r.Sandbox)
	add("Policy", cmp.Or(r.Policy, "none; the defaults apply"))
	return lines
}
