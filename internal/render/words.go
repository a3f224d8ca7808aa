package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// UnknownEffect begins whatever a model reads about a call that may or may not have run.
const UnknownEffect = "It is not known whether the call took effect."

// maxMessage is the longest message, in bytes, that goes with the words. A longer one is paged with the output.
const maxMessage = 1000

// words says how a call stands, and what the model should do about it.
func (o Options) words(call api.Call, message string) string {
	var sentences []string
	say := func(more ...string) { sentences = append(sentences, more...) }
	sayOfTools := func(format string, args ...any) {
		if o.HasTools {
			say(fmt.Sprintf(format, args...))
		}
	}
	settled, resolved := call.Settlement, call.Resolution
	if call.Repeat {
		say(fmt.Sprintf("This is a repeat of the call submitted at %s, and nothing was run again.", call.SubmittedAt.UTC().Format("15:04:05 UTC")))
		if settled != nil && settled.Outcome != onceward.OutcomeUnknown && !o.KeyIsFixed {
			sayOfTools("Only if you mean to run it a second time, send it under another idempotencyKey.")
		}
	}
	switch {
	case settled == nil:
		say("The call has not finished: it " + Standing(call) + ".")
		if call.State == onceward.AwaitingApproval && o.ApprovalURL != "" {
			say("Tell the user that they can answer at " + o.ApprovalURL + " .")
		}
		say("Do not submit it again.")
		sayOfTools("Use %s with call %q%s to keep waiting, or %s to stop it.", WaitTool, call.ID, andFrom(o.Printed.Next), StopTool)
	case resolved != nil:
		say(fmt.Sprintf("The call was first settled as %s (%s). The desktop has since reported that %s", settled.Outcome, settled.Reason, found(resolved)), message)
	case settled.Outcome == onceward.Succeeded:
		say("The call succeeded.", message)
	case settled.Outcome == onceward.Failed:
		say("The call ran and failed.", message)
	case settled.Outcome == onceward.NotStarted:
		say("Nothing ran.", message)
	default:
		say(UnknownEffect, message)
		sayOfTools("The desktop may yet report: %s with call %q shows that.", WaitTool, call.ID)
	}
	if call.LeftRunning && settled != nil && settled.Outcome == onceward.OutcomeUnknown {
		say("Some of it may still be running.")
	} else if call.LeftRunning {
		say("Processes that it started are still running.")
		sayOfTools("%s with call %q ends them.", StopTool, call.ID)
	}
	if settled != nil && settled.Erased || resolved != nil && resolved.Erased {
		say("Its output has been erased.")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func found(r *api.Resolution) string {
	switch {
	case r.Finding == onceward.FoundNeverStarted:
		return "it never started, so nothing ran."
	case isLateSuccess(r):
		return "it finished and succeeded. Do not run it again."
	case r.Finding == onceward.FoundFinished:
		return "it ran, and did not succeed."
	default:
		return "it started and was cut short. Look at what it changed before repeating it."
	}
}

// Standing completes "the call ..." for one that is open.
func Standing(call api.Call) string {
	switch {
	case call.State == onceward.AwaitingApproval:
		return "is waiting for the user to approve it"
	case call.State == onceward.Queued:
		return "is waiting for earlier calls, or for the desktop to come online"
	case call.State == onceward.Running:
		return "is running"
	case call.State == onceward.HandedOver, call.DeviceID == "":
		return "is waiting to be picked up"
	default:
		return "is waiting for the desktop to pick it up"
	}
}

// howToRead tells the model how to ask for a page.
func (o Options) howToRead(id string, page int) string {
	if o.HasTools {
		return fmt.Sprintf("use %s with call %q%s and page %d", WaitTool, id, andFrom(o.From), page)
	}
	return fmt.Sprintf("ask for page %d of call %q", page, id)
}

func andFrom(position int64) string {
	if position == 0 {
		return ""
	}
	return fmt.Sprintf(" and from %d", position)
}
