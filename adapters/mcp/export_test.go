package mcp

import "context"

func (h *Handler) Sweep(ctx context.Context, wereIdle map[string]bool) map[string]bool {
	return h.sweep(ctx, wereIdle)
}
