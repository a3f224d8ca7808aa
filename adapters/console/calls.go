package console

import (
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

type callsPage struct {
	callTable
	Filter   api.CallFilter
	Filtered bool
	States   []onceward.State
	Outcomes []onceward.Outcome
	Next     string
}

type callTable struct {
	Calls   []callRow
	MayStop bool
}

type callRow struct {
	api.CallSummary
	// Took runs from submit to settlement, or to now.
	Took onceward.Millis
}

func outcomes() []onceward.Outcome {
	return []onceward.Outcome{onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown}
}

func (c *Console) listOfCalls(v visit) (page, error) {
	typed := func(name string) string { return strings.TrimSpace(v.FormValue(name)) }
	filter := api.CallFilter{
		User: typed("user"), Device: typed("device"), Turn: typed("turn"), Tool: typed("tool"),
		State: onceward.State(typed("state")), Outcome: onceward.Outcome(typed("outcome")),
	}
	table, cursor, err := c.tableOf(v, filter, v.paging())
	return page{template: "calls", Title: "Calls", Body: callsPage{
		callTable: table, Filter: filter, Filtered: filter != api.CallFilter{}, Next: v.next(cursor), Outcomes: outcomes(),
		States: []onceward.State{onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running, onceward.Settled},
	}}, err
}

func (c *Console) tableOf(v visit, filter api.CallFilter, paging api.Paging) (table callTable, cursor string, err error) {
	calls, err := c.calls.List(v.Context(), v.who, filter, paging)
	table.MayStop = v.May(access.Stop)
	for _, call := range calls.Items {
		end := c.config.Clock.Now().Time()
		if call.Settlement != nil {
			end = call.Settlement.At
		}
		table.Calls = append(table.Calls, callRow{call, onceward.MillisOf(end.Sub(call.SubmittedAt))})
	}
	return table, calls.NextCursor, err
}
