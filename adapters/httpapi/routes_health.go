package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/onceward/onceward"
)

// readyTimeout is how long the store may take to answer before the node counts as not ready.
const readyTimeout = 2 * time.Second

func (a *API) healthRoutes() {
	handle(a, route{
		method: http.MethodGet, path: "/healthz", id: "checkHealth",
		summary: "Check that the process runs",
	}, func(*request, none) (none, error) { return none{}, nil })

	handle(a, route{
		method: http.MethodGet, path: "/readyz", id: "checkReadiness",
		summary: "Check that the node can take requests",
		details: "Answers 503 while the store is out of reach or refuses writes, or the node is shutting down.",
	}, func(r *request, _ none) (none, error) {
		if a.draining.Err() != nil {
			return none{}, errShuttingDown
		}
		ctx, cancel := context.WithTimeout(r.ctx, readyTimeout)
		defer cancel()
		if err := a.feed.Sync(ctx); err != nil {
			return none{}, err
		}
		if err := a.writable(ctx); err != nil {
			a.log.Warn().Err(err).Msg("not ready, because the store refuses writes")
			return none{}, onceward.Refuse(onceward.CodeUnavailable, "the store refuses writes; the server's log has the cause")
		}
		return none{}, nil
	})
}
