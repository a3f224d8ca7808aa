package policy

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Commands are rules for shell commands. Deny beats Ask, which beats Allow.
type Commands struct {
	// An Allow rule covers only a line that is one simple command of literal words.
	Allow []Rule
	// Ask and Deny rules cover a command that starts with their words, anywhere
	// in the line. A line that only might run such a command asks.
	Ask, Deny []Rule
}

// Rule is the first words of a command.
type Rule struct {
	words []string
	// open is set by a closing *, which stands for any further words.
	open bool
}

// ParseRule reads a rule such as "git status" or "go test *", quoted as in the shell.
func ParseRule(text string) (Rule, error) {
	head, open := strings.CutSuffix(strings.TrimSpace(text), " *")
	words, ok := simpleCommand(head)
	if !ok {
		return Rule{}, fmt.Errorf("%q is not a command rule: write one command in plain words, with a lone * at its end for any further arguments", text)
	}
	return Rule{words, open}, nil
}

// judge returns the rules' verdict on a line, or none.
func (c Commands) judge(line string) Verdict {
	if verdict := c.restrict(line); verdict != 0 {
		return verdict
	}
	// The parser reads POSIX sh, so it cannot vouch for what cmd.exe would run.
	if words, ok := simpleCommand(line); ok && runtime.GOOS != "windows" {
		for _, rule := range c.Allow {
			if slices.Equal(words, rule.words) || rule.open && rule.begins(words) {
				return Allow
			}
		}
	}
	return 0
}

func (c Commands) restrict(line string) (verdict Verdict) {
	rules := slices.Concat(c.Ask, c.Deny)
	if len(rules) == 0 {
		return 0
	}
	file, ok := parse(line)
	if !ok {
		return Ask
	}
	if runtime.GOOS == "windows" || !printable(strings.ReplaceAll(line, "\n", " ")) {
		verdict = Ask
	}
	for node := range syntax.Preorder(file) {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Hdoc != nil { // which may be a script
			script := textOf(redirect.Hdoc)
			if slices.ContainsFunc(rules, func(r Rule) bool { return r.lurksIn(script) }) {
				verdict = Ask
			}
		}
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words := wordsOf(call)
		if slices.ContainsFunc(c.Deny, func(r Rule) bool { return r.names(words) }) {
			return Deny
		}
		if runsUnknown(words) || slices.ContainsFunc(rules, func(r Rule) bool { return r.lurksIn(words) }) {
			verdict = Ask
		}
	}
	return verdict
}

// runsUnknown reports whether it is settled only as the line runs which program a command starts.
func runsUnknown(words []string) bool {
	switch path.Base(words[0]) {
	case computed, "eval", "exec", "command", "trap", "env", "sudo", "doas", "xargs", "nohup", "nice", "time", "timeout", "setsid",
		"sh", "bash", "dash", "ksh", "zsh":
		return slices.Contains(words, computed)
	default:
		return false
	}
}

func (r Rule) begins(words []string) bool {
	return len(words) >= len(r.words) && slices.Equal(words[:len(r.words)], r.words)
}

// names is begins for a program that may be given by its path, or in another letter case.
func (r Rule) names(words []string) bool {
	return r.isProgram(words[0]) && Rule{words: r.words[1:]}.begins(words[1:])
}

func (r Rule) isProgram(word string) bool {
	return strings.EqualFold(path.Base(word), path.Base(r.words[0]))
}

// lurksIn reports whether the rule's words could be among those of a command, as
// "git push" is in `sudo git -C dir push`, `sh -c 'git push'` and `git $verb`.
func (r Rule) lurksIn(words []string) bool {
	wanted := split(r.words[1:])
	fields := split(words)
	program := slices.IndexFunc(fields, r.isProgram)
	if program < 0 {
		return r.names(words)
	}
	for _, field := range fields[program+1:] {
		if field == computed {
			return true
		}
		if len(wanted) > 0 && field == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// split breaks up words that may be scripts themselves.
func split(words []string) []string {
	return strings.FieldsFunc(strings.Join(words, " "), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune(";&|()<>`'\"\\", c)
	})
}
