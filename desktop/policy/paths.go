package policy

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/onceward/onceward/desktop/tool"
)

// Paths are rules for reading or for writing. Deny beats Ask, which beats Allow.
// What restricts the reading of a path restricts its writing too, since an edit shows what it replaces.
type Paths struct {
	// An Allow rule covers a file that is guarded by default only if it spells out a guarded name:
	// ".vscode/**" does, and "**" does not.
	Allow     []Pattern
	Ask, Deny []Pattern
}

// Prepared returns p with its path rules compiled for its present roots, which Judge would otherwise do for each call.
func (p Policy) Prepared() Policy {
	p.prepared = nil
	p.prepared = p.pathRules()
	return p
}

// pathRules are a policy's rules on paths, compiled. They do not change.
type pathRules struct {
	roots []string // real
	// restricting has the Deny rules before the Ask rules.
	restricting, allowing map[tool.Action][]pathRule
	// programs are the shell and the local MCP servers, spelled loosely.
	programs []string
	// symlinks are those that were found when the rules were compiled.
	symlinks []symlink
}

type pathRule struct {
	verdict Verdict
	name    string
	globs   []string
	// namesGuarded is set on an Allow rule that may lift a default guard.
	namesGuarded bool
	// spelledOut are the paths that an Allow rule names, with its wildcards left out.
	spelledOut []string
}

func (r pathRule) matches(spelled string) bool {
	return slices.ContainsFunc(r.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, spelled) })
}

func (p Policy) pathRules() *pathRules {
	if p.prepared != nil {
		return p.prepared
	}
	rules := &pathRules{}
	roots := p.Roots
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		root, _ = filepath.Abs(root) // with no working directory it is empty, and holds nothing
		rules.roots = append(rules.roots, Real(root))
	}
	programs := []string{p.Shell}
	for _, server := range p.Servers {
		programs = append(programs, server.Command)
	}
	for _, program := range programs {
		if filepath.IsAbs(program) {
			rules.programs = append(rules.programs, loose(Real(program)))
		}
	}
	restricting := func(list string, verdict Verdict, patterns []Pattern) (compiled []pathRule) {
		for _, pattern := range patterns {
			compiled = append(compiled, pathRule{verdict: verdict, name: ruleName(list, pattern.text), globs: pattern.globs(rules.roots, loose)})
		}
		return compiled
	}
	allowing := func(list string, action tool.Action, patterns []Pattern) (compiled []pathRule) {
		guarded := func(path string) bool { return rules.guard(action, path, loose(path)).verdict != 0 }
		for _, pattern := range patterns {
			spelledOut := pattern.spelledOut(rules.roots)
			compiled = append(compiled, pathRule{
				verdict: Allow, name: ruleName(list, pattern.text), globs: pattern.globs(rules.roots, exact),
				namesGuarded: slices.ContainsFunc(spelledOut, guarded), spelledOut: spelledOut,
			})
		}
		return compiled
	}
	readDeny, readAsk := restricting("read.deny", Deny, p.Read.Deny), restricting("read.ask", Ask, p.Read.Ask)
	rules.restricting = map[tool.Action][]pathRule{
		tool.Reads:  slices.Concat(readDeny, readAsk),
		tool.Writes: slices.Concat(restricting("write.deny", Deny, p.Write.Deny), readDeny, restricting("write.ask", Ask, p.Write.Ask), readAsk),
	}
	rules.allowing = map[tool.Action][]pathRule{
		tool.Reads:  allowing("read.allow", tool.Reads, p.Read.Allow),
		tool.Writes: allowing("write.allow", tool.Writes, p.Write.Allow),
	}
	rules.symlinks = rules.lookup(tool.Reads, true).symlinks()
	return rules
}

// rootOf returns the innermost root that holds a real path.
func (p *pathRules) rootOf(path string) (root string, ok bool) {
	for _, candidate := range p.roots {
		if _, within := Within(candidate, path); within && len(candidate) > len(root) {
			root = candidate
		}
	}
	return root, root != ""
}

// judgeName returns what the rules say about one name of a file.
func (p *pathRules) judgeName(action tool.Action, path string) finding {
	spelled := loose(path)
	guard := p.guard(action, path, spelled)
	for _, rule := range p.restricting[action] {
		if rule.matches(spelled) {
			return finding{verdict: rule.verdict, rule: rule.name, why: fmt.Sprintf("The policy's rule %s covers %s.", rule.name, path), guard: guard.guard}
		}
	}
	for _, rule := range p.allowing[action] {
		if (guard.verdict == 0 || rule.namesGuarded) && rule.matches(exact(path)) {
			return finding{verdict: Allow, rule: rule.name}
		}
	}
	return guard
}

// guard returns what the defaults say about a path, which is also given spelled loosely.
func (p *pathRules) guard(action tool.Action, path, spelled string) finding {
	if action == tool.Writes {
		pattern, ok := runsLater.match(path, spelled)
		if !ok && slices.Contains(p.programs, spelled) {
			pattern, ok = path, true
		}
		if ok {
			return guardOfCode(path, pattern)
		}
	}
	pattern, ok := secrets.match(path, spelled)
	if original := originalOf(spelled); !ok && original != spelled {
		pattern, ok = secrets.match(path, original)
	}
	if ok {
		return byDefault("secrets", pattern, path+" may hold a secret.")
	}
	return finding{}
}

func guardOfCode(path, pattern string) finding {
	return byDefault("files that run code", pattern, path+" can make code run later, with no question.")
}

func byDefault(kind, pattern, why string) finding {
	return finding{verdict: Ask, rule: fmt.Sprintf("the default for %s (%s)", kind, pattern), why: why, guard: pattern}
}
