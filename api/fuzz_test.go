package api_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
)

// FuzzText checks that a string reads back as it was spelled, and that a cut is a start of it within the limit.
func FuzzText(f *testing.F) {
	for _, seed := range []string{`""`, `"plain"`, `"\ud800 \u0026"`, `"😀😀😀"`, "\"\xff\""} {
		f.Add([]byte(seed), uint8(3))
	}
	f.Fuzz(func(t *testing.T, spelled []byte, limit uint8) {
		var text api.Text
		if api.Unmarshal(spelled, &text) != nil || !strings.Contains(string(spelled), `"`) {
			return
		}
		again, err := api.Marshal(text)
		require.NoError(t, err)
		require.Equal(t, strings.TrimSpace(string(spelled)), string(again))
		head := text.Cut(int(limit)).String()
		require.True(t, strings.HasPrefix(text.String(), head))
		require.LessOrEqual(t, len(utf16.Encode([]rune(head))), int(limit))
	})
}

// FuzzShowArgs checks that whatever the arguments are, a person is shown only lines of printable text.
func FuzzShowArgs(f *testing.F) {
	for _, seed := range []string{`{"a":["\u001b[2J","\u202e",1e999]}`, `{"a":"\ud800"}`, "{\"\xff\":\"\u200b\"}", "not\rJSON"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, args []byte) {
		shown := api.ShowArgs(args)
		require.True(t, utf8.ValidString(shown))
		require.False(t, strings.ContainsFunc(shown, func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }), "%q", shown)
	})
}
