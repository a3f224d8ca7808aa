package queries

import (
	"context"
	"sync/atomic"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/store"
)

// Presence judges whether devices are there, from when each was last heard.
type Presence struct {
	Store        store.Presence
	Clock        store.Clock
	OfflineAfter onceward.Millis

	lastOutage atomic.Int64
}

// NoteOutage records that until now this node could not have heard from a device.
func (p *Presence) NoteOutage() { p.lastOutage.Store(int64(p.Clock.Now())) }

// of never calls a device offline for a silence that may be the server's own:
// one while presence is unreadable, or from before this node's last outage.
func (p *Presence) of(ctx context.Context, device string) (api.Presence, onceward.Instant) {
	seen, err := p.Store.LastSeen(ctx, device)
	switch now := p.Clock.Now(); {
	case err != nil:
		return api.Away, 0
	case now.Sub(max(seen, onceward.Instant(p.lastOutage.Load()))) > p.OfflineAfter:
		return api.Offline, seen
	case now.Sub(seen) < store.InTouchFor:
		return api.Present, seen
	default:
		return api.Away, seen
	}
}

// IsOffline reports whether the device is known to be gone. It is false for no device.
func (p *Presence) IsOffline(ctx context.Context, device string) bool {
	if device == "" {
		return false
	}
	presence, _ := p.of(ctx, device)
	return presence == api.Offline
}
