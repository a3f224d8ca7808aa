package notify

import (
	"slices"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

const (
	// maxListeners allows for connections of a device that are dead but not yet
	// known to be. One more closes the oldest.
	maxListeners = 4
	// maxRingIDs bounds what is kept for a slow listener. Past it, the ring names no calls.
	maxRingIDs = 256
)

// Doorbell rings devices whose inbox has changed. The zero value is ready.
type Doorbell struct {
	mu        sync.Mutex
	byDevice  map[string][]*Listener
	bySession map[string][]*Listener
}

// Listener is one connection of a device to the doorbell.
type Listener struct {
	bell                  *Doorbell
	user, device, session string
	changed               func()
	closed                bool
	rings                 []api.Ring // at most one a reason
}

// Listen connects a device, until Close or until its session no longer holds it.
// changed is called whenever Take has something new. It must not block, or call the listener.
func (d *Doorbell) Listen(user, device, session string, changed func()) *Listener {
	added := &Listener{bell: d, user: user, device: device, session: session, changed: changed}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byDevice == nil {
		d.byDevice, d.bySession = map[string][]*Listener{}, map[string][]*Listener{}
	}
	if len(d.byDevice[device]) == maxListeners {
		d.byDevice[device][0].close()
	}
	d.byDevice[device], d.bySession[session] = append(d.byDevice[device], added), append(d.bySession[session], added)
	return added
}

// Connected returns the number of devices that are listening.
func (d *Doorbell) Connected() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.byDevice)
}

// Observe rings for a change, or closes the listeners whose access it ends.
func (d *Doorbell) Observe(change live.Change) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, id := change.Event.Stream.Split()
	switch data := change.Event.Data.(type) {
	case *events.DeviceRegistered:
		closeAllBut(d.byDevice[id], data.Session)
	case *events.DeviceRevoked:
		closeAllBut(d.byDevice[id], "")
	case *events.SessionEnded, *events.SessionRevoked:
		closeAllBut(d.bySession[id], "")
	case *events.ErasureFinished:
		d.askToPull(data.User)
	default:
		for _, reason := range reasonsOf(change) {
			for _, listener := range d.byDevice[change.After.Turn.Device] {
				listener.ring(reason, change.After.ID)
			}
		}
	}
}

// askToPull rings a user's devices and names no call. Their pull tells them to register again.
func (d *Doorbell) askToPull(user string) {
	for _, listeners := range d.byDevice {
		for _, listener := range listeners {
			if listener.user == user {
				listener.ring(api.RingCall, "")
			}
		}
	}
}

func reasonsOf(change live.Change) (reasons []api.RingReason) {
	before, after := change.Before, change.After
	if _, ok := change.Event.Data.(*events.CallStopRequested); ok && after != nil {
		return []api.RingReason{api.RingCancel}
	}
	if before == nil || before.State == after.State {
		return nil
	}
	if before.State == onceward.AwaitingApproval || after.State == onceward.AwaitingApproval {
		reasons = append(reasons, api.RingApproval)
	}
	switch {
	case after.State == onceward.Offered:
		reasons = append(reasons, api.RingCall)
	case after.IsInInbox() && after.IsUnconfirmed(), !after.IsOpen() && after.Settled.Reason == onceward.Stopped:
		reasons = append(reasons, api.RingCancel)
	}
	return reasons
}

func closeAllBut(listeners []*Listener, session string) {
	for _, listener := range slices.Clone(listeners) {
		if listener.session != session {
			listener.close()
		}
	}
}

// Take returns the rings since the last Take, coalesced into one a reason, and whether they are the last.
func (l *Listener) Take() (rings []api.Ring, closed bool) {
	l.bell.mu.Lock()
	defer l.bell.mu.Unlock()
	rings, l.rings = l.rings, nil
	return rings, l.closed
}

// Close disconnects the listener. It may be called more than once.
func (l *Listener) Close() {
	l.bell.mu.Lock()
	defer l.bell.mu.Unlock()
	l.close()
}

func (l *Listener) close() {
	if !l.closed {
		remove(l.bell.byDevice, l.device, l)
		remove(l.bell.bySession, l.session, l)
		l.closed = true
		l.changed()
	}
}

func (l *Listener) ring(reason api.RingReason, call string) {
	if len(l.rings) == 0 { // or else a Take is on its way
		defer l.changed()
	}
	i := slices.IndexFunc(l.rings, func(r api.Ring) bool { return r.Reason == reason })
	if i < 0 {
		i, l.rings = len(l.rings), append(l.rings, api.Ring{Reason: reason, ToolCallIDs: []string{}})
	}
	if ids := &l.rings[i].ToolCallIDs; call == "" || *ids == nil || len(*ids) == maxRingIDs {
		*ids = nil
	} else {
		*ids = append(*ids, call)
	}
}
