package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	presentWithin = 45 * onceward.Second
	// Pulls are an idle desktop's only requests, so they must keep it present however long the pickup window is.
	longestReconcile = presentWithin - 5*onceward.Second
)

// presenceOf never calls a device offline for a silence that may be the server's:
// one while presence is unreadable, or from before this node could hear it.
func (b *Broker) presenceOf(ctx context.Context, device string) (api.Presence, onceward.Instant) {
	seen, err := b.store.Presence.LastSeen(ctx, device)
	switch now := b.Now(); {
	case err != nil:
		return api.Away, 0
	case now.Sub(max(seen, onceward.Instant(b.deafUntil.Load()))) > b.offlineAfter:
		return api.Offline, seen
	case now.Sub(seen) < presentWithin:
		return api.Present, seen
	default:
		return api.Away, seen
	}
}

func (b *Broker) isOffline(ctx context.Context, device string) bool {
	if device == "" {
		return false
	}
	presence, _ := b.presenceOf(ctx, device)
	return presence == api.Offline
}
