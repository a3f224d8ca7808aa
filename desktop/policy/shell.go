package policy

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// computed stands for a word that the shell works out as it runs. No argument can hold a NUL.
	computed = "\x00"
	// maxParsed bounds the parser's recursion. A longer line is never allowed by a rule.
	maxParsed = 32 << 10
)

// parse reads a line in the language of /bin/sh, which is what runs it.
func parse(line string) (*syntax.File, bool) {
	if len(line) > maxParsed {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(line), "")
	return file, err == nil
}

// printable is false for text that the parser and the shell could read
// differently: the parser takes a carriage return for a space, and skips NUL.
func printable(line string) bool {
	return !strings.ContainsFunc(line, func(c rune) bool { return c != '\t' && unicode.IsControl(c) })
}

// simpleCommand returns the words of a line that is one command of literal words and nothing else.
func simpleCommand(line string) ([]string, bool) {
	line = strings.Trim(line, " \t")
	file, ok := parse(line)
	if !ok || !printable(line) || len(file.Stmts) != 1 {
		return nil, false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	// Whatever else a statement can have (!, &, a redirect, a comment) makes it longer than its words.
	if !ok || len(call.Assigns) > 0 || len(file.Stmts[0].Redirs) > 0 || call.Pos().Offset() != 0 || int(call.End().Offset()) != len(line) {
		return nil, false
	}
	words := wordsOf(call)
	return words, !slices.Contains(words, computed)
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
			piece = part.Value
		case *syntax.DblQuoted:
			piece = literal(part.Parts, true)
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
