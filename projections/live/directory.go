package live

import (
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/events"
)

// Key returns a key that is not revoked.
func (v *View) Key(id string) (access.Key, bool) { return lookUp(v, &v.Keys, id) }

// ListKeys returns the keys that are not revoked.
func (v *View) ListKeys() []Entry[access.Key] { return list(v, &v.Keys, nil, "") }

// Session returns a session that has not ended. It may have expired just now.
func (v *View) Session(id string) (access.Session, bool) { return lookUp(v, &v.Sessions, id) }

// Device returns a device that is not revoked.
func (v *View) Device(id string) (device.Device, bool) { return lookUp(v, &v.Devices, id) }

// ListDevices returns a user's devices, or everyone's if user is empty.
func (v *View) ListDevices(user string) []Entry[device.Device] {
	return list(v, &v.Devices, &v.devicesOf, user)
}

func (v *View) applyToDirectory(kind events.Kind, id string, e events.Event) {
	switch kind {
	case events.Keys:
		v.putKey(id, access.Key{}.Evolve(e))
	case events.Sessions:
		v.putSession(id, access.Session{}.Evolve(e))
	case events.SignIns:
		v.putSignIn(id, access.SignIn{}.Evolve(e))
	case events.Pairings:
		v.putPairing(id, access.Pairing{}.Evolve(e))
	case events.Devices:
		v.putDevice(id, device.Device{}.Evolve(e))
	case events.Erasures:
		v.putErasure(id, erasure.Erasure{}.Evolve(e))
	case events.Grants:
		v.dropGrant(id)
	}
}

func (v *View) putKey(id string, key access.Key) {
	switch _, hasSession := v.Sessions[key.Session]; {
	case key.Revoked:
		v.reschedule(Task{AtOnce, RevokeKey, id}, Task{})
		delete(v.RevokedKeys, id)
		v.dropKey(id)
	case key.Session != "" && !hasSession: // its making raced the revocation
		v.barKey(id, key.Session)
	default:
		v.Keys[id] = key
	}
}

func (v *View) dropKey(id string) {
	key := v.Keys[id]
	delete(v.Keys, id)
	v.stopWorkOf(key)
	v.dropSignInsFrom(events.Keys.Stream(id))
	v.dropGrants(func(grant access.Grant) bool { return grant.Grantee.Agent == id })
}

func (v *View) putSession(id string, session access.Session) {
	if session.RevokedWith != "" {
		v.reschedule(Task{AtOnce, RevokeSession, id}, Task{})
		delete(v.RevokedSessions, id)
	} else if _, barred := v.RevokedSessions[id]; barred { // an opening that raced the revocation
		session = access.Session{Ended: true}
	}
	if session.Ended {
		delete(v.FormerDevices, id)
		v.dropSignInsFrom(events.Sessions.Stream(id))
	}
	v.reschedule(Task{v.Sessions[id].ExpiresAt, ExpireSession, id}, Task{session.ExpiresAt, ExpireSession, id})
	put(v.Sessions, id, session, !session.Ended)
}

func (v *View) putPairing(id string, pairing access.Pairing) {
	v.reschedule(Task{v.Pairings[id].ExpiresAt, ExpirePairing, id}, Task{pairing.ExpiresAt, ExpirePairing, id})
	put(v.Pairings, id, pairing, pairing.ExpiresAt != 0)
}

func (v *View) putDevice(id string, d device.Device) {
	if d.Revoked {
		v.barSessionsOf(id)
	} else {
		v.noteTakeover(id, d.Session)
	}
	put(v.Devices, id, d, !d.Revoked)
	delete(v.ErasedDevices, id)
	if !d.Revoked {
		v.devicesOf.add(d.User, id)
		return
	}
	v.devicesOf.remove(d.User, id)
	for turn := range v.turnsOf[d.User] {
		v.reschedule(Task{}, v.turnTask(turn))
	}
	v.dropGrants(func(grant access.Grant) bool { return grant.Scope.Device == id })
	for _, call := range v.Calls {
		if call.Turn.Device == id && call.LeftRunning && !call.IsOpen() { // the device can no longer report their end
			v.forgetCall(call)
		}
	}
}

// isRevoked is true of a device that a turn was bound to, and that the view no longer holds.
func (v *View) isRevoked(device string) bool {
	_, held := v.Devices[device]
	return device != "" && !held
}

func put[K comparable, V any](table map[K]V, key K, value V, keep bool) {
	if keep {
		table[key] = value
	} else {
		delete(table, key)
	}
}
