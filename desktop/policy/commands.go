package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Commands are rules for shell commands. Deny beats Ask, which beats Allow.
type Commands struct {
	// Allow rules cover a line if each of its commands is literal words that one of them matches.
	Allow []Rule
	// Ask and Deny rules cover a command that starts with their words, anywhere
	// in the line. A line that only might run such a command asks.
	Ask, Deny []Rule
}

// Rule is the first words of a command.
type Rule struct {
	text  string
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
	return Rule{strings.TrimSpace(text), words, open}, nil
}

// restrict returns what the Ask and Deny rules say about a line, if anything.
func (c Commands) restrict(line string, lang language) (found finding) {
	if len(c.Ask)+len(c.Deny) == 0 {
		return finding{}
	}
	file, ok := lang.parse(line)
	if !ok || !lang.exact || !printable(line) {
		found = uncertain("The line cannot be read with certainty, so it may run a command that the policy restricts.")
	}
	if !ok {
		return found
	}
	for node := range syntax.Preorder(file) {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Hdoc != nil { // which may be a script
			found = found.stricter(c.mightRun(textOf(redirect.Hdoc)))
		}
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Op == syntax.WordHdoc { // and so may <<<
			found = found.stricter(c.mightRun([]string{literal(redirect.Word.Parts, false)}))
		}
		words := commandOf(node)
		if len(words) == 0 {
			continue
		}
		if i := slices.IndexFunc(c.Deny, func(r Rule) bool { return r.names(words) }); i >= 0 {
			return finding{verdict: Deny, rule: ruleName("commands.deny", c.Deny[i].text), why: fmt.Sprintf("The policy denies %q.", c.Deny[i].text)}
		}
		if found = found.stricter(c.mightRun(words)); runsUnknown(words) {
			found = found.stricter(uncertain("The line picks a program as it runs, so it may run one that the policy restricts."))
		}
	}
	return found
}

func uncertain(why string) finding {
	return finding{verdict: Ask, rule: "commands.ask and commands.deny", why: why}
}

// mightRun asks about words that could run the command of an Ask or Deny rule.
func (c Commands) mightRun(words []string) finding {
	mayBeIn := func(r Rule) bool { return r.mayBeIn(words) }
	if i := slices.IndexFunc(c.Deny, mayBeIn); i >= 0 {
		return finding{verdict: Ask, rule: ruleName("commands.deny", c.Deny[i].text), why: fmt.Sprintf("The line may run %q, which the policy denies.", c.Deny[i].text)}
	}
	if i := slices.IndexFunc(c.Ask, mayBeIn); i >= 0 {
		return finding{verdict: Ask, rule: ruleName("commands.ask", c.Ask[i].text), why: fmt.Sprintf("The policy asks about %q.", c.Ask[i].text)}
	}
	return finding{}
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

func (r Rule) allows(words []string) bool {
	return r.begins(words) && (r.open || len(words) == len(r.words))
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

// mayBeIn reports whether the rule's words could be among those of a command, as
// "git push" is in `sudo git -C dir push`, `sh -c 'git push'` and `git $verb`.
func (r Rule) mayBeIn(words []string) bool {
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
