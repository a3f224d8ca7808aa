package access

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// ErrNoKey refuses a key that was never made.
var ErrNoKey = onceward.Refuse(onceward.CodeNotFound, "no such key")

// Key is the state of one key. The zero Key was never made.
type Key struct {
	events.KeyCreated
	CreatedAt onceward.Instant
	Revoked   bool `json:",omitzero"`
}

// Evolve returns the key after one more of its events.
func (Key) Evolve(e events.Event) Key {
	if created, ok := e.Data.(*events.KeyCreated); ok {
		return Key{KeyCreated: *created, CreatedAt: e.Time}
	}
	return Key{Revoked: true}
}

// IsManagedBy reports whether a principal who may manage keys may make, list and revoke this one.
func (k Key) IsManagedBy(who Principal) bool {
	return who.Role == onceward.RoleAdmin || k.Role == onceward.RoleAgent && who.Reaches(k.User)
}

// Create makes the key, unless it was made before: a revoked key stays revoked.
func (k Key) Create(created *events.KeyCreated) ([]events.Data, error) {
	roles := map[onceward.Role]bool{onceward.RoleAdmin: true, onceward.RoleBackend: true, onceward.RoleAgent: true, onceward.RoleAuditor: true}
	switch {
	case !roles[created.Role]:
		return nil, onceward.Refuse(onceward.CodeInvalid, "role must be admin, backend, agent or auditor")
	case (created.Role == onceward.RoleAgent) != (created.User != ""):
		return nil, onceward.Refuse(onceward.CodeInvalid, "an agent key needs a user, and no other role takes one")
	case k != Key{}:
		return nil, nil
	default:
		return []events.Data{created}, nil
	}
}

// Revoke bars the key for good.
func (k Key) Revoke() ([]events.Data, error) {
	switch {
	case k == Key{}:
		return nil, ErrNoKey
	case k.Revoked:
		return nil, nil
	default:
		return []events.Data{&events.KeyRevoked{}}, nil
	}
}
