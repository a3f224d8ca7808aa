package mcp

import (
	"context"
	"crypto/rand"
	"strings"
	"time"
)

// Version 1 of the Python SDK gives up on a request in silence: it neither cancels it nor closes its stream.
// The OpenAI Agents SDK has it do so after 5 s. Nothing shows whether such a client has read an answer that took that long.
//
// So that answer is in doubt. If the agent sends the same call again, it is taken to have missed it.
// If it goes on to change something else, it is taken to have read it, and may then mean to run the call again.

const (
	// silentClient is the name with which that SDK sends `initialize`, unless its program gives another.
	silentClient = "mcp"
	// silentPrefix begins the session id of such a client, so that every node knows it.
	silentPrefix = "silent-"
	// DefaultDoubtAfter allows for the time that a request and its answer are on their way.
	DefaultDoubtAfter = 4 * time.Second
)

// newSession returns the id of the session that a message opens. It names no state,
// and tells apart the request ids of clients that share a key.
func newSession(opening message) string {
	if opening.Method == methodInitialize && opening.Params.ClientInfo.Name == silentClient {
		return silentPrefix + rand.Text()
	}
	return rand.Text()
}

func (a *agent) mayHaveGivenUpSilently() bool {
	return strings.HasPrefix(a.session(), silentPrefix) && time.Since(a.arrivedAt) >= a.DoubtAfter
}

// endDoubts takes every answer that is in doubt as delivered.
func (a *agent) endDoubts(ctx context.Context) {
	for _, t := range a.Calls.OpenTurns(a.who) {
		if isOwnTurn(t.ID) && strings.HasPrefix(t.Value.Chat, doubtPrefix) {
			a.endTurn(ctx, t.ID)
		}
	}
}
