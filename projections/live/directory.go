package live

import (
	"slices"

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

// Grant returns a grant that stands.
func (v *View) Grant(id string) (access.Grant, bool) { return lookUp(v, &v.Grants, id) }

// ListGrants returns a user's grants, or everyone's if user is empty.
func (v *View) ListGrants(user string) []Entry[access.Grant] {
	return slices.DeleteFunc(list(v, &v.Grants, nil, ""), func(e Entry[access.Grant]) bool {
		return user != "" && e.Value.Scope.User != user
	})
}

// GrantFor returns a grant that covers a call of that scope, in its chat or in all, or nil.
func (v *View) GrantFor(scope events.Scope) *events.Grant {
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, scope.Chat = range []string{scope.Chat, ""} {
		if ids := v.grantsFor[scope]; len(ids) > 0 {
			return &events.Grant{ID: slices.Min(ids), Scope: scope}
		}
	}
	return nil
}

func (v *View) applyToDirectory(kind events.Kind, id string, e events.Event) {
	switch kind {
	case events.Keys:
		key := access.Key{}.Evolve(e)
		put(v.Keys, id, key, !key.Revoked)
	case events.Sessions:
		v.putSession(id, access.Session{}.Evolve(e))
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

func (v *View) putSession(id string, session access.Session) {
	v.reschedule(Task{v.Sessions[id].ExpiresAt, ExpireSession, id}, Task{session.ExpiresAt, ExpireSession, id})
	put(v.Sessions, id, session, !session.Ended)
}

func (v *View) putPairing(id string, pairing access.Pairing) {
	v.reschedule(Task{v.Pairings[id].ExpiresAt, ExpirePairing, id}, Task{pairing.ExpiresAt, ExpirePairing, id})
	put(v.Pairings, id, pairing, pairing.ExpiresAt != 0)
}

func (v *View) putDevice(id string, d device.Device) {
	put(v.Devices, id, d, !d.Revoked)
	if !d.Revoked {
		v.devicesOf.add(d.User, id)
		return
	}
	v.devicesOf.remove(d.User, id)
	for turn := range v.turnsOf[d.User] {
		v.reschedule(Task{}, v.turnTask(turn))
	}
	for grantID, grant := range v.Grants {
		if grant.Scope.Device == id {
			v.dropGrant(grantID)
		}
	}
}

func (v *View) putGrant(grant access.Grant) {
	if v.isRevoked(grant.Scope.Device) {
		return
	}
	v.Grants[grant.ID] = grant
	v.grantsFor[grant.Scope] = append(v.grantsFor[grant.Scope], grant.ID)
}

func (v *View) dropGrant(id string) {
	scope := v.Grants[id].Scope
	delete(v.Grants, id)
	rest := slices.DeleteFunc(v.grantsFor[scope], func(other string) bool { return other == id })
	put(v.grantsFor, scope, rest, len(rest) > 0)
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
