package console

import "github.com/onceward/onceward/api"

// shownWaiters is how much of a slot's line is listed.
const shownWaiters = 10

type slotsPage struct {
	Slots []slot
	Pages pages
}

type slot struct {
	api.Slot
	// More counts the waiters that are not listed.
	More int
}

func (c *Console) slots(v visit) (page, error) {
	slots, err := c.config.Queries.Slots.List(v.Context(), v.who, v.paging())
	if err != nil {
		return page{}, err
	}
	var body slotsPage
	for _, s := range slots.Items {
		more := max(0, len(s.Waiters)-shownWaiters)
		s.Waiters = s.Waiters[:len(s.Waiters)-more]
		body.Slots = append(body.Slots, slot{s, more})
	}
	body.Pages, err = pagesOf(v, slots)
	return page{template: "slots", Title: "Slots", Body: body}, err
}
