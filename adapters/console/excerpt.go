package console

import (
	"maps"
	"slices"
	"strings"

	"github.com/onceward/onceward/api"
)

const (
	// maxInlineBytes is the most of one value that a page shows, unless it is up for approval.
	maxInlineBytes = 16 << 10
	// maxFields is the most fields of a result that are shown one by one.
	maxFields = 12
)

// excerpt is the start of a value, made visible.
type excerpt struct {
	Name, Text string
	// Omitted counts the bytes that were cut off.
	Omitted int
}

// wholeJSON shows all of a value. It indents only a small one, since deep nesting multiplies the size.
func wholeJSON(value api.JSON) string {
	if len(value) <= maxInlineBytes {
		if indented := api.ShowArgs(value); len(indented) <= 8*maxInlineBytes {
			return indented
		}
	}
	return api.Visible(string(value))
}

func excerptOfJSON(name string, value api.JSON) excerpt {
	if len(value) > maxInlineBytes {
		return excerptOfText(name, string(value))
	}
	return excerpt{Name: name, Text: wholeJSON(value)}
}

// excerptOfText keeps the lines and tabs of a program's output, and escapes whatever else is not printable.
func excerptOfText(name, text string) excerpt {
	head, _ := api.CutUnits(text, maxInlineBytes)
	return excerpt{Name: name, Text: visibleLines(head), Omitted: len(text) - len(head)}
}

func visibleLines(text string) string {
	layout := strings.NewReplacer("\r\n", "\n", "\t", "    ")
	lines := strings.Split(strings.TrimSuffix(layout.Replace(text), "\n"), "\n")
	for i, line := range lines {
		lines[i] = api.Visible(line)
	}
	return strings.Join(lines, "\n")
}

// excerptsOf shows a result: its message, then its data. The strings of a small
// object, such as stdout, are shown as the text that they hold.
func excerptsOf(message api.Text, data api.JSON) (shown []excerpt) {
	if text := message.String(); text != "" {
		shown = append(shown, excerptOfText("", text))
	}
	if len(data) == 0 {
		return shown
	}
	var fields map[string]api.JSON
	if api.Unmarshal(data, &fields) != nil || len(fields) > maxFields {
		return append(shown, excerptOfJSON("data", data))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name := excerptOfText("", key).Text
		if text := new(api.Text); fields[key][0] == '"' && text.UnmarshalJSON(fields[key]) == nil {
			shown = append(shown, excerptOfText(name, text.String()))
		} else {
			shown = append(shown, excerptOfJSON(name, fields[key]))
		}
	}
	return shown
}

// IsBrief reports whether the excerpt fits on a line beside its name.
func (e excerpt) IsBrief() bool { return len(e.Text) <= 60 && !strings.Contains(e.Text, "\n") }
