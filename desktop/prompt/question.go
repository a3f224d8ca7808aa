package prompt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	// lineWidth is where a line of a command or a diff is broken. If the terminal broke it
	// instead, the rest could pose as a line of its own, with a number and a comment sign.
	lineWidth = 70
	// screenHeight is how many lines may push the top of a question out of sight.
	screenHeight = 16
)

// Question is all that an approval covers.
type Question struct {
	CallID   string
	Tool     string
	Args     api.JSON
	Fallback onceward.Fallback
	// About says who asks, in which chat and on which computer. It is nil if the server does not say.
	About *api.Question
	// Device names the computer, if About does not or says too little.
	Device string
	// Folder, Change and Sandbox are as in api.Assessment.
	Folder  string
	Change  *api.FileChange
	Sandbox api.SandboxOffer
	// Why says why the call asks, if its tool alone does not explain that.
	Why string
	// Covers says what else a remembered answer would allow. It completes "Always allow".
	Covers string
	// OnceOnly leaves out the answers that are remembered.
	OnceOnly bool
	// WaitsForDevice is set if the call would outlast its computer's being offline.
	WaitsForDevice bool
}

// Assessed returns q with what a desktop says that the call would do.
func (q Question) Assessed(a api.Assessment) Question {
	q.Folder, q.Change, q.Sandbox, q.Why, q.Covers, q.OnceOnly = a.Folder, a.Change, a.Sandbox, a.Why, a.Covers, q.OnceOnly || a.Once
	return q
}

// String shows the question, with nothing in it that a terminal would act on. A command is shown
// as its lines and a change as its diff. Where that would leave something out, the whole arguments are shown.
func (q Question) String() string { return q.show(false) }

// Whole is String with the whole arguments, always.
func (q Question) Whole() string { return q.show(true) }

func (q Question) show(whole bool) string {
	var text strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "  %-9s %s\n", name, api.Visible(value))
		}
	}
	fmt.Fprintf(&text, "Approval needed: %s\n", api.Visible(q.headline()))
	about := cmp.Or(q.About, &api.Question{})
	if q.About != nil {
		field("asked by", about.AskedBy.String())
	}
	field("chat", cmp.Or(about.ChatTitle, about.ChatID))
	field("computer", cmp.Or(q.Device, about.DeviceName))
	field("folder", q.Folder)
	field("call", q.CallID)
	field("fallback", string(q.Fallback))

	body, complete := q.body()
	if text.WriteString(body); whole || !complete {
		text.WriteString(q.arguments())
	}
	if strings.Count(text.String(), "\n") > screenHeight {
		field("that is", q.headline())
	}
	field("why", q.Why)
	field("sandbox", q.Sandbox.Unavailable)
	for _, warning := range q.warnings() {
		field("WARNING", warning)
	}
	return text.String()
}

func (q Question) headline() string {
	switch _, _, isCommand := q.command(); {
	case isCommand:
		return "run a command (" + q.Tool + ")"
	case q.Change == nil:
		return q.Tool
	case q.Tool == api.EditFileTool:
		return "edit " + q.Change.Path
	case q.Change.Replaces:
		return "replace " + q.Change.Path
	default:
		return "create " + q.Change.Path
	}
}

// body shows a command or a change, and reports whether that is all that the call does.
func (q Question) body() (shown string, complete bool) {
	var text strings.Builder
	if command, options, isCommand := q.command(); isCommand {
		for i, line := range strings.Split(strings.TrimSuffix(command, "\n"), "\n") {
			text.WriteString(broken(strconv.Itoa(i+1), line))
		}
		for _, name := range slices.Sorted(maps.Keys(options)) {
			fmt.Fprintf(&text, "  %-9s %s\n", "with", api.Visible(name+": "+string(options[name])))
		}
		return text.String(), true
	}
	if q.Change == nil {
		return "", false
	}
	for line := range strings.Lines(q.Change.Diff) {
		text.WriteString(broken("", strings.TrimSuffix(line, "\n")))
	}
	if q.Change.DiffCut {
		text.WriteString("  The diff is too long to show whole, so the arguments follow.\n")
	} else if q.Change.Diff == "" {
		text.WriteString("  No diff. " + api.Visible(q.Change.NoDiff) + "\n")
	}
	return text.String(), q.Change.Diff != "" && !q.Change.DiffCut
}

// command returns the command that the call would run and its other arguments, unless it is anything else.
func (q Question) command() (command string, options map[string]api.JSON, isCommand bool) {
	var members map[string]api.JSON
	if q.Tool != onceward.TerminalTool || api.Unmarshal(q.Args, &members) != nil || len(members) != 2 || string(members["operation"]) != `"run"` ||
		api.Unmarshal(members["args"], &options) != nil || api.Unmarshal(options["command"], &command) != nil {
		return "", nil, false
	}
	maps.DeleteFunc(options, func(name string, value api.JSON) bool {
		return name == "command" || name == "cwd" && q.Folder != "" || string(value) == "null"
	})
	return command, options, true
}

// broken shows one line behind a margin that holds its label, and that marks each continuation.
func broken(label, line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		parts[i] = api.Visible(part)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "  %4s | ", label)
	column := 0
	for _, c := range strings.Join(parts, "→   ") {
		width := uniseg.StringWidth(string(c))
		if column += width; column > lineWidth {
			text.WriteString("\n     … | ")
			column = width
		}
		text.WriteRune(c)
	}
	return text.String() + "\n"
}

func (q Question) arguments() string {
	return "  " + strings.ReplaceAll(api.ShowArgs(q.Args), "\n", "\n  ") + "\n"
}

func (q Question) warnings() (warnings []string) {
	if q.About == nil {
		return nil
	}
	if identical := q.About.Identical; identical != nil {
		warnings = append(warnings, identical.Warning+" It is "+identical.ID+".")
	}
	switch {
	case q.About.DevicePresence != api.Offline:
	case q.WaitsForDevice:
		warnings = append(warnings, "The computer is offline. If allowed, the call waits for it to come back.")
	case q.Fallback == onceward.FallbackBackend:
		warnings = append(warnings, "The computer is offline. If allowed now, the call goes to the backend.")
	default:
		warnings = append(warnings, "The computer is offline. If allowed now, the call will not run.")
	}
	return warnings
}
