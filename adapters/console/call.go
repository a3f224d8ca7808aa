package console

import (
	"cmp"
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
	// Output is the newest of what the call has printed, until its result says more.
	Output    string
	Files     []api.CallFile
	FilePages pages
	ChatID    string
	Timeline  timeline
	Steps     steps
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
	body := callPage{Behind: told.WaitedBehind[:min(len(told.WaitedBehind), shownWaiters)], Budget: call.Budget, HandedOver: call.HandedOver, ChatID: call.Turn.Chat, MayStop: isStoppable(call) && v.May(access.Stop)}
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
	if err := cmp.Or(c.addProducts(v, &body, call), c.config.Queries.Calls.Questions.AddTo(v.Context(), v.who, &body.Call)); err != nil {
		return page{}, err
	}
	if body.Call.Question != nil {
		body.Approval = new(approval)
		*body.Approval, err = approvalOf(v, devices, body.Call, math.MaxInt)
	} else {
		body.Args, err = c.argsOf(v, body.Call.ID)
	}
	return page{template: "call", Title: body.Call.ID, Body: body, Printing: call.State == onceward.Running}, err
}

// addProducts adds what the call has printed and uploaded.
func (c *Console) addProducts(v visit, body *callPage, call *turn.Call) (err error) {
	if body.Output, err = c.outputOf(v, body.Call.ID, call, maxInlineBytes); err != nil {
		return err
	}
	files, err := c.config.Queries.Calls.Files(v.Context(), v.who, body.Call.ID, v.paging())
	if err != nil {
		return err
	}
	body.Files = files.Items
	body.FilePages, err = pagesOf(v, files)
	return err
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
