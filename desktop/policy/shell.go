package policy

import (
	"runtime"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/onceward/onceward/desktop/internal/shell"
)

const (
	// computed stands for a word that the shell works out as it runs. No argument can hold a NUL.
	computed = "\x00"
	// maxParsed bounds the parser's recursion. A longer line is never allowed by a rule.
	maxParsed = 32 << 10
)

// language is the grammar in which a line is read.
type language struct {
	variant syntax.LangVariant
	// exact is false if the shell has another grammar. The parser can then find a command, but not rule one out.
	exact bool
}

// ruleLanguage is how rules are quoted, whatever the shell.
var ruleLanguage = language{syntax.LangPOSIX, true}

// language returns that of the shell which runs commands. A POSIX shell on Windows is not exact, since it rewrites paths.
func (p Policy) language() language {
	switch shell.Shell(p.Shell).Dialect() {
	case shell.POSIX:
		return language{syntax.LangPOSIX, runtime.GOOS != "windows"}
	case shell.Bash:
		return language{syntax.LangBash, runtime.GOOS != "windows"}
	default:
		return language{syntax.LangBash, false}
	}
}

func (l language) parse(line string) (*syntax.File, bool) {
	if len(line) > maxParsed {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(l.variant), syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	return file, err == nil
}

// printable is false for text that the parser and the shell could read
// differently: the parser takes a carriage return for a space, and skips NUL.
func printable(line string) bool {
	return !strings.ContainsFunc(line, func(c rune) bool { return c != '\t' && c != '\n' && unicode.IsControl(c) })
}

// plainCommands returns the words of each command in a line that has only literal words,
// harmless redirects, and |, &&, ||, ; or a newline between its commands.
func (l language) plainCommands(line string) (commands [][]string, ok bool) {
	file, ok := l.parse(line)
	if !ok || !printable(line) || strings.Contains(line, "\\\n") {
		return nil, false
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			ok = node.Cmd != nil && !node.Negated && !node.Background
		case *syntax.Redirect:
			ok = harmless(node)
		case *syntax.CallExpr:
			words := wordsOf(node)
			commands, ok = append(commands, words), len(words) > 0 && !slices.Contains(words, computed)
		default:
			ok = false
		}
		if !ok {
			return nil, false
		}
	}
	return commands, len(commands) > 0
}

// harmless reports whether a redirect only joins the two output streams, or ties a standard stream to /dev/null.
func harmless(redirect *syntax.Redirect) bool {
	// Shells disagree on whether the 12 of 12>x is a stream or an argument.
	if redirect.N != nil && !slices.Contains([]string{"0", "1", "2"}, redirect.N.Value) {
		return false
	}
	switch to := redirect.Word.Lit(); redirect.Op {
	case syntax.DplOut:
		return to == "1" || to == "2"
	case syntax.RdrOut, syntax.AppOut, syntax.RdrIn, syntax.RdrAll, syntax.AppAll:
		return to == "/dev/null"
	default:
		return false
	}
}

// simpleCommand returns the words of a line that is one command of literal words and nothing else.
func simpleCommand(line string) ([]string, bool) {
	line = strings.Trim(line, " \t")
	commands, ok := ruleLanguage.plainCommands(line)
	if !ok || len(commands) != 1 {
		return nil, false
	}
	file, _ := ruleLanguage.parse(line) // it has just been parsed
	only := file.Stmts[0]
	return commands[0], len(only.Redirs) == 0 && int(only.Cmd.End().Offset()) == len(line)
}

// commandOf returns the words of a node that is a command. Bash's grammar has nodes of their own for a few.
func commandOf(node syntax.Node) []string {
	switch node := node.(type) {
	case *syntax.CallExpr:
		return wordsOf(node)
	case *syntax.DeclClause:
		return []string{node.Variant.Value, computed}
	case *syntax.LetClause:
		return []string{"let", computed}
	default:
		return nil
	}
}

func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		if words[i] = word.Lit(); words[i] != "[" { // alone, it is the test command and not a pattern
			words[i] = literal(word.Parts, false)
		}
	}
	return words
}

// textOf returns the pieces of a here-document, each as it is written or computed.
func textOf(document *syntax.Word) []string {
	pieces := make([]string, len(document.Parts))
	for i, part := range document.Parts {
		pieces[i] = computed
		if text, ok := part.(*syntax.Lit); ok {
			pieces[i] = text.Value
		}
	}
	return pieces
}

// literal returns the text that the shell makes of parts, or computed.
func literal(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		piece := computed
		switch part := part.(type) {
		case *syntax.SglQuoted:
			if !part.Dollar { // bash reads escapes in $'...'
				piece = part.Value
			}
		case *syntax.DblQuoted:
			if !part.Dollar { // and translates $"..."
				piece = literal(part.Parts, true)
			}
		case *syntax.Lit:
			piece = unescape(part.Value, quoted)
		}
		if piece == computed {
			return computed
		}
		text.WriteString(piece)
	}
	return text.String()
}

// unescape drops the backslashes that the shell would. Braces and a bare dollar
// count as computed, because /bin/sh may be bash, which reads {a,b} and $'\n'.
func unescape(spelled string, quoted bool) string {
	var text strings.Builder
	for i := 0; i < len(spelled); i++ {
		switch c := spelled[i]; {
		case c == '\\' && i+1 < len(spelled) && (!quoted || strings.IndexByte("$`\"\\", spelled[i+1]) >= 0):
			i++
		case quoted:
		case strings.IndexByte("*?[{$\\", c) >= 0, c == '~' && (i == 0 || spelled[i-1] == '=' || spelled[i-1] == ':'):
			return computed
		}
		text.WriteByte(spelled[i])
	}
	return text.String()
}
