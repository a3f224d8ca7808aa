// Package queries holds the use cases that read. None of them appends to the log.
// Each checks its caller, and answers in the types of package api.
//
// The use cases are grouped into small types, whose fields are all that they
// depend on. Package server fills those in. Writes are in package commands.
package queries

import (
	"context"

	"github.com/onceward/onceward/domain/access"
)

// Set is all the reads that HTTP, MCP and the console can ask for.
type Set struct {
	Calls     *Calls
	Inboxes   *Inboxes
	Devices   *Devices
	Slots     *Slots
	Access    *Access
	History   *History
	CallLists *CallLists
	Erasures  *Erasures
	Events    *Events
}

// Loader returns the present state of aggregates of one kind.
type Loader[S any] interface {
	Load(ctx context.Context, id string) (S, error)
}

// userFor returns whose things a list should hold: "" for everyone's. The second
// result is false if who asks for another user's, which look absent.
func userFor(who access.Caller, asked string) (user string, reachable bool) {
	if asked == "" {
		return who.User, true
	}
	return asked, who.Reaches(asked)
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
