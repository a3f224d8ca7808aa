// Package policy decides, on the computer itself, which calls run, which ask and
// which are denied. Nothing that the server sends can loosen it.
package policy

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// Verdict is what the policy says about a call. A greater one is stricter.
type Verdict int

// The verdicts. The zero Verdict is none.
const (
	Allow Verdict = iota + 1
	Ask
	Deny
)

// Policy is a person's rules for one computer. The zero Policy allows read-only
// tools and asks about all others.
type Policy struct {
	// Approvals says whose answer counts when a call asks.
	Approvals onceward.Approvals
	// Tools holds verdicts by tool name, in any letter case; * stands for any
	// text. An exact name comes first, then the strictest pattern that matches.
	Tools map[string]Verdict
	// Commands refine the verdict on the terminal tool, unless that is Deny.
	Commands Commands
	// Roots are the folders that the file tools reach. A command rule allows only in them.
	Roots []string
	// Servers are the local MCP servers, by name.
	Servers map[string]Server
}

// Server says how to start a local MCP server that speaks over stdio.
type Server struct {
	Command string
	Args    []string
	Env     map[string]string
	Dir     string
}

// Gates reports whether some calls of t need an answer before they run.
func (p Policy) Gates(t tool.Tool) bool {
	return p.ForTool(t) != Allow || t.Name == onceward.TerminalTool && len(p.Commands.Ask)+len(p.Commands.Deny) > 0
}

// ForTool returns the verdict on t, whatever its arguments.
func (p Policy) ForTool(t tool.Tool) Verdict {
	switch named := p.named(t.Name); {
	case named != 0:
		return named
	case t.ReadOnly:
		return Allow
	default:
		return Ask
	}
}

// Ruling is what the policy makes of one call.
type Ruling struct {
	Verdict Verdict
	Target  tool.Target
	api.Assessment
}

// Judge returns the ruling on one call of t.
func (p Policy) Judge(t tool.Tool, args api.JSON) Ruling {
	ruling := Ruling{Verdict: p.ForCall(t, args)}
	if t.Target != nil {
		ruling.Target, _ = t.Target(args) // with no target, the tool refuses and says why
	}
	return ruling
}

// ForCall returns the verdict on one call of t.
func (p Policy) ForCall(t tool.Tool, args api.JSON) Verdict {
	verdict := p.ForTool(t)
	if t.Name != onceward.TerminalTool || verdict == Deny || !p.Gates(t) {
		return verdict
	}
	var run api.TerminalArgs
	if api.Unmarshal(args, &run) != nil {
		return Ask
	}
	switch ruled := p.Commands.judge(run.Args.Command); {
	case ruled > Allow, ruled == Allow && p.withinRoots(run.Args.Cwd):
		return ruled
	default:
		return verdict
	}
}

// Allowing returns p with the named tools allowed. What p denies stays denied.
func (p Policy) Allowing(names ...string) (Policy, error) {
	tools := map[string]Verdict{}
	maps.Copy(tools, p.Tools)
	for _, name := range names {
		if p.named(name) == Deny {
			return p, fmt.Errorf("cannot allow %q: the policy file denies it; change it there", name)
		}
		maps.DeleteFunc(tools, func(other string, verdict Verdict) bool { return verdict == Ask && matches(name, other) })
		tools[name] = Allow
	}
	p.Tools = tools
	return p, nil
}

// CheckNames refuses a name in Tools that matches neither one of builtIn nor a
// server, since a misspelt "deny" would deny nothing.
func (p Policy) CheckNames(builtIn []tool.Tool) error {
	var known []string
	for _, t := range builtIn {
		known = append(known, t.Name)
	}
	for _, server := range slices.Sorted(maps.Keys(p.Servers)) {
		known = append(known, server+"__*")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Tools)) {
		anyServers := len(p.Servers) > 0 && strings.HasPrefix(name, "*")
		if !anyServers && !slices.ContainsFunc(known, func(k string) bool { return matches(name, k) || matches(k, name) }) {
			return fmt.Errorf("there is no tool %q; the tools are %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

func (p Policy) named(name string) Verdict {
	var exact, matched Verdict
	for pattern, verdict := range p.Tools {
		if strings.EqualFold(pattern, name) {
			exact = max(exact, verdict)
		} else if matches(pattern, name) {
			matched = max(matched, verdict)
		}
	}
	if exact != 0 {
		return exact
	}
	return matched
}

func matches(pattern, name string) bool {
	// A tool's name may hold a slash, at which path.Match's star would stop.
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "\x00") }
	matched, _ := path.Match(fold(pattern), fold(name)) // a malformed pattern matches nothing
	return matched
}
