package desktop

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

var (
	errDenied     = errors.New("this computer's policy denies it")
	errUnapproved = errors.New("this computer's policy asks for approval, and it has none")
	errNotLocal   = errors.New("this computer accepts only an approval given on it")
	errAltered    = errors.New("it is not the call that was approved")
)

// judged is a call's tool, and the policy's ruling on the call.
type judged struct {
	tool tool.Tool
	policy.Ruling
	// confined is set once a claimed call is known to run in the sandbox.
	confined bool
}

// judge finds a call's tool and asks the policy about it. An error means that the call must not run.
func (e *Executor) judge(name string, args api.JSON) (judged, error) {
	if err := api.CheckArgs(args); err != nil {
		return judged{}, err
	}
	for t := range e.tools {
		if t.Name != name {
			continue
		}
		j := judged{tool: t, Ruling: e.config.Policy.Judge(t, args)}
		switch {
		case j.Verdict != policy.Deny:
			return j, nil
		case j.Why != "":
			return j, fmt.Errorf("%w. %s", errDenied, j.Why)
		default:
			return j, errDenied
		}
	}
	return judged{}, fmt.Errorf("this computer has no tool %q", name)
}

// assessment returns the ruling as the server is told it. The scope is hashed,
// since a path need not be text. An answer given once covers one target.
func (j judged) assessment() api.Assessment {
	a := j.Assessment
	if a.Once {
		a.Scope += "\x00" + j.Target.Path
	}
	if a.Scope != "" {
		a.Scope = hashOf(a.Scope)
	}
	if a.Sandbox.Offered() {
		a.Sandbox.Scope = hashOf(a.Sandbox.Scope)
	}
	return a
}

func (j judged) checkArgs(args api.JSON) error {
	if j.tool.Check == nil {
		return nil
	}
	return j.tool.Check(args)
}

// admit judges a claimed call. With no error it may run. With errUnapproved it
// may once a person has allowed it as it is assessed now.
func (e *Executor) admit(call api.Claimed, local journal.Approval) (judged, error) {
	j, err := e.judgeClaimed(call, local)
	digest := api.Digest(e.config.DeviceID, call.ToolName, call.Fallback, call.Args)
	switch err = cmp.Or(err, j.checkArgs(call.Args), j.Err); {
	case err != nil:
		return j, err
	case call.Digest != digest, local.Digest != "" && local.Digest != digest:
		return j, errAltered
	case j.tool.Unavailable != "":
		return j, errors.New(j.tool.Unavailable)
	case j.Verdict == policy.Allow && call.GatedBy != onceward.GatedBySubmit:
		return j, nil
	case call.ApprovedBy == nil, call.Consent != nil && !call.Consent.Covers(j.assessment()), local.Sandboxed && !j.Sandbox.Offered():
		return j, errUnapproved
	case j.Verdict == policy.Allow, local.ByPerson && local.Scope == j.assessment().Scope:
		return j, nil
	case local.Digest != "" && *call.ApprovedBy == onceward.ApprovedByDevice:
		return j, errUnapproved // by a rule that no longer applies, or for another folder
	case e.localOnly() && !e.config.sandboxing.wasAllowedHere(call, j):
		return j, errNotLocal
	default:
		return j, nil
	}
}

func (e *Executor) localOnly() bool { return e.config.Policy.Approvals == onceward.ApprovalsLocal }
