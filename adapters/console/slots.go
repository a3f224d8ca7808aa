package console

import (
	"cmp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// shownWaiters is how much of a line the list of slots shows. A slot's own page has all of it.
const shownWaiters = 50

type slotsPage struct {
	Slots []slot
	Pages pages
	// Name is set on the page of one slot.
	Name string
}

type slot struct {
	api.Slot
	// More counts the calls that wait and are not listed.
	More int
	// Releases names the owner whose hold the visitor may end, if there is one.
	Releases string
}

func (c *Console) slots(v visit) (page, error) {
	slots, err := c.config.Queries.Slots.List(v.Context(), v.who, v.paging())
	if err != nil {
		return page{}, err
	}
	var body slotsPage
	for _, s := range slots.Items {
		body.Slots = append(body.Slots, slotOf(v, s, shownWaiters))
	}
	body.Pages, err = pagesOf(v, slots)
	return page{template: "slots", Title: "Slots", Body: body}, err
}

func (c *Console) oneSlot(v visit) (page, error) {
	s, err := c.config.Queries.Slots.Slot(v.Context(), v.who, v.PathValue("name"))
	return page{template: "slots", Title: s.Name, Body: slotsPage{Name: s.Name, Slots: []slot{slotOf(v, s, onceward.MaxWaiters)}}}, err
}

func slotOf(v visit, s api.Slot, limit int) slot {
	shown := slot{Slot: s, More: max(0, len(s.Waiters)-limit) + max(0, len(s.Blocked)-limit)}
	shown.Waiters, shown.Blocked = s.Waiters[:min(limit, len(s.Waiters))], s.Blocked[:min(limit, len(s.Blocked))]
	if owner := s.Owner; owner != nil && owner.Kind != onceward.OwnedByCall && v.May(access.Run) {
		shown.Releases = cmp.Or(owner.ExecutionID, owner.Call)
	}
	return shown
}

// release ends the hold of the owner that the page showed, and never that of a later one.
func (c *Console) release(v visit) (string, error) {
	name, owner := v.PathValue("name"), v.PostFormValue("owner")
	_, err := c.config.Commands.Slots.Release(v.Context(), v.who, name, api.SlotRequest{ExecutionID: owner, Force: true})
	if onceward.CodeOf(err) == onceward.CodeNotOwner {
		return "", setback("Too late: " + name + " has another owner now, which was left alone.")
	}
	return "Released. " + owner + " no longer holds " + name + ".", err
}
