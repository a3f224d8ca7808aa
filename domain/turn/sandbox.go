package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

var errNoSandbox = onceward.Refuse(onceward.CodeInvalid, "the device offers no sandbox for this call; answer allow or skip")

// ApplySandboxGrant lets a grant of allow_sandboxed answer a call that was already waiting. It does
// nothing unless the call still waits, and its device still offers the folder that the grant is for.
type ApplySandboxGrant struct {
	Key    string
	Grant  *events.Grant
	Folder events.Hash
}

func (a ApplySandboxGrant) decide(c *change) error {
	call, err := c.current(a.Key)
	if err == nil && call.State == onceward.AwaitingApproval && call.OffersSandbox() && call.Assessed.Sandbox == a.Folder {
		c.seekApproval(call.OfCall, a.Grant)
	}
	return err
}

// SandboxMayCover reports whether allow_sandboxed could answer a call on these terms. It cannot if
// the submit asked for a person's look at this very call, or if the backend might run it, unconfined.
func SandboxMayCover(terms *events.CallSubmitted) bool {
	return !terms.Approval && terms.Fallback == ""
}

// OffersSandbox reports whether the call's device has offered allow_sandboxed for it.
func (c *Call) OffersSandbox() bool { return c.Assessed != nil && c.Assessed.Sandbox != events.Hash{} }

// takesSandboxAnswer reports whether allow_sandboxed is an answer to the call. One that comes
// before any assessment is bound to the first, and needs a device that is known to heed it.
func (c *Call) takesSandboxAnswer(deviceHasSandbox bool) bool {
	return c.OffersSandbox() || c.Assessed == nil && deviceHasSandbox && SandboxMayCover(c.CallSubmitted)
}
