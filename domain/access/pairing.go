package access

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// PairingTTL is how long a pairing code works.
const PairingTTL = 10 * onceward.Minute

// ErrNoPairing refuses a code that does not work. It does not say why.
var ErrNoPairing = onceward.Refuse(onceward.CodeNotFound, "the pairing code is wrong, used or expired; ask for a new one")

// Pairing is the state of one pairing code. The zero Pairing is no code.
type Pairing struct {
	User string
	// Maker is the id of the key that made the code, or empty if the server did.
	Maker string `json:",omitzero"`
	// ExpiresAt is zero once the code is used up.
	ExpiresAt onceward.Instant
}

// Evolve returns the pairing after one more of its events.
func (Pairing) Evolve(e events.Event) Pairing {
	switch data := e.Data.(type) {
	case *events.PairingCreated:
		return Pairing{User: data.User, Maker: keyOf(e.Actor), ExpiresAt: e.Time.Add(data.TTL)}
	case *events.PairingRedeemed:
		return Pairing{User: data.User}
	default:
		return Pairing{}
	}
}

// Create makes the code good for one session of user.
func (p Pairing) Create(user string) ([]events.Data, error) {
	if p.ExpiresAt != 0 {
		return nil, onceward.Refuse(onceward.CodeUnavailable, "the code that was drawn is in use; ask again")
	}
	return []events.Data{&events.PairingCreated{User: user, TTL: PairingTTL}}, nil
}

// Redeem uses the code up.
func (p Pairing) Redeem(now onceward.Instant) ([]events.Data, error) {
	if now >= p.ExpiresAt {
		return nil, ErrNoPairing
	}
	return []events.Data{&events.PairingRedeemed{User: p.User}}, nil
}

// Expire ends the code if its time has come.
func (p Pairing) Expire(now onceward.Instant) ([]events.Data, error) {
	if p.ExpiresAt == 0 || now < p.ExpiresAt {
		return nil, nil
	}
	return []events.Data{&events.PairingExpired{}}, nil
}
