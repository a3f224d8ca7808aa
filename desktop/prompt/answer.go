package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// choice is one answer that a question offers. Its word, or the word's first letter, picks it.
type choice struct {
	word     string
	decision onceward.Decision
	covers   string
}

const viewWord = "view"

func (q Question) choices() (choices []choice) {
	if q.Sandbox.Offered() {
		choices = append(choices, choice{"sandbox", onceward.AllowSandboxed, q.Sandbox.Label()})
	}
	choices = append(choices, choice{"yes", onceward.Allow, "Allow this call only"})
	if !q.OnceOnly {
		covers := cmp.Or(q.Covers, "calls like this one")
		choices = append(choices,
			choice{"chat", onceward.AllowChat, "Allow " + covers + ", for the rest of this chat"},
			choice{"always", onceward.AlwaysAllow, "Always allow " + covers + ", in every chat"})
	}
	return append(choices,
		choice{"no", onceward.Skip, `Refuse it. Words after "n" go to the agent as a note`},
		choice{viewWord, "", "View the whole arguments"})
}

// Decisions returns the answers that q offers, in the order in which to show them.
func (q Question) Decisions() (decisions []onceward.Decision) {
	for _, c := range q.choices() {
		if c.decision != "" {
			decisions = append(decisions, c.decision)
		}
	}
	return decisions
}

// menu says what each answer would cover.
func (q Question) menu() string {
	var text strings.Builder
	text.WriteString("\n")
	for _, c := range q.choices() {
		fmt.Fprintf(&text, "  %c  %s\n", c.word[0], api.Visible(c.covers))
	}
	return text.String()
}

// lastLine is the line on which the person types.
func (q Question) lastLine() string {
	var keys []string
	for _, c := range q.choices() {
		keys = append(keys, c.word[:1])
	}
	return "Allow? [" + strings.Join(keys, "/") + "]: "
}

// parse returns the choice that a line picks, if any, and the note that follows a refusal.
func (q Question) parse(line string) (picked choice, note string) {
	word, note, _ := strings.Cut(strings.TrimSpace(line), " ")
	word = strings.ToLower(strings.TrimRight(word, ",:"))
	choices := q.choices()
	i := slices.IndexFunc(choices, func(c choice) bool { return word == c.word || word == c.word[:1] })
	// "yes, but only the tests" is not a clear yes.
	if i < 0 || note != "" && choices[i].decision != onceward.Skip {
		return choice{}, ""
	}
	note, _ = api.CutUnits(strings.ToValidUTF8(strings.TrimSpace(note), "\uFFFD"), onceward.MaxNoteUnits)
	return choices[i], note
}

// Outcome says in a sentence what came of an answer to a call, given the server's reply.
func Outcome(callID string, given onceward.Decision, reply api.Decided) string {
	stands := cmp.Or(map[onceward.Decision]string{
		onceward.Allow: "allowed", onceward.AllowChat: "allowed for this chat", onceward.AlwaysAllow: "always allowed",
		onceward.AllowSandboxed: "allowed, in a sandbox", onceward.Skip: "skipped",
	}[reply.Decision], string(reply.Decision))
	switch {
	case reply.Decision != given && reply.Decision == onceward.Skip:
		return "Too late: call " + callID + " had been refused, stopped or left to expire. It will not run."
	case reply.Decision != given:
		return "Too late: another answer came first, and stands. Call " + callID + ": " + stands + "."
	case reply.NotStarted == onceward.Offline:
		return "Call " + callID + " was allowed, but its computer is offline, so it did not run."
	case reply.NotStarted != "":
		return "Call " + callID + " was allowed, but did not run (" + strings.ReplaceAll(string(reply.NotStarted), "_", " ") + ")."
	default:
		return "Call " + callID + ": " + stands + "."
	}
}

// OutOfDate says that an answer was refused because its call had been assessed anew.
func OutOfDate(callID string) string {
	return "What call " + api.Visible(callID) + " would do has changed since it was shown, so that answer did not count."
}
