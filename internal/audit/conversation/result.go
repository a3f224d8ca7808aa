package conversation

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/render"
)

const lineUnits = 200

// advice matches the sentences of Onceward's own messages that tell a model what to do.
var advice = regexp.MustCompile(`\s*\b(Do not retry|Tell the user|Ask the user)\b[^.]*\.`)

// ForPeople returns a settlement's message without the words that are meant for a model.
func ForPeople(message string) string { return strings.TrimSpace(advice.ReplaceAllString(message, "")) }

func resultLine(call *turn.Call, report api.Report) string {
	if call.IsOpen() {
		return spaced(call.State)
	}
	line := spaced(call.Settled.Outcome)
	if resolved := call.Resolved; resolved != nil {
		line = spaced(resolved.Finding.Outcome(resolved.Report.Status)) + " (reported late)"
	}
	detail, _, _ := strings.Cut(ForPeople(report.Message.String()), "\n")
	if call.LastReport() == nil {
		detail = call.Why()
	}
	var ran struct {
		ExitCode *int   `json:"exitCode"`
		Stdout   string `json:"stdout"`
		Stderr   string `json:"stderr"`
	}
	endedByItself := call.Settled.Reason == "" || call.Resolved != nil && call.Resolved.Finding == onceward.FoundFinished
	if call.Tool == onceward.TerminalTool && endedByItself && api.Unmarshal(report.Data, &ran) == nil && ran.ExitCode != nil {
		last := cmp.Or(lastLine(ran.Stdout), lastLine(ran.Stderr))
		if *ran.ExitCode != 0 {
			last = cmp.Or(lastLine(ran.Stderr), last)
		}
		detail = strings.TrimSuffix(fmt.Sprintf("exit %d, %s", *ran.ExitCode, last), ", ")
	}
	if head, cut := api.CutUnits(detail, lineUnits); cut {
		detail = head + "..."
	}
	return strings.TrimSuffix(line+": "+detail, ": ")
}

func lastLine(output string) string {
	const enough = 4 << 10
	output = strings.TrimSpace(render.Screen(strings.ToValidUTF8(output[max(0, len(output)-enough):], "")))
	return strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:])
}

func spaced[T ~string](word T) string { return strings.ReplaceAll(string(word), "_", " ") }
