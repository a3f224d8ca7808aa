package live

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
)

// A revocation is one event, but its consequences are in other streams, and no
// append spans two. The view acts on the first event at once, and keeps each
// consequence on the agenda until that is in the log too, so a crash loses none.

// RevokedSession returns the revoked device that has barred a session, until the session's own stream says so.
func (v *View) RevokedSession(id string) (device string, revoked bool) {
	return lookUp(v, &v.RevokedSessions, id)
}

// noteTakeover remembers that a device which moves to another session may still hold the token of its last.
func (v *View) noteTakeover(device, newSession string) {
	last := v.Devices[device].Session
	if _, open := v.Sessions[last]; open && last != newSession && !slices.Contains(v.FormerDevices[last], device) {
		v.FormerDevices[last] = append(v.FormerDevices[last], device)
	}
}

// barSessionsOf ends every session under which the device has registered.
func (v *View) barSessionsOf(device string) {
	if d, found := v.Devices[device]; found {
		v.barSession(d.Session, device)
	}
	for session, devices := range v.FormerDevices {
		if slices.Contains(devices, device) {
			v.barSession(session, device)
		}
	}
}

func (v *View) barSession(id, device string) {
	v.RevokedSessions[id] = device
	v.reschedule(Task{}, Task{AtOnce, RevokeSession, id})
	v.putSession(id, access.Session{Ended: true})
	for keyID, key := range v.Keys {
		if key.Session == id {
			v.barKey(keyID, id)
		}
	}
}

// barKey ends an agent that was connected from a barred session. Otherwise whoever finds a lost
// laptop could connect an agent of their own from it, and keep that after the laptop is revoked.
func (v *View) barKey(id, session string) {
	v.RevokedKeys[id] = session
	v.reschedule(Task{}, Task{AtOnce, RevokeKey, id})
	v.dropKey(id)
}

// CanPair reports whether a pairing code is unused, and the key that made it, if one did, is in force.
func (v *View) CanPair(id string) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	pairing, found := v.Pairings[id]
	return found && !v.isRevokedKey(pairing.Maker)
}

// IsOwnerRevoked reports whether a turn is still open though the agent key that owns it is revoked.
func (v *View) IsOwnerRevoked(turn string) bool {
	return v.IsPending(Task{AtOnce, StopRevokedTurn, turn})
}

// ownerTask stops a turn whose agent key is revoked, whichever of the two events came first.
func (v *View) ownerTask(id string) Task {
	if v.isRevokedKey(v.Turns[id].Owner) {
		return Task{AtOnce, StopRevokedTurn, id}
	}
	return Task{}
}

// leftoversTask stops what a call of a revoked agent key left running, though its turn may have ended.
func (v *View) leftoversTask(call *Call) Task {
	if call != nil && call.LeftRunning && call.StopRequestedAt == 0 && v.isRevokedKey(call.Turn.Owner) {
		return Task{AtOnce, StopRevokedTurn, call.ID}
	}
	return Task{}
}

// stopWorkOf schedules the end of all that a key owns. The key has just been dropped.
func (v *View) stopWorkOf(key access.Key) {
	if key.Role != onceward.RoleAgent {
		return
	}
	for turn := range v.turnsOf[key.User] {
		v.reschedule(Task{}, v.ownerTask(turn))
	}
	for _, call := range v.Calls {
		v.reschedule(Task{}, v.leftoversTask(call))
	}
}

// isRevokedKey is true of a key that an event names, and that the view no longer holds.
func (v *View) isRevokedKey(id string) bool {
	_, inForce := v.Keys[id]
	return id != "" && !inForce
}
