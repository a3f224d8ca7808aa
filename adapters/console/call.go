package console

import (
	"cmp"
	"math"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/audit/history"
	"github.com/onceward/onceward/internal/queries"
)

// maxRedrawnBytes is the largest final result whose page is kept up to date. Each drawing unseals all of it.
const maxRedrawnBytes = 512 << 10

// callPage is a call as it stood after the chosen event, which is the newest unless the visitor has stepped back.
type callPage struct {
	entry
	Told       api.CallHistory
	Device     api.Device
	Budget     onceward.Millis
	HandedOver bool
	ChatTitle  string
	// Blocked is nil unless the call waits for an earlier one of its turn or chat.
	Blocked *api.BlockedCall
	// Approval is nil unless the call awaits one now.
	Approval *approval
	// Proposal is the command or the change of a file, where the arguments are one.
	Proposal                     proposal
	Args, Settlement, Resolution result
	Files                        []api.CallFile
	FilePages                    pages
	Timeline                     timeline
	Steps                        steps
	MaySeeSlot                   bool
}

// AskedBy names the key that submitted the call.
func (p callPage) AskedBy() string {
	i := slices.IndexFunc(p.Told.Events, isSubmit)
	return cmp.Or(p.Told.Events[i].ActorName, p.Told.Events[i].Actor)
}

// Confinement is as in a conversation.
func (p callPage) Confinement() string { return confinement(p.Told.Confined) }

// TurnAddress is where the call's turn is told as a conversation.
func (p callPage) TurnAddress() string {
	return addressOf(conversationPath, api.CallFilter{Turn: p.Turn})
}

// result is content as a call's page shows it.
type result struct {
	// Explanation is the server's own text.
	Explanation string
	Excerpts    []excerpt
}

const erased = "This content was erased."

func (c *Console) call(v visit) (page, error) {
	id, now := v.PathValue("id"), c.config.Clock.Now()
	whole, err := c.config.Queries.History.CallStory(v.Context(), v.who, id, api.Moment{})
	if err != nil {
		return page{}, err
	}
	told := whole.Tell(now)
	steps, story := stepsOf(v, told.Events), whole
	if steps.IsInThePast() {
		if story, err = c.config.Queries.History.CallStory(v.Context(), v.who, id, api.Moment{Position: steps.Current.Position}); err != nil {
			return page{}, err
		}
	}
	body := &callPage{Steps: steps, Timeline: timelineOf(whole, told.Phases, steps), MaySeeSlot: v.May(access.Audit)}
	if err := c.addStory(v, body, id, story); err != nil {
		return page{}, err
	}
	if !steps.IsInThePast() {
		err = c.addPresent(v, body, story.Call)
	}
	if err == nil && body.Approval == nil {
		err = c.addArgs(v, body)
	}
	call := whole.Call
	isLargeAndFinal := call.LastReport() != nil && call.LastReport().Result.Size > maxRedrawnBytes && !call.MayBeRunning()
	return page{template: "call", Title: id, Body: body, Printing: body.State == onceward.Running && !steps.IsInThePast(), Still: isLargeAndFinal}, err
}

// addStory adds what the call's events say, with their content.
func (c *Console) addStory(v visit, body *callPage, id string, story history.Story) (err error) {
	call := story.Call
	body.CallSummary, body.Budget, body.HandedOver = summaryOf(id, call), call.Budget, call.HandedOver
	if body.Told, err = c.config.Queries.History.Tell(v.Context(), body.Turn, story, c.config.Clock.Now(), v.share); err != nil {
		return err
	}
	body.Steps.Current.HistoryEvent = body.Told.Events[len(body.Told.Events)-1] // which has the actor's name
	if s := body.Told.Call.Settlement; s != nil {
		body.Settlement = resultOf(call.Tool, call.Settled.Report, s.Message, s.Data, s.Erased)
	}
	if r := body.Told.Call.Resolution; r != nil {
		body.Resolution = resultOf(call.Tool, call.Resolved.Report, r.Message, r.Data, r.Erased)
	}
	if body.ChatTitle, err = c.config.Queries.Calls.ChatTitle(v.Context(), body.Turn, call.Turn); err != nil {
		return err
	}
	if body.Device, err = c.directory(v).find(call.Turn.Device); err != nil {
		return err
	}
	return c.addFiles(v, body, story)
}

// addFiles adds what the call had uploaded by the end of a story.
func (c *Console) addFiles(v visit, body *callPage, story history.Story) error {
	paging, uploaded := v.paging(), 0
	for _, e := range story.Events {
		if _, uploads := e.Data.(*events.CallFileAdded); uploads {
			uploaded++
		}
	}
	if uploaded == 0 {
		return nil
	}
	if body.Steps.IsInThePast() {
		paging = api.Paging{Limit: min(uploaded, pageSize)}
	}
	files, err := c.config.Queries.Calls.Files(v.Context(), v.who, body.ID, paging)
	if body.Files = files.Items; err == nil && !body.Steps.IsInThePast() {
		body.FilePages, err = pagesOf(v, files)
	}
	return err
}

// addPresent adds what only the newest event has: live output, what the call waits for, and its buttons.
func (c *Console) addPresent(v visit, body *callPage, call *turn.Call) (err error) {
	body.MayStop = isStoppable(call) && v.May(access.Stop)
	if blocked, found := c.config.Queries.Calls.Blocked(v.who, body.ID); found {
		body.Blocked = &blocked
	}
	if body.Output, err = c.outputOf(v, body.ID, call, maxInlineBytes); err != nil {
		return err
	}
	if err := c.config.Queries.Calls.Questions.AddTo(v.Context(), v.who, &body.Told.Call); err != nil || body.Told.Call.Question == nil {
		return err
	}
	body.Approval = new(approval)
	*body.Approval, err = approvalOf(v, c.directory(v), body.Told.Call, math.MaxInt)
	return err
}

func (c *Console) addArgs(v visit, body *callPage) error {
	args, err := c.config.Queries.Calls.Args(v.Context(), v.who, body.ID)
	if args == nil {
		body.Args = result{Explanation: erased}
		return err
	}
	body.Proposal = proposalOf(api.Call{Tool: body.Tool, Args: args}, maxInlineBytes)
	body.Args = result{Excerpts: []excerpt{excerptOfJSON("", args)}}
	return err
}

// resultOf shows a report's content. With no report, the message is the server's.
func resultOf(tool string, report *events.Report, message api.Text, data api.JSON, isErased bool) result {
	switch {
	case report == nil:
		// A person's note is theirs, and is shown as they wrote it.
		own, note, hasNote := strings.Cut(message.String(), queries.NoteLead)
		if own = conversation.ForPeople(own); hasNote {
			own += queries.NoteLead + note
		}
		return result{Explanation: own}
	case isErased:
		return result{Explanation: erased}
	}
	if shown := excerptsOf(tool, message, data); len(shown) > 0 {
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
