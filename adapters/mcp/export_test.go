package mcp

import (
	"context"
	"net/http"
)

func (h *Handler) Sweep(ctx context.Context, wereIdle map[string]bool) map[string]bool {
	return h.sweep(ctx, wereIdle)
}

// ServeWithoutQuota is ServeHTTP for a request that is refused memory without a wait.
func (h *Handler) ServeWithoutQuota(w http.ResponseWriter, r *http.Request) {
	share := h.config.Quota.Open(1)
	share.Close()
	h.authenticate(w, r, share)
}
