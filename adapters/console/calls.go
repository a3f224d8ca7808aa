package console

import (
	"cmp"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
)

type callsPage struct {
	Calls  []callRow
	Filter filterForm
	Pages  pages
}

type callRow struct {
	entry
	// Took runs from submit to settlement, or to now.
	Took onceward.Millis
}

func (c *Console) listOfCalls(v visit) (page, error) {
	var (
		body  callsPage
		calls api.Page[api.CallSummary]
		err   error
	)
	if body.Filter, err = c.filterOf(v); err == nil {
		calls, err = c.config.Queries.CallLists.List(v.Context(), v.who, body.Filter.CallFilter, v.paging())
	}
	if err == nil {
		body.Pages, err = pagesOf(v, calls)
	}
	body.Calls = c.rowsOf(v, calls.Items)
	p := page{template: "calls", Title: "Calls", Body: &body}
	err = body.Filter.explain(&p, err)
	return p, err
}

func (c *Console) rowsOf(v visit, calls []api.CallSummary) (rows []callRow) {
	for _, call := range calls {
		end := c.config.Clock.Now().Time()
		if call.Settlement != nil {
			end = call.Settlement.At
		}
		rows = append(rows, callRow{c.entryOf(v, call), onceward.MillisOf(end.Sub(call.SubmittedAt))})
	}
	return rows
}

// entry is a call in a list.
type entry struct {
	api.CallSummary
	Output  []span
	MayStop bool
}

func (c *Console) entryOf(v visit, call api.CallSummary) entry {
	stoppable := call.Settlement == nil
	if call.Unconfirmed {
		state, held := c.config.Queries.Calls.View.Call(call.ID)
		stoppable = held && isStoppable(state.Call)
	}
	return entry{CallSummary: call, MayStop: stoppable && v.May(access.Stop)}
}

func isStoppable(call *turn.Call) bool {
	return call.IsOpen() || call.LeftRunning && call.StopRequestedAt == 0
}

// Label names the call by the first line of its subject, or else by its id.
func (e entry) Label() string {
	if first, _, more := strings.Cut(e.Subject, "\n"); more {
		return first + " …"
	}
	return cmp.Or(e.Subject, e.ID)
}

// Conversation returns the address of the call's chat.
func (e entry) Conversation() string {
	return addressOf(conversationPath, api.CallFilter{User: e.User, Chat: e.ChatID})
}

// summaryOf is a call as a list would have it, but for its content.
func summaryOf(id string, call *turn.Call) api.CallSummary {
	turnID, key := onceward.SplitCallID(id)
	summary := api.CallSummary{
		ID: id, Turn: turnID, Key: key, ChatID: call.Turn.Chat, User: call.Turn.User, Tool: call.Tool,
		State: call.State, SubmittedAt: call.SubmittedAt.Time(), Unconfirmed: call.MayBeRunning(),
	}
	if settled := call.Settled; settled != nil {
		summary.Settlement, summary.Result = &api.SettlementSummary{Outcome: settled.Outcome, Reason: settled.Reason, At: call.SettledAt.Time()}, settled.Outcome
	}
	if resolved := call.Resolved; resolved != nil {
		summary.Resolution, summary.Result = &api.ResolutionSummary{Finding: resolved.Finding}, resolved.Finding.Outcome(resolved.Report.Status)
	}
	return summary
}
