package api

import (
	"cmp"
	"strings"
)

// SubjectUnits is the length at which a subject is cut.
const SubjectUnits = 200

// SubjectOf returns what a call is about: the start of its command or typed text, or its pattern
// and path. For arguments with none of those, it is their own start.
func SubjectOf(args JSON) string {
	var known struct {
		Pattern string `json:"pattern"`
		Path    string `json:"path"`
		Args    struct {
			Command string `json:"command"`
			Text    string `json:"text"`
		} `json:"args"`
	}
	_ = Unmarshal(args, &known) // arguments of another shape are shown as they are
	subject := cmp.Or(strings.TrimSpace(known.Args.Command), known.Args.Text, known.Pattern, known.Path)
	switch {
	case subject == "" && len(args) > len("{}"):
		subject = string(args[:min(len(args), 4*SubjectUnits)])
	case subject == known.Pattern && known.Path != "":
		subject += " in " + known.Path
	}
	if head, cut := CutUnits(subject, SubjectUnits); cut {
		subject = head + "..."
	}
	return strings.ToValidUTF8(subject, "\uFFFD")
}
