package console

import (
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// approvalsAPage is small because each approval is read in full.
const approvalsAPage = 20

type approvalsPage struct {
	Waiting    []approval
	Next       string
	HasAnswers bool
}

// approval is all that an answer would cover.
type approval struct {
	api.Call
	Device api.Device
	// Shown is the whole of the arguments. It is empty if they were left out, and Allow is then not offered.
	Shown     string
	ExpiresAt time.Time
	MayAnswer bool
}

// IsLocalOnly reports whether the device takes consent only from whoever sits at it.
func (a approval) IsLocalOnly() bool { return a.Device.Approvals == onceward.ApprovalsLocal }

// MayRemember reports whether an answer to the call can leave a grant.
func (a approval) MayRemember() bool { return a.Assessment == nil || !a.Assessment.Once }

func (c *Console) approvals(v visit) (page, error) {
	waiting, err := c.config.Queries.Calls.Approvals(v.Context(), v.who, "", api.Paging{Cursor: v.FormValue("cursor"), Limit: approvalsAPage})
	if err != nil {
		return page{}, err
	}
	body := approvalsPage{Next: v.next(waiting.NextCursor), HasAnswers: v.May(access.ReviewGrants)}
	devices := c.directory(v)
	for _, call := range waiting.Items {
		shown, err := c.approvalOf(v, devices, call, maxInlineBytes)
		if err != nil {
			return page{}, err
		}
		body.Waiting = append(body.Waiting, shown)
	}
	return page{template: "approvals", Title: "Approvals", Body: body}, nil
}

// approvalOf shows arguments of up to limit bytes whole, and larger ones not at all.
func (c *Console) approvalOf(v visit, devices *directory, call api.Call, limit int) (shown approval, err error) {
	shown = approval{Call: call, MayAnswer: v.May(access.Decide)}
	if open, found := c.config.Queries.Calls.OpenCall(v.who, call.ID); found {
		shown.ExpiresAt = open.Deadline.Time()
	}
	if len(call.Args) <= limit {
		shown.Shown = wholeJSON(call.Args)
	}
	shown.Device, err = devices.find(call.DeviceID)
	return shown, err
}

func (c *Console) decide(v visit) (string, error) {
	asked := onceward.Decision(v.PostFormValue("decision"))
	decided, err := c.config.Commands.Calls.AnswerApproval(v.Context(), v.who, v.PathValue("id"), api.Decide{Decision: asked})
	switch skipped := decided.Decision == onceward.Skip; {
	case !decided.Applied && skipped:
		return "Too late: the call was already skipped or settled, and did not start.", err
	case !decided.Applied:
		return "Too late: the call was already allowed. You can stop it on its page.", err
	case skipped:
		return "Skipped. The call will not run.", err
	case asked == onceward.Allow:
		return "Allowed.", err
	default:
		return "Allowed, and remembered.", err
	}
}

type grantsPage struct {
	Grants      []grant
	Next        string
	MayWithdraw bool
}

type grant struct {
	api.Grant
	Device api.Device
}

func (c *Console) grants(v visit) (page, error) {
	grants, err := c.config.Queries.Access.Grants(v.Context(), v.who, "", v.paging())
	if err != nil {
		return page{}, err
	}
	body := grantsPage{Next: v.next(grants.NextCursor), MayWithdraw: v.May(access.Decide)}
	devices := c.directory(v)
	for _, g := range grants.Items {
		device, err := devices.find(g.DeviceID)
		if err != nil {
			return page{}, err
		}
		body.Grants = append(body.Grants, grant{g, device})
	}
	return page{template: "grants", Title: "Remembered answers", Body: body}, nil
}

func (c *Console) withdraw(v visit) (string, error) {
	return "Withdrawn. Such calls will ask again.", c.config.Commands.Grants.Withdraw(v.Context(), v.who, v.PathValue("id"))
}
