package policy

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// standingRule is how a policy file makes the sandbox standing.
const standingRule = `tools.terminal = "sandbox"`

// Sandbox holds the policy's settings for confined commands.
type Sandbox struct {
	// Standing lets every chat work in the sandbox, as if allow_sandboxed had been given for each root.
	Standing bool
	// Readable and Writable are absolute paths that a confined command reaches besides the usual ones.
	Readable, Writable []string
	// Env names the variables that it keeps besides the usual ones.
	Env []string
}

// Confinement says when a command runs in the sandbox.
type Confinement int

// The confinements, from the loosest. Under each, a command that allow_sandboxed covers is confined.
const (
	Unconfined Confinement = iota
	// ConfinedIfRemembered is confined unless a person allows this very call.
	ConfinedIfRemembered
	Confined
)

// Circumstances are what the sandbox's rules must know besides the call's tool and arguments.
type Circumstances struct {
	// SandboxedChat is set if the call's chat works in the sandbox, or ever has.
	SandboxedChat bool
	// NeedsOwnAnswer is set if the submit asked for approval, or the backend may run the call. No sandbox stands in for that answer.
	NeedsOwnAnswer bool
	// TypesIntoConfined is set if the call is input for a confined command of its chat, which may still work in the sandbox.
	TypesIntoConfined bool
	// Unavailable says why there can be no sandbox in a root, or returns "".
	Unavailable func(root string) string
}

// WithSandbox amends the ruling on a call of t by what the sandbox permits and requires.
func (p Policy) WithSandbox(r Ruling, t tool.Tool, args api.JSON, c Circumstances) Ruling {
	isCommand, required := t.Name == onceward.TerminalTool, p.Sandbox.Standing || c.SandboxedChat
	if r.Verdict == Deny || r.Err != nil || !isCommand && !t.Sandbox {
		return r
	}
	if input, isInput := api.TerminalInputOf(args); isCommand && isInput {
		p.inputWithSandbox(&r, input, c, required)
		return r
	}
	root, inRoot := p.pathRules().rootOf(r.Target.Path)
	obstacle := "The sandbox holds only commands that run in a shared folder."
	if !t.Sandbox {
		obstacle = "This tool cannot be confined."
	} else if inRoot {
		obstacle = c.Unavailable(root)
		if r.Verdict == Ask && r.sandboxable && !c.NeedsOwnAnswer {
			r.offerSandbox(root, obstacle, p.Sandbox.Standing && (isCommand || p.named(t.Name) == 0))
		}
	}
	if isCommand && obstacle == "" {
		r.Root = root
	}
	if isCommand && required {
		r.requireSandbox(obstacle, p.Sandbox.Standing)
	}
	return r
}

// offerSandbox amends the ruling on a call that asks, and that allow_sandboxed could answer.
func (r *Ruling) offerSandbox(root, obstacle string, standing bool) {
	switch {
	case obstacle != "":
		r.Sandbox.Unavailable = obstacle
	case standing:
		r.Verdict, r.Rule, r.Why = Allow, standingRule, ""
	default:
		r.Sandbox = api.SandboxOffer{Folder: strings.ToValidUTF8(root, "\uFFFD"), Scope: strconv.Quote(root)}
	}
}

// inputWithSandbox amends the ruling on typing into a command. Whatever the keys make a confined one do, the
// chat could have run unasked. So only text that names a restricted command still asks.
func (p Policy) inputWithSandbox(r *Ruling, input api.TerminalInput, c Circumstances, required bool) {
	switch {
	case c.TypesIntoConfined && !c.NeedsOwnAnswer && p.Commands.mightRun([]string{input.Text}).verdict == 0:
		r.Verdict, r.Rule, r.Why = Allow, "the sandbox", ""
	case required && !c.TypesIntoConfined:
		r.Verdict, r.Once = Ask, true
	}
}

// requireSandbox amends the ruling on a command of a chat that can edit files unasked. If a rule or a
// remembered answer then ran `make` unconfined, the chat could run anything by editing the Makefile.
func (r *Ruling) requireSandbox(obstacle string, standing bool) {
	switch {
	case r.leavesSandbox:
	case obstacle != "":
		if r.Verdict == Allow {
			r.Verdict, r.Rule = Ask, "the sandbox"
		}
		if r.Sandbox.Unavailable != "" {
			obstacle = "" // the offer says it
		}
		r.Once, r.Why = true, strings.TrimSpace(r.Why+" This chat works in a sandbox, and this would run outside it. "+obstacle)
	case r.Verdict == Allow, standing && r.sandboxable:
		r.Confinement = Confined
	default:
		r.Confinement, r.Why = ConfinedIfRemembered, strings.TrimSpace(r.Why+" If you allow just this call, it runs outside the sandbox.")
	}
}

// leaveSandbox amends the ruling on a command that has args.sandbox set to false.
func (r *Ruling) leaveSandbox() {
	if r.Verdict == Deny {
		return
	}
	r.Verdict, r.Rule, r.Why = Ask, "args.sandbox = false", strings.TrimSpace("It asks to run outside the sandbox. "+r.Why)
	r.Once, r.sandboxable, r.leavesSandbox = true, false, true
}

// sandboxFile is the [sandbox] table of a policy file.
type sandboxFile struct{ Readable, Writable, Env []string }

func (f sandboxFile) sandbox(standing bool, locate func(string) string, faults *[]error) Sandbox {
	path := func(text string) (string, error) {
		if strings.TrimSpace(text) == "" || strings.Contains(text, "*") {
			return "", fmt.Errorf("sandbox: %q is not a path; name a file or a folder, with no wildcard", text)
		}
		return locate(text), nil
	}
	name := func(text string) (string, error) {
		if !regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`).MatchString(text) {
			return "", fmt.Errorf("sandbox.env: %q is not the name of a variable", text)
		}
		return text, nil
	}
	return Sandbox{Standing: standing, Readable: parseEach(f.Readable, path, faults), Writable: parseEach(f.Writable, path, faults), Env: parseEach(f.Env, name, faults)}
}
