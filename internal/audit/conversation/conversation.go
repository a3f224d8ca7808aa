// Package conversation describes a call as one step of a conversation: what was asked, by
// whom, who allowed it and what came of it. The server and the report of an export both use it.
package conversation

import (
	"cmp"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/history"
)

// Source gives what events only point to.
type Source interface {
	// Content returns content of the call, or nil if it is not kept.
	Content(ref events.Ref) []byte
	// Name returns what people call an actor, or "".
	Name(actor string) string
}

// Subject returns what a call is about, or "" if its content is not kept.
func Subject(call *events.CallSubmitted, content func(events.Ref) []byte) string {
	if !call.Summary.IsZero() {
		return string(content(call.Summary))
	}
	return api.SubjectOf(content(call.Args))
}

// Describe adds to a call's summary what its story and content say.
func Describe(summary api.CallSummary, story history.Story, source Source) api.ConversationCall {
	call, told := story.Call, story.Tell(0)
	party := func(actor string) api.Party { return api.Party{Actor: actor, Name: cmp.Or(source.Name(actor), actor)} }
	var report api.Report
	if last := call.LastReport(); last != nil {
		_ = api.Unmarshal(source.Content(last.Result), &report) // without it, the events say enough
	}
	step := api.ConversationCall{CallSummary: summary, AskedBy: party(told.Actors.Submitted), Rule: report.Rule, ResultLine: resultLine(call, report)}
	step.Subject = Subject(call.CallSubmitted, source.Content)
	step.Confined = told.Confined
	if decided := call.Decided; decided != nil {
		by := party(told.Actors.Decided)
		if person := source.Content(decided.Person); person != nil {
			by.Name = fmt.Sprintf("%s, through %s", person, by.Name)
		} else if decided.By == onceward.ApprovedByUser || decided.By == onceward.ApprovedByDevice {
			by.Name = call.Turn.User
		}
		step.Decision, step.DecidedBy = decided.Decision, &by
	}
	step.Consent = consent(call, step)
	return step
}

func consent(call *turn.Call, step api.ConversationCall) string {
	decided := call.Decided
	switch {
	case step.Rule != "" && (decided == nil || decided.By == onceward.ApprovedByDevice && call.Gate != onceward.GatedBySubmit):
		return "allowed by the policy: " + step.Rule
	case decided == nil && call.GatedBy() != "":
		return "not answered"
	case decided == nil:
		return "no person was asked"
	case decided.By == onceward.ApprovedByGrant:
		return "allowed by the remembered answer " + decided.Under
	}
	verb := map[onceward.Decision]string{
		onceward.Allow: "allowed", onceward.AllowChat: "allowed for the chat", onceward.AlwaysAllow: "always allowed",
		onceward.AllowSandboxed: "allowed in a sandbox", onceward.Skip: "declined",
	}[decided.Decision]
	if decided.By == onceward.ApprovedByDevice {
		return fmt.Sprintf("%s by %s, on the computer", verb, step.DecidedBy.Name)
	}
	return verb + " by " + step.DecidedBy.Name
}
