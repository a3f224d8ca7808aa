package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/api"
)

func TestCanonicalIsEqualOnlyForTheSameValue(t *testing.T) {
	for a, b := range map[string]string{
		`{"a":1,"b":"\u00e9"}`: `{ "b": "é", "a": 1 }`,
		`{"a":1,"b":"\ud800"}`: `{ "b": "\ud800", "a": 1 }`,
	} {
		assert.Equal(t, api.Canonical(api.JSON(a)), api.Canonical(api.JSON(b)))
	}
	for a, b := range map[string]string{
		`[9007199254740993]`: `[9007199254740992]`,
		`["\ud800"]`:         `["\ud801"]`,
		"[\"\xff\"]":         "[\"\xfe\"]",
		`["\udc00"]`:         `["\ufffd"]`,
	} {
		assert.NotEqual(t, api.Canonical(api.JSON(a)), api.Canonical(api.JSON(b)))
	}
}

func TestVisibleEscapesWhateverCouldHideText(t *testing.T) {
	for text, want := range map[string]string{
		"git status é 山":         "git status é 山",
		"a\u202eb\u200bc":        `a\u202eb\u200bc`,
		"\x1b[2K\r\n":            `\u001b[2K\u000d\u000a`,
		"\u00a0\u2800\u3164\xff": `\u00a0\u2800\u3164\xff`,
		"a\ufe0f\U000e0041":      `a\ufe0f\U000e0041`,
	} {
		assert.Equal(t, want, api.Visible(text))
	}
}

func TestShowArgsKeepsEveryDigitAndEscape(t *testing.T) {
	shown := api.ShowArgs(api.JSON(`{"n":9007199254740993,"s":"\ud800\n` + "\u202e" + `"}`))
	assert.Equal(t, []string{`{`, `  "n": 9007199254740993,`, `  "s": "\ud800\n\u202e"`, `}`}, strings.Split(shown, "\n"))
}

func TestShowArgsSeesThroughNeedlessEscapes(t *testing.T) {
	shown := api.ShowArgs(api.JSON(`{"n":1.0e2,"s":"ls \u0026\u0026 \u0072m\u000a\u202e\u001b"}`))
	assert.Equal(t, []string{`{`, `  "n": 1.0e2,`, `  "s": "ls && rm\n\u202e\u001b"`, `}`}, strings.Split(shown, "\n"))
}
