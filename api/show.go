package api

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Visible returns s with everything that could hide or reorder text (control,
// bidi and invisible characters, odd spaces, bytes that are not UTF-8) written
// as an escape. Whatever shows users' text to a person passes it through here.
func Visible(s string) string {
	var shown strings.Builder
	for len(s) > 0 {
		c, size := utf8.DecodeRuneInString(s)
		switch {
		case c == utf8.RuneError && size == 1:
			fmt.Fprintf(&shown, `\x%02x`, s[0])
		case c > 0xffff && hides(c):
			fmt.Fprintf(&shown, `\U%08x`, c)
		case hides(c):
			fmt.Fprintf(&shown, `\u%04x`, c)
		default:
			shown.WriteRune(c)
		}
		s = s[size:]
	}
	return shown.String()
}

func hides(c rune) bool {
	if c < utf8.RuneSelf { // spares nearly every character the tables below
		return !unicode.IsPrint(c)
	}
	const blankBraille = '\u2800'
	return !unicode.IsPrint(c) || c == blankBraille ||
		unicode.In(c, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// ShowArgs returns all of a call's arguments as a person should see them before
// approving: indented JSON, each line passed through Visible. Needless escapes,
// such as the \u0026 that many encoders write for &, are shown as their characters.
func ShowArgs(args JSON) string {
	indented := jsontext.Value(args).Clone()
	indent := jsontext.WithIndent("  ")
	// Respelling would turn every lone surrogate and stray byte into the same character.
	if indented.Indent(indent, jsontext.PreserveRawStrings(false), jsontext.AllowInvalidUTF8(false)) != nil && indented.Indent(indent) != nil {
		return Visible(string(args))
	}
	lines := strings.Split(string(indented), "\n")
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	return strings.Join(lines, "\n")
}
