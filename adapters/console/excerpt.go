package console

import (
	"maps"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/audit/conversation"
)

const (
	// maxInlineBytes is the most of one value that a page shows, unless it is up for approval.
	maxInlineBytes = 16 << 10
	// maxFields is the most fields of a result that are shown one by one.
	maxFields = 12
)

// excerpt is a value, made visible. Of a long one it has the two ends.
type excerpt struct {
	Name       string
	Head, Tail []span
	// Omitted counts the bytes between Head and Tail.
	Omitted int
	// IsOutput is set for what a program printed, whose end matters most.
	IsOutput bool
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
		return excerptOf(name, string(value), plain)
	}
	return excerpt{Name: name, Head: []span{{Text: wholeJSON(value)}}}
}

// excerptOf shows a text whole, or else its first and last lines.
func excerptOf(name, text string, draw func(string) []span) excerpt {
	if len(text) <= maxInlineBytes {
		return excerpt{Name: name, Head: draw(text)}
	}
	const end, longestLine = maxInlineBytes / 2, 1 << 10
	head, tail := text[:end], text[len(text)-end:]
	if i := strings.LastIndexByte(head, '\n'); i >= end-longestLine {
		head = head[:i+1]
	}
	if i := strings.IndexByte(tail, '\n'); i < longestLine {
		tail = tail[i+1:]
	}
	head, tail = strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
	return excerpt{Name: name, Head: draw(head), Tail: draw(tail), Omitted: len(text) - len(head) - len(tail)}
}

// excerptsOf shows a tool's result: its message, then its data. The strings of a small
// object, such as stdout, are shown as the text that they hold.
func excerptsOf(tool string, message api.Text, data api.JSON) (shown []excerpt) {
	if text := conversation.ForPeople(message.String()); text != "" {
		shown = append(shown, excerptOf("", text, plain))
	}
	if len(data) == 0 {
		return shown
	}
	var fields map[string]api.JSON
	if api.Unmarshal(data, &fields) != nil {
		return append(shown, excerptOfJSON("data", data))
	}
	isCommand := tool == onceward.TerminalTool
	isWhole := string(fields["truncated"]) == "false"
	maps.DeleteFunc(fields, func(key string, _ api.JSON) bool { return isForMachines(key, isCommand, isWhole) })
	if len(fields) > maxFields {
		return append(shown, excerptOfJSON("data", data))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name, _ := api.CutUnits(api.Visible(key), api.SubjectUnits)
		switch text := new(api.Text); {
		case fields[key][0] != '"' || text.UnmarshalJSON(fields[key]) != nil:
			shown = append(shown, excerptOfJSON(name, fields[key]))
		case isCommand:
			output := excerptOf(name, text.String(), coloured)
			output.IsOutput = true
			shown = append(shown, output)
		default:
			shown = append(shown, excerptOf(name, text.String(), plain))
		}
	}
	return shown
}

// isForMachines reports whether a field of a result tells a person nothing that the rest of the page does not.
func isForMachines(key string, isCommand, isWhole bool) bool {
	switch key {
	case "doNotRetry", "outcomeUnknown", "notStarted", "timedOut":
		return true
	case "stdoutBase64", "stderrBase64":
		return isCommand
	case "stdoutBytes", "stderrBytes", "truncated":
		return isCommand && isWhole
	default:
		return false
	}
}

// IsBrief reports whether the excerpt fits on a line beside its name.
func (e excerpt) IsBrief() bool {
	var text strings.Builder
	for _, s := range e.Head {
		text.WriteString(s.Text)
	}
	return e.Tail == nil && text.Len() <= 60 && !strings.Contains(text.String(), "\n")
}
