package console

import (
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/render"
)

// span is a stretch of text, made visible. Class is its style in the style sheet.
type span struct{ Class, Text string }

// plain keeps the lines and tabs of a text, and escapes whatever else is not printable.
func plain(text string) []span {
	return []span{{Text: visibleLines(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))}}
}

// coloured shows a program's output as a terminal would.
func coloured(output string) (spans []span) {
	for _, s := range render.ColouredScreen(output) {
		spans = append(spans, span{classOf(s.Style), visibleLines(s.Text)})
	}
	if last := len(spans) - 1; last >= 0 {
		spans[last].Text = strings.TrimSuffix(spans[last].Text, "\n")
	}
	return spans
}

func classOf(style render.Style) string {
	var classes []string
	add := func(applies bool, class string) {
		if applies {
			classes = append(classes, class)
		}
	}
	add(style.Foreground != 0, "in-"+style.Foreground.String())
	add(style.Background != 0, "on-"+style.Background.String())
	add(style.Bold, "bold")
	add(style.Faint, "faint")
	add(style.Underline, "underlined")
	return strings.Join(classes, " ")
}

func visibleLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = api.Visible(line)
	}
	return strings.Join(lines, "\n")
}
