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

// String returns the verdict as a policy file spells it.
func (v Verdict) String() string { return [...]string{"none", "allow", "ask", "deny"}[v] }

// Policy is a person's rules for one computer. The zero Policy allows read-only
// tools, unless they would read a secret, and asks about all others.
type Policy struct {
	// Approvals says whose answer counts when a call asks.
	Approvals onceward.Approvals
	// Tools holds verdicts by tool name, in any letter case; * stands for any
	// text. An exact name comes first, then the strictest pattern that matches.
	Tools map[string]Verdict
	// Shell is the path of the shell that runs commands, whose language the rules read them in. Empty means the default.
	Shell string
	// Commands refine the verdict on the terminal tool, unless that is Deny.
	Commands Commands
	// Read and Write refine the verdict on a tool that reads or writes a path, unless that is Deny.
	Read, Write Paths
	// Roots are the folders that the file tools reach. A command rule allows only in them.
	Roots []string
	// Sandbox holds the settings for confined commands. Only the standard desktop has a sandbox.
	Sandbox Sandbox
	// Servers are the local MCP servers, by name.
	Servers map[string]Server

	prepared *pathRules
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

// MayAllow reports whether a rule could let a call of t run unasked, though ForTool says Ask.
func (p Policy) MayAllow(t tool.Tool) bool {
	switch {
	case p.ForTool(t) != Ask:
		return false
	case t.Sandbox && p.Sandbox.Standing:
		return true
	case t.Name == onceward.TerminalTool:
		return len(p.Commands.Allow) > 0
	default:
		return t.Target != nil && len(p.Read.Allow)+len(p.Write.Allow) > 0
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
	if name == api.ImportFilesTool && p.named(api.ReadFileTool) == Deny { // an import is a read
		return Deny
	}
	// An edit is a write, so whoever denied writing must not find that files can still be changed.
	if name == api.EditFileTool && p.named(api.WriteFileTool) == Deny {
		return Deny
	}
	return matched
}

func matches(pattern, name string) bool {
	// A tool's name may hold a slash, at which path.Match's star would stop.
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "\x00") }
	matched, _ := path.Match(fold(pattern), fold(name)) // a malformed pattern matches nothing
	return matched
}
