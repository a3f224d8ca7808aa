package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
)

// The sizes of a user's own first page.
const (
	shownUnfinished = 20
	shownFinished   = 5
	// glimpseBytes is how much of each running call's newest output it shows.
	glimpseBytes = 2 << 10
	// subjectUnits is how much of a command names a call in a list.
	subjectUnits = 200
)

type ownPage struct {
	approvalsPage
	Unfinished, Finished []entry
	// More counts the unfinished calls that are not listed.
	More int
}

// entry is a call in one of a user's own lists.
type entry struct {
	api.CallSummary
	// Subject is the start of its command, or the file that it is about.
	Subject string
	Output  string
	MayStop bool
	// Lingers is set for a settled call of which something may still run.
	Lingers bool
}

// home is the page at "/": a user's own, or else the overview.
func (c *Console) home(v visit) (page, error) {
	if !v.who.InBrowser {
		return c.overview(v)
	}
	waiting, err := c.waiting(v)
	if err != nil {
		return page{}, err
	}
	unfinished := c.config.Queries.Calls.Unfinished(v.who)
	body := ownPage{approvalsPage: waiting, More: max(0, len(unfinished)-shownUnfinished)}
	p := page{template: "own", Title: "Now", Body: &body}
	for _, id := range unfinished[body.More:] {
		e, err := c.unfinishedEntry(v, id)
		if err != nil {
			return page{}, err
		}
		body.Unfinished, p.Printing = append(body.Unfinished, e), p.Printing || e.State == onceward.Running
	}
	finished, err := c.calls.List(v.Context(), v.who, api.CallFilter{State: onceward.Settled}, api.Paging{Limit: shownFinished})
	if onceward.CodeOf(err) == onceward.CodeUnavailable { // a person must be able to answer and stop while the list is rebuilt
		return p, nil
	} else if err != nil {
		return page{}, err
	}
	body.Finished, err = c.entriesOf(v, slices.DeleteFunc(finished.Items, func(call api.CallSummary) bool { return slices.Contains(unfinished, call.ID) }))
	return p, err
}

func (c *Console) unfinishedEntry(v visit, id string) (e entry, err error) {
	call, _, err := c.config.Queries.Calls.LoadCall(v.Context(), v.who, id)
	if err != nil {
		return e, err
	}
	summary := api.CallSummary{ID: id, Tool: call.Tool, ChatID: call.Turn.Chat, State: call.State, SubmittedAt: call.SubmittedAt.Time()}
	if settled := call.Settled; settled != nil {
		summary.Settlement = &api.SettlementSummary{Outcome: settled.Outcome, Reason: settled.Reason}
	}
	if e, err = c.entryOf(v, summary); err != nil {
		return e, err
	}
	e.MayStop, e.Lingers = isStoppable(call), call.MayBeRunning()
	e.Output, err = c.outputOf(v, id, call, glimpseBytes)
	return e, err
}

func isStoppable(call *turn.Call) bool {
	return call.IsOpen() || call.LeftRunning && call.StopRequestedAt == 0
}

func (c *Console) entriesOf(v visit, calls []api.CallSummary) (entries []entry, _ error) {
	for _, call := range calls {
		e, err := c.entryOf(v, call)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (c *Console) entryOf(v visit, call api.CallSummary) (entry, error) {
	args, err := c.config.Queries.Calls.Args(v.Context(), v.who, call.ID)
	var known struct {
		Path string              `json:"path"`
		Args api.TerminalCommand `json:"args"`
	}
	_ = api.Unmarshal(args, &known) // arguments of another shape have no subject
	text := strings.TrimSpace(cmp.Or(known.Args.Command, known.Path))
	first, _, _ := strings.Cut(text, "\n")
	subject, _ := api.CutUnits(first, subjectUnits)
	if subject != text {
		subject += " …"
	}
	return entry{CallSummary: call, Subject: subject, MayStop: call.Settlement == nil}, err
}
