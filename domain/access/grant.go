package access

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Grant is a remembered answer, and the call whose approval made it.
type Grant struct {
	events.Grant
	Call      string
	CreatedAt onceward.Instant
}

// Withdrawal is the state of a grant's own stream, which holds only its end.
type Withdrawal struct{ Done bool }

// Evolve returns the state after the stream's one event.
func (Withdrawal) Evolve(events.Event) Withdrawal { return Withdrawal{Done: true} }

// Withdraw ends the grant.
func (w Withdrawal) Withdraw() ([]events.Data, error) {
	if w.Done {
		return nil, nil
	}
	return []events.Data{&events.GrantWithdrawn{}}, nil
}
