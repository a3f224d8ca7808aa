// Package commands holds the use cases that write to the log, one to a file. Each
// checks its caller and its input, gathers the facts that a pure decision needs,
// has the decision committed, and answers in the types of package api.
//
// The use cases are grouped into small types, whose fields are all that they
// depend on. Package server fills those in. Reads are in package queries.
package commands

import (
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/keylock"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Set is all the use cases that HTTP, MCP and the console can ask for.
type Set struct {
	Calls       *Calls
	Output      *Output
	Grants      *Grants
	Slots       *Slots
	Devices     *Devices
	Credentials *Credentials
	Erasures    *Erasures
}

// Calls are the use cases of a turn and its calls, from opening to settlement.
type Calls struct {
	Turns    *Turns
	Slots    *Slots
	Erasures *Erasures
	Grants   *Grants
	Read     *queries.Calls
	Devices  *queries.Devices
	Presence *queries.Presence
	View     *live.View
	Vault    *content.Vault
	Clock    store.Clock

	chats keylock.Locks[live.Chat]
}

// RefusalOf returns what to tell a caller of any error. Only a fault in the
// server has CodeInternal, and its message gives nothing away: log err itself.
func RefusalOf(err error) *onceward.Refusal {
	if refusal, ok := errors.AsType[*onceward.Refusal](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, store.ErrUnknownCommit):
		return &onceward.Refusal{Code: onceward.CodeUnavailable, Message: "the store did not confirm the request, which may have taken effect; repeat it as it was"}
	case errors.Is(err, store.ErrDamaged):
		return &onceward.Refusal{Code: onceward.CodeUnavailable, Message: "the store is damaged; its operator should run `onceward projections check`"}
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return &onceward.Refusal{Code: onceward.CodeUnavailable, Message: "the store is unavailable; repeat the request shortly"}
	default:
		return &onceward.Refusal{Code: onceward.CodeInternal, Message: "the server failed; its log has the cause"}
	}
}

func command[S domain.Aggregate[S]](who access.Caller, cause string, decide func(S, onceward.Instant) ([]events.Data, error), content ...store.Payload) eventlog.Command[S] {
	return eventlog.Command[S]{Actor: who.Actor(), Cause: cause, Trace: who.Trace, Content: content, Decide: decide}
}

func eventsOf[S domain.Aggregate[S]](result eventlog.Result[S], err error) ([]events.Data, error) {
	return result.Events, err
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
