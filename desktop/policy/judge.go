package policy

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// Ruling is what the policy makes of one call. Its Why also explains a Deny.
type Ruling struct {
	Verdict Verdict
	// Rule names what gave the verdict, in the terms of the policy file.
	Rule   string
	Target tool.Target
	// Err is set if the tool cannot tell what the call would act on. The call must not run.
	Err error
	api.Assessment
	// Root is the folder to which a command can be confined, if any, and Confinement says when it must be. WithSandbox sets both.
	Root        string
	Confinement Confinement

	// sandboxable is set if allow_sandboxed could answer the call: no rule or default asks about it in particular.
	sandboxable bool
	// leavesSandbox is set if a command asks to run unconfined.
	leavesSandbox bool
}

// finding is what some of the rules say. With no verdict, they leave the call to the verdict on its tool.
type finding struct {
	verdict   Verdict
	rule, why string
	// guard is the default that guards the path, if one does, even where a rule gave the verdict.
	guard string
}

// stricter returns the stricter of two findings. Of two with one verdict, it is f unless only the other has a guard.
func (f finding) stricter(other finding) finding {
	if other.verdict > f.verdict || other.verdict == f.verdict && other.guard != "" && f.guard == "" {
		return other
	}
	return f
}

func ruleName(list, text string) string { return list + " " + strconv.Quote(text) }

// Judge returns the ruling on one call of t.
func (p Policy) Judge(t tool.Tool, args api.JSON) Ruling {
	r := Ruling{Verdict: p.ForTool(t), Rule: "the default for " + t.Name}
	if p.named(t.Name) != 0 {
		r.Rule = fmt.Sprintf("tools.%s = %q", t.Name, r.Verdict)
	}
	if r.Verdict == Deny {
		return r
	}
	if t.Target != nil {
		if r.Target, r.Err = t.Target(args); r.Err != nil {
			r.Once = true
			return r
		}
	}
	switch {
	case t.Name == onceward.TerminalTool:
		p.judgeCommand(&r, args)
	case r.Target.Action == tool.Reads, r.Target.Action == tool.Writes:
		p.judgePath(&r)
	case r.Target.Action == tool.RunsIn:
		r.bind("run", r.Target.Path, t.Name+" in ")
	default:
		r.Covers = t.Name + ", whatever its arguments"
	}
	return r
}

func (p Policy) judgeCommand(r *Ruling, args api.JSON) {
	if input, isInput := api.TerminalInputOf(args); isInput {
		p.judgeInput(r, input)
		return
	}
	var run api.TerminalArgs
	if api.Unmarshal(args, &run) != nil {
		r.apply(p.Commands.restrict(computed, p.language()))
		r.Once = true
		return
	}
	folder := r.Target.Path
	if folder == "" { // an app's own terminal tool need not have a Target
		folder, _ = filepath.Abs(Locate(p.Roots, run.Args.Cwd))
		folder = Real(folder)
	}
	r.bind("run", folder, "this command in ")
	found := p.Commands.restrict(run.Args.Command, p.language())
	if r.sandboxable = found.verdict == 0; r.sandboxable && r.Verdict == Ask {
		found = p.allowCommands(run.Args.Command, folder)
	}
	if r.apply(found); run.Args.Sandbox != nil && !*run.Args.Sandbox {
		r.leaveSandbox()
	}
}

func (p Policy) judgePath(r *Ruling) {
	rules, target := p.pathRules(), r.Target
	found := rules.lookup(target.Action, target.Action == tool.Writes).judgeTarget(target)
	r.apply(found)
	kind, doing := "read", "reading "
	if target.Action == tool.Writes {
		kind, doing = "write", "writing "
	}
	switch root, inRoot := rules.rootOf(target.Path); {
	case target.Action == tool.Writes && found.guard != "":
		r.Once = true
	case found.verdict > Allow || !inRoot:
		r.bind(kind, target.Path, doing)
	default:
		r.bind(kind+" ordinary files", root, doing+"ordinary files in ")
		r.sandboxable = target.Action == tool.Writes
	}
}

func (r *Ruling) apply(found finding) {
	if found.verdict != 0 {
		r.Verdict, r.Rule, r.Why = found.verdict, found.rule, strings.ToValidUTF8(found.why, "\uFFFD")
	}
}

// bind sets what a remembered answer would cover. Quoting keeps apart paths that are not UTF-8.
func (r *Ruling) bind(kind, path, covers string) {
	r.Scope, r.Covers = kind+" "+strconv.Quote(path), covers+strings.ToValidUTF8(path, "\uFFFD")
}

// Entries returns the verdict on each entry that one call meets as it walks the folder of its target.
// It takes an entry's real path and, if the caller has it, its Lstat, by which a hard link is known.
// It is safe for concurrent use.
//
// The call has been allowed, so an entry is too unless a rule restricts it, other than a rule that asked about the folder itself.
func (p Policy) Entries(folder tool.Target) func(path string, info fs.FileInfo) Verdict {
	lookup := p.pathRules().lookup(max(folder.Action, tool.Reads), true)
	answered := lookup.judge(folder.Path, nil)
	return func(path string, info fs.FileInfo) Verdict {
		found := lookup.judge(path, info)
		if found.verdict == Ask && found.rule == answered.rule && found.guard == answered.guard {
			return Allow
		}
		return max(found.verdict, Allow)
	}
}

func (l *lookup) judgeTarget(target tool.Target) finding {
	info, _ := os.Lstat(target.Path) // a file that is missing has no hard links
	found := l.judge(target.Path, info)
	if target.Named != "" && target.Named != target.Path {
		found = found.stricter(l.restrict(target.Named))
	}
	if l.action == tool.Writes {
		found = found.stricter(l.rules.guardByGitSettings(target.Path))
	}
	return found
}
