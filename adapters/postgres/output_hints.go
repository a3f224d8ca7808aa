package postgres

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/onceward/onceward/internal/sleep"
)

const (
	outputChannel = "onceward_output"
	notifyOutput  = `SELECT count(pg_notify('` + outputChannel + `', $1 || '/' || call)) FROM unnest($2::text[]) call`
	// maxOutputHints bounds the hints that wait to be sent.
	maxOutputHints = 1024
)

// outputHints tells nodes of each other's live output, over the connection that listens for appends.
type outputHints struct {
	pool *pool
	// name marks this node's own hints, and watched is set while another node listens.
	name    string
	watched *atomic.Bool

	due       chan string
	printed   atomic.Pointer[func(string)]
	listening atomic.Bool
}

func (o *outputHints) Send(callID string) {
	if !o.watched.Load() {
		return
	}
	select {
	case o.due <- callID:
	default:
	}
}

func (o *outputHints) Receive(printed func(callID string)) { o.printed.Store(&printed) }

func (o *outputHints) IsListening() bool { return o.listening.Load() }

// send notifies the other nodes until ctx ends, of all that is due in one statement.
func (o *outputHints) send(ctx context.Context) {
	for sleep.For(ctx, hintSpacing) {
		select {
		case <-ctx.Done():
		case first := <-o.due:
			calls := []string{first}
			for range len(o.due) {
				calls = append(calls, <-o.due)
			}
			_ = o.pool.row(ctx, notifyOutput, []any{o.name, calls}, nil) // Readers poll as well.
		}
	}
}

func (o *outputHints) deliver(payload string) {
	sender, callID, _ := strings.Cut(payload, "/")
	if printed := o.printed.Load(); printed != nil && sender != o.name {
		(*printed)(callID)
	}
}
