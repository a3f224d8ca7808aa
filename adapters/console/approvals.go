package console

import (
	"cmp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// approvalsAPage is small because each approval is read in full.
const approvalsAPage = 20

type approvalsPage struct {
	Waiting    []approval
	Pages      pages
	HasAnswers bool
}

// approval is all that an answer would cover.
type approval struct {
	api.Call
	Device   api.Device
	Proposal proposal
	// Shown is the whole of the arguments. It is empty if they are too large for this page, or were erased.
	Shown     string
	MayAnswer bool
	// ShowsUser is false on a user's own page.
	ShowsUser bool
}

// choice is a button that answers a call. Covers says what it allows.
type choice struct {
	Decision      onceward.Decision
	Label, Covers string
}

// IsLocalOnly reports whether the device takes consent only from whoever sits at it.
func (a approval) IsLocalOnly() bool { return a.Device.Approvals == onceward.ApprovalsLocal }

// MayAllow is false unless the page shows all that the call would do.
func (a approval) MayAllow() bool {
	return a.Args != nil && (a.Shown != "" || a.Proposal.IsWhole) && !a.IsLocalOnly()
}

// Account returns the device's assessment, which is zero until the device has sent one.
func (a approval) Account() api.Assessment { return *cmp.Or(a.Assessment, new(api.Assessment)) }

// Remembering returns the answers that would also cover later calls, but for the sandbox.
func (a approval) Remembering() []choice {
	if a.Account().Once {
		return nil
	}
	covers := "any call of " + a.Tool
	if a.Tool == onceward.TerminalTool {
		covers = "this exact command"
	}
	covers = capitalised(cmp.Or(a.Account().Covers, covers))
	return []choice{
		{onceward.AllowChat, "Allow in this chat", covers},
		{onceward.AlwaysAllow, "Always allow", covers + ", in every chat"},
	}
}

// Absence warns that the device may not be there to run the call, and says what Allow would then do.
func (a approval) Absence() string {
	name := nameOf(a.Device)
	state := name + " is offline."
	switch {
	case a.Device.Presence == "", a.Device.Presence == api.Present:
		return ""
	case !a.Device.SignedIn:
		state = name + " is signed out."
	case a.Device.Presence == api.Away:
		state = name + " has gone quiet, and may be asleep."
	}
	switch {
	case a.WhenOffline == onceward.WaitForDevice:
		return state + " If you allow this call, it waits for the computer to come back."
	case a.Fallback != "":
		return state + " If you allow this call, the backend runs it unless the computer is back."
	default:
		return state + " If you allow this call before the computer is back, it will not run."
	}
}

func (c *Console) approvals(v visit) (page, error) {
	body, err := c.waiting(v)
	return page{template: "approvals", Title: "Approvals", Body: body}, err
}

func (c *Console) waiting(v visit) (approvalsPage, error) {
	waiting, err := c.config.Queries.Calls.Approvals(v.Context(), v.who, "", api.Paging{Cursor: v.FormValue("cursor"), Limit: approvalsAPage})
	if err != nil {
		return approvalsPage{}, err
	}
	body := approvalsPage{HasAnswers: v.May(access.ReviewGrants)}
	devices := c.directory(v)
	for _, call := range waiting.Items {
		if call.Question == nil { // it was answered while the list was read
			continue
		}
		shown, err := approvalOf(v, devices, call, maxInlineBytes)
		if err != nil {
			return body, err
		}
		body.Waiting = append(body.Waiting, shown)
	}
	body.Pages, err = pagesOf(v, waiting)
	return body, err
}

// approvalOf shows arguments of up to limit bytes whole, and larger ones not at all. The call must have its Question.
func approvalOf(v visit, devices *directory, call api.Call, limit int) (shown approval, err error) {
	shown = approval{Call: call, Proposal: proposalOf(call, limit), MayAnswer: v.May(access.Decide), ShowsUser: !v.who.InBrowser}
	if len(call.Args) <= limit {
		shown.Shown = wholeJSON(call.Args)
	}
	shown.Device, err = devices.find(call.DeviceID)
	return shown, err
}
