package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/internal/render"
)

func TestColoursAreKeptThroughRedraws(t *testing.T) {
	var got []string
	for _, span := range render.ColouredScreen("\x1b[33m10%\r\x1b[1;32mok\x1b[m a\n\x1b[38;5;196;44mb\x1b[39mc\x1b[0;38;2;0;0;255md") {
		got = append(got, span.Foreground.String()+"/"+span.Background.String()+"/"+span.Text)
	}
	assert.Equal(t, []string{"green//ok", "// a\n", "red/blue/b", "/blue/c", "blue//d"}, got)
}

func TestAColouredScreenHasTheTextOfAPlainOne(t *testing.T) {
	pieces := []string{"a", "é", "\n", "\r", "\b", "\x1b[", "31", "38", "2", "5", "999", ";", ":", "m", "\x1b[A", "\x1b[B", "\x1b[3C", "\x1b[K", "\x1b[J", "\x1b[H"}
	rapid.Check(t, func(t *rapid.T) {
		output, text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "output"), ""), ""
		for _, span := range render.ColouredScreen(output) {
			text += span.Text
		}
		assert.Equal(t, render.Screen(output), text)
	})
}
