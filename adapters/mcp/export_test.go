package mcp

import (
	"net/http"
	"time"
)

// ServeWithoutQuota is ServeHTTP for a request that is refused memory without a wait.
func (h *Handler) ServeWithoutQuota(w http.ResponseWriter, r *http.Request) {
	share := h.Quota.Open(1)
	share.Close()
	h.authenticate(w, r, share)
}

// AwaitGapsFor sets how long a submit waits for an earlier request.
func (h *Handler) AwaitGapsFor(timeout time.Duration) { h.gapTimeout = timeout }
