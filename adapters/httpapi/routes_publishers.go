package httpapi

import (
	"context"
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// Publishers are what send the log outward.
type Publishers interface {
	List(ctx context.Context) ([]api.Publisher, error)
	Resend(ctx context.Context, name string) error
	Discard(ctx context.Context, name string) error
}

func (a *API) publisherRoutes(publishers Publishers) {
	if publishers == nil {
		return
	}
	handle(a, route{
		method: http.MethodGet, path: "/v1/publishers", id: "listPublishers", action: access.Audit,
		summary: "List the publishers and their poison queues",
	}, func(r *request, _ none) (page api.Page[api.Publisher], err error) {
		page.Items, err = publishers.List(r.ctx)
		return page, err
	})

	order := func(give func(context.Context, string) error) func(*request, none) (none, error) {
		return func(r *request, _ none) (none, error) {
			return none{}, give(r.ctx, r.path("publisher"))
		}
	}
	handle(a, route{
		method: http.MethodPost, path: "/v1/publishers/{publisher}/resend", id: "resendPoisoned", action: access.Administer,
		summary: "Send the poisoned events again", details: "It answers at once. Each event leaves the queue when it is accepted.",
	}, order(publishers.Resend))
	handle(a, route{
		method: http.MethodPost, path: "/v1/publishers/{publisher}/discard", id: "discardPoisoned", action: access.Administer,
		summary: "Give up on the poisoned events", details: "They stay in the log.",
	}, order(publishers.Discard))
}
