package console

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// maxLines is the most lines that are drawn one by one. Longer text is shown only among the whole arguments.
const maxLines = 2000

// changesTheFile is the Effect of an edit.
const changesTheFile = "Changes the file"

// proposal is what a call would do, in the form that is easiest to judge. It is zero for a tool that the console does not know.
type proposal struct {
	// Verb completes "The agent asks to".
	Verb string
	// Path is the file that the call is about, and Effect what would become of it.
	Path, Effect string
	// Cwd is the folder that the arguments name. The device's assessment has the real one.
	Cwd   string
	Lines []line
	// IsCommand is set if Lines are numbered, and never scrolled out of sight.
	IsCommand bool
	Remarks   []string
	// IsWhole is set if the arguments hold nothing that is not shown here.
	IsWhole bool
}

// line is one line of a command, a file or a diff, made visible. Kind is its class in the style sheet.
type line struct{ Kind, Text string }

// proposalOf shows the text in arguments of up to limit bytes. A device's diff is shown whatever their size.
func proposalOf(call api.Call, limit int) (p proposal) {
	var change *api.FileChange
	if call.Assessment != nil {
		change = call.Assessment.Change
	}
	switch call.Tool {
	case onceward.TerminalTool:
		p = terminalProposal(call.Args)
	case api.WriteFileTool:
		p = writeProposal(call.Args)
	case api.EditFileTool:
		p = editProposal(call.Args)
	}
	if len(call.Args) > limit || len(p.Lines) > maxLines {
		p.Lines, p.IsWhole = nil, false
	}
	if change != nil {
		p.show(*change)
	}
	return p
}

// decodeWhole reports whether args have the shape of v, and whether v then holds all of them.
func decodeWhole[T any](args api.JSON, v *T) (fits, whole bool) {
	if json.Unmarshal(args, v, json.RejectUnknownMembers(true)) == nil {
		return true, true
	}
	return json.Unmarshal(args, v) == nil, false
}

func terminalProposal(args api.JSON) proposal {
	if input, isInput := api.TerminalInputOf(args); isInput {
		_, whole := decodeWhole(args, new(api.TerminalInputArgs))
		remark := "It goes to the terminal of the call " + input.Call + "."
		if strings.HasSuffix(input.Text, "\n") {
			remark += " It ends with Enter."
		}
		return proposal{Verb: "type into a running command", Lines: linesOf("", input.Text), IsCommand: true, Remarks: []string{remark}, IsWhole: whole}
	}
	var run api.TerminalArgs
	fits, whole := decodeWhole(args, &run)
	if !fits || run.Operation != api.OperationRun {
		return proposal{}
	}
	command := run.Args
	p := proposal{Verb: "run a command", Cwd: command.Cwd, Lines: linesOf("", command.Command), IsCommand: true}
	if command.Background {
		p.Remarks = append(p.Remarks, "It goes on running in the background.")
	}
	if command.TTY {
		p.Remarks = append(p.Remarks, "It gets a terminal, which later calls can type into.")
	}
	p.IsWhole = whole && command == api.TerminalCommand{Command: command.Command, Cwd: command.Cwd, Background: command.Background, TTY: command.TTY}
	return p
}

func writeProposal(args api.JSON) proposal {
	var write api.WriteFileArgs
	fits, whole := decodeWhole(args, &write)
	if !fits {
		return proposal{}
	}
	p := proposal{Verb: "write a file", Path: write.Path, Effect: "Replaces the file, if there is one"}
	if write.Content != nil && write.ContentBase64 == nil {
		p.Lines, p.IsWhole = linesOf("", *write.Content), whole
	}
	return p
}

func editProposal(args api.JSON) proposal {
	var edit api.EditFileArgs
	fits, whole := decodeWhole(args, &edit)
	if !fits {
		return proposal{}
	}
	p := proposal{Verb: "edit a file", Path: edit.Path, Effect: changesTheFile, IsWhole: whole}
	for _, e := range edit.Edits {
		heading := "Replace once"
		if e.All {
			heading = "Replace everywhere"
		}
		p.Lines = append(append(p.Lines, line{"hunk", heading}), linesOf("removed", e.Old)...)
		if e.New != nil {
			p.Lines = append(p.Lines, linesOf("added", *e.New)...)
		}
	}
	return p
}

// show puts the device's account of a file in place of what the arguments say.
func (p *proposal) show(change api.FileChange) {
	switch p.Path = change.Path; {
	case !change.Replaces:
		p.Effect = "Creates a new file"
	case p.Effect != changesTheFile:
		p.Effect = "Replaces the existing file"
	}
	if change.Diff == "" {
		p.Remarks = append(p.Remarks, cmp.Or(change.NoDiff, "The computer sent no diff."))
		return
	}
	if p.Lines, p.IsWhole = diffLines(change.Diff), !change.DiffCut; change.DiffCut {
		p.Remarks = append(p.Remarks, "This is only the start of the change.")
	}
}

func diffLines(diff string) []line {
	kinds := map[string]string{"+": "added", "-": "removed", " ": "kept"}
	lines := linesOf("hunk", diff)
	for i, l := range lines {
		if kind, marked := kinds[l.Text[:min(1, len(l.Text))]]; marked {
			lines[i] = line{kind, l.Text[1:]}
		}
	}
	return lines
}

// linesOf keeps tabs, and escapes whatever else is not printable, such as a carriage return.
func linesOf(kind, text string) (lines []line) {
	for each := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(each, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = api.Visible(cell)
		}
		lines = append(lines, line{kind, strings.Join(cells, "\t")})
	}
	return lines
}
