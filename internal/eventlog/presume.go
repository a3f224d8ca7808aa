package eventlog

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/onceward/onceward/events"
)

// longStreak is how many commits in a row a node must have had the log to itself
// before it presumes on that. Among busy nodes that is rare, so few commits are wasted.
const longStreak = 8

var errPresumed = errors.New("the request may have missed another node's events")

// A streak is the writer's latest commits, between which no other node appended.
// Only the writer uses it, but for isLong.
type streak struct {
	// The events after from, up to head, are this node's, and its feed has consumed them.
	from, head events.Position
	length     int
	isLong     atomic.Bool
}

// note takes in a commit, which has no events if it failed, and where the feed stands after it.
func (s *streak) note(committed []events.Event, consumed events.Position) {
	before := s.head
	if len(committed) > 0 {
		s.head = committed[len(committed)-1].Position
	}
	s.length++
	if len(committed) == 0 || s.head != before+events.Position(len(committed)) || consumed < s.head {
		s.from, s.length = s.head, 0
	}
	s.isLong.Store(s.length >= longStreak)
}

// covers reports whether a request that has seen the log up to there has missed only this node's events.
func (s *streak) covers(seen events.Position) bool { return s.length > 0 && seen >= s.from }

// A presumption is a request's bet that no other node has appended after what it has seen.
type presumption struct {
	seen events.Position
	// spent is set once a commit has borne it out, or the store has failed the request's command.
	spent atomic.Bool
}

type presumptionKey struct{}

// Presume spares a request that is about to append from asking a shared store for
// its head first, if this node seems to be the only one writing. The first command
// that runs under the returned context is committed only if that is true.
//
// Until then the request may read what is stale. So it must change nothing but hints,
// end at that command's error, and check Mistaken before it answers.
func (w *Writer) Presume(ctx context.Context) (presuming context.Context, ok bool) {
	if !w.store.Shared || w.store.Sparse || !w.streak.isLong.Load() {
		return ctx, false
	}
	return context.WithValue(ctx, presumptionKey{}, &presumption{seen: w.feed.Position()}), true
}

// Mistaken reports whether ctx came from Presume, and the request has certainly not
// been part of a commit. It must then Sync, and start over under its own context.
func Mistaken(ctx context.Context) bool { return unproven(ctx) != nil }

func unproven(ctx context.Context) *presumption {
	if p, ok := ctx.Value(presumptionKey{}).(*presumption); ok && !p.spent.Load() {
		return p
	}
	return nil
}
