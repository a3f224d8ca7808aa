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
	// Grantee is who submitted that call. The grant answers nobody else's.
	Grantee Grantee
	// Args are those of that call.
	Args events.Ref
	// Assessed is the device's account of that call, or nil if it gave none.
	Assessed *events.CallAssessed `json:",omitzero"`
}

// AssessedScope returns the scope on the device that the grant is bound to. It is zero if there is none.
func (g Grant) AssessedScope() events.Hash {
	switch {
	case g.Assessed == nil:
		return events.Hash{}
	case g.Scope.IsSandbox():
		return g.Assessed.Sandbox
	default:
		return g.Assessed.Scope
	}
}

// Grantee is a kind of caller: all the keys of a role or, of agents, a single one.
type Grantee struct {
	Role  onceward.Role
	Agent string `json:",omitzero"`
}

// Grantee returns whose grants answer the principal's calls.
func (p Principal) Grantee() Grantee { return Grantee{Role: p.Role, Agent: p.Owner()} }

// Withdrawal is the state of a grant's own stream, which holds only its end.
type Withdrawal struct{ Done bool }

// Evolve returns the state after the stream's one event.
func (Withdrawal) Evolve(events.Event) Withdrawal { return Withdrawal{Done: true} }

// Withdraw ends the grant, which is that user's.
func (w Withdrawal) Withdraw(user string) ([]events.Data, error) {
	if w.Done {
		return nil, nil
	}
	return []events.Data{&events.GrantWithdrawn{User: user}}, nil
}
