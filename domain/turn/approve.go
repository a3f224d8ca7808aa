package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Answer is a person's answer to a gated call. Only the first has any effect.
type Answer struct {
	Key      string
	Decision onceward.Decision
	By       onceward.Approver
	// QuestionID, unless empty, is the Call.QuestionID that the person was shown.
	QuestionID string
	// Grant is what to remember, if the answer asks for that.
	Grant *events.Grant
	// Note is kept only with a refusal.
	Note events.Ref
	// Person is the name of whoever answered, if the caller gave one.
	Person events.Ref
	// LocalOnly is set if the device accepts no consent but its own.
	LocalOnly bool
	// HasSandbox is set if the device has a sandbox for the call's tool.
	HasSandbox bool
}

func (a Answer) decide(c *change) error {
	call, err := c.current(a.Key)
	switch {
	case err != nil:
		return err
	case call.GatedBy() == "":
		return onceward.Refuse(onceward.CodeNotGated, "the call never needed approval")
	case call.State != onceward.AwaitingApproval:
		return nil
	case a.Decision == onceward.Skip:
		c.Record(&events.CallDecided{OfCall: call.OfCall, Decision: a.Decision, By: a.By, Person: a.Person, Note: a.Note})
		c.abandon(call, onceward.Declined)
	case a.LocalOnly && a.By != onceward.ApprovedByDevice:
		return onceward.Refuse(onceward.CodeForbidden, "this device accepts only approvals given on the device itself; answer there")
	case a.QuestionID != "" && a.QuestionID != call.QuestionID():
		return onceward.Refuse(onceward.CodeOutOfDate, "what the call would do has changed since it was shown; read it again")
	case a.Decision == onceward.AllowSandboxed && !call.takesSandboxAnswer(a.HasSandbox):
		return errNoSandbox
	default:
		if call.Assessed != nil && call.Assessed.Once {
			a.Grant = nil
		}
		c.Record(&events.CallDecided{OfCall: call.OfCall, Decision: a.Decision, By: a.By, Person: a.Person, Grant: a.Grant})
		c.proceed(a.Key)
	}
	return nil
}

// QuestionID names what a person is asked about the call now. It is "" unless the call awaits approval.
func (c *Call) QuestionID() string {
	switch {
	case c.State != onceward.AwaitingApproval:
		return ""
	case c.Assessed == nil:
		return "unassessed"
	default:
		return c.Assessed.Assessment.ID.String()
	}
}

// seekApproval lets grant answer the call or, if there is none, asks a person.
func (c *change) seekApproval(of events.OfCall, grant *events.Grant) {
	if grant == nil {
		c.Record(&events.CallApprovalRequested{OfCall: of, Window: c.timing.Approval})
		return
	}
	c.Record(&events.CallDecided{OfCall: of, Decision: onceward.Allow, By: onceward.ApprovedByGrant, Under: grant.ID})
	c.proceed(of.Key)
}

// lacksConsent reports whether the call is undecided or was declined.
func (c *Call) lacksConsent() bool {
	return c.State == onceward.AwaitingApproval || c.Decided != nil && c.Decided.Decision == onceward.Skip
}
