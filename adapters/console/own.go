package console

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// The sizes of a user's own first page.
const (
	shownUnfinished = 20
	shownFinished   = 5
	// glimpseBytes is how much of each running call's newest output it shows.
	glimpseBytes = 2 << 10
)

type ownPage struct {
	approvalsPage
	Unfinished, Finished []entry
	// More counts the unfinished calls that are not listed.
	More int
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
	finished, err := c.config.Queries.CallLists.List(v.Context(), v.who, api.CallFilter{State: onceward.Settled}, api.Paging{Limit: shownFinished})
	if onceward.CodeOf(err) == onceward.CodeUnavailable { // a person must be able to answer and stop while the list is rebuilt
		return p, nil
	} else if err != nil {
		return page{}, err
	}
	for _, call := range finished.Items {
		if !slices.Contains(unfinished, call.ID) {
			body.Finished = append(body.Finished, c.entryOf(v, call))
		}
	}
	return p, nil
}

func (c *Console) unfinishedEntry(v visit, id string) (e entry, err error) {
	call, turnID, err := c.config.Queries.Calls.LoadCall(v.Context(), v.who, id)
	if err != nil {
		return e, err
	}
	e = entry{CallSummary: summaryOf(id, call), MayStop: isStoppable(call)}
	if e.Subject, err = c.config.Queries.Calls.Subject(v.Context(), turnID, call); err != nil {
		return e, err
	}
	e.Output, err = c.outputOf(v, id, call, glimpseBytes)
	return e, err
}
