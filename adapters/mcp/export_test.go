package mcp

import "net/http"

// ServeWithoutQuota is ServeHTTP for a request that is refused memory without a wait.
func (h *Handler) ServeWithoutQuota(w http.ResponseWriter, r *http.Request) {
	share := h.Quota.Open(1)
	share.Close()
	h.authenticate(w, r, share)
}
