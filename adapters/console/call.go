package console

import (
	"math"
	"mime"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// maxReadBytes is the largest result that is read to draw a page. Unsealing takes time in step with size.
const maxReadBytes = 512 << 10

type callPage struct {
	Call       api.Call
	Device     api.Device
	Budget     onceward.Millis
	HandedOver bool
	Behind     []api.Holder
	MayStop    bool
	// Approval is nil unless the call awaits one.
	Approval                     *approval
	Args, Settlement, Resolution result
	Timeline                     timeline
	Steps                        steps
}

// result is content as a call's page shows it.
type result struct {
	// Explanation is the server's own text.
	Explanation string
	Excerpts    []excerpt
}

const erased = "This content was erased."

func (c *Console) call(v visit) (page, error) {
	story, err := c.config.Queries.History.CallStory(v.Context(), v.who, v.PathValue("id"), api.Moment{})
	if err != nil {
		return page{}, err
	}
	call, told := story.Call, story.Tell(c.config.Clock.Now())
	turnID, _ := onceward.SplitCallID(v.PathValue("id"))
	body := callPage{Behind: told.WaitedBehind[:min(len(told.WaitedBehind), shownWaiters)], Budget: call.Budget, HandedOver: call.HandedOver, MayStop: call.IsOpen() && v.May(access.Stop)}
	if body.Call, err = c.config.Queries.Calls.ShowCall(v.Context(), turnID, withoutLargeResult(call), v.share); err != nil {
		return page{}, err
	}
	if body.Steps, err = c.stepsOf(v, call, told.Events); err != nil {
		return page{}, err
	}
	body.Timeline = timelineOf(story, told.Phases, body.Steps)
	if s := body.Call.Settlement; s != nil {
		body.Settlement = resultOf(call.Settled.Report, s.Message, s.Data, s.Erased)
	}
	if r := body.Call.Resolution; r != nil {
		body.Resolution = resultOf(call.Resolved.Report, r.Message, r.Data, r.Erased)
	}

	devices := c.directory(v)
	if body.Device, err = devices.find(body.Call.DeviceID); err != nil {
		return page{}, err
	}
	if call.State == onceward.AwaitingApproval {
		body.Approval = new(approval)
		*body.Approval, err = c.approvalOf(v, devices, body.Call, math.MaxInt)
	} else {
		body.Args, err = c.argsOf(v, body.Call.ID)
	}
	return page{template: "call", Title: body.Call.ID, Body: body}, err
}

func (c *Console) argsOf(v visit, id string) (result, error) {
	args, err := c.config.Queries.Calls.Args(v.Context(), v.who, id)
	if args == nil {
		return result{Explanation: erased}, err
	}
	return result{Excerpts: []excerpt{excerptOfJSON("", args)}}, err
}

func isLarge(report *events.Report) bool { return report != nil && report.Result.Size > maxReadBytes }

// withoutLargeResult returns a call that does not point to a result which is too large to read.
func withoutLargeResult(call *turn.Call) *turn.Call {
	light := *call
	if s := call.Settled; s != nil && isLarge(s.Report) {
		light.Settled = &events.CallSettled{Outcome: s.Outcome, Reason: s.Reason, Report: &events.Report{Status: s.Report.Status}}
	}
	if r := call.Resolved; r != nil && isLarge(r.Report) {
		light.Resolved = &events.CallResolved{Finding: r.Finding, Report: &events.Report{Status: r.Report.Status}}
	}
	return &light
}

// resultOf shows a report's content. With no report, the message is the server's.
func resultOf(report *events.Report, message api.Text, data api.JSON, isErased bool) result {
	switch {
	case report == nil:
		return result{Explanation: message.String()}
	case isLarge(report):
		return result{Explanation: "The result is " + humanize.IBytes(uint64(report.Result.Size)) + ". Download the call to read it."}
	case isErased:
		return result{Explanation: erased}
	}
	if shown := excerptsOf(message, data); len(shown) > 0 {
		return result{Excerpts: shown}
	}
	return result{Explanation: "The runner sent no message and no data."}
}

// download sends a call with its arguments and results, whole.
func (c *Console) download(w http.ResponseWriter, v visit) error {
	state, turnID, err := c.config.Queries.Calls.LoadCall(v.Context(), v.who, v.PathValue("id"))
	if err != nil {
		return err
	}
	call, err := c.config.Queries.Calls.ShowCall(v.Context(), turnID, state, v.share)
	if err != nil {
		return err
	}
	if call.Args, err = c.config.Queries.Calls.Args(v.Context(), v.who, call.ID); err != nil {
		return err
	}
	body, err := api.Marshal(call)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": call.ID + ".json"}))
	send(w, http.StatusOK, body)
	return nil
}
