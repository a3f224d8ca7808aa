package report

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/render"
)

// excerptBytes is how much the page shows of each end of a long text.
const excerptBytes = 2 << 10

//go:embed report.html
var layout string

type document struct {
	export.Verified
	PublicKey string
	Chats     []*chat
	Calls     int
	Earlier   []string
}

func draw(w io.Writer, d document) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"visible": api.Visible,
		"clock":   func(t time.Time) string { return t.UTC().Format("Mon 2 Jan 2006, 15:04:05 UTC") },
		"isTrue":  func(b *bool) bool { return *b },
	}).Parse(layout)
	if err != nil {
		return err
	}
	return page.Execute(w, d)
}

// argumentsOf puts a command first, as its lines.
func argumentsOf(tool string, args api.JSON) string {
	var terminal api.TerminalArgs
	if tool == onceward.TerminalTool && api.Unmarshal(args, &terminal) == nil && strings.Contains(terminal.Args.Command, "\n") {
		return terminal.Args.Command + "\n\n" + api.ShowArgs(args)
	}
	return api.ShowArgs(args)
}

func outputOf(tool string, stored []byte) string {
	var report api.Report
	if api.Unmarshal(stored, &report) != nil {
		return ""
	}
	var ran api.TerminalResult
	shown := api.ShowArgs(report.Data)
	if tool == onceward.TerminalTool && api.Unmarshal(report.Data, &ran) == nil {
		shown = render.Screen(ran.Stdout + ran.Stderr)
	}
	return strings.TrimSpace(conversation.ForPeople(report.Message.String()) + "\n" + shown)
}

// excerpt keeps the two ends of a text, with nothing in them that could hide or reorder the rest.
func excerpt(text string) string {
	if left := len(text) - 2*excerptBytes; left > 0 {
		text = strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes are only in the export]\n%s", text[:excerptBytes], left, text[len(text)-excerptBytes:]), "")
	}
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = api.Visible(line)
	}
	return strings.Join(lines, "\n")
}
