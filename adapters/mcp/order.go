package mcp

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
)

// A client sends a write as request 7 and a read as request 8, each on a connection of its own, and 8 may
// arrive first. The official clients count their requests, so 8 can tell that one is missing, and waits for it.

const (
	// gapTimeout is how long a submit waits for an earlier request that has not arrived.
	gapTimeout = 250 * time.Millisecond
	// gapsIgnoredFor is how long no submit waits after one has done so in vain. The client's other requests may be going to other nodes.
	gapsIgnoredFor = time.Minute
	// maxGap is the most requests that are taken to be on their way. An id further ahead starts the count anew.
	maxGap = 64
)

// keepOrder returns once a submit has its place among its agent's. Any other request is only counted.
func (a *agent) keepOrder(sent message) error {
	if id, isCounted := numberOf(sent.ID); isCounted && sent.Method != methodInitialize {
		s := a.sequenceOf(a.session())
		defer s.pass(id)
		if isNext := s.arrive(id); !isNext && sent.isSubmit() {
			a.submitted() // a large one gives up the place that it took
			a.isInLine = false
			// Parked, or a few that wait would keep out the one that they wait for. If it cannot wait, it goes by arrival.
			ctx := a.request.Context()
			_ = a.ticket.Park(ctx, 1, func() error { return s.await(ctx, id, a.gapTimeout) })
		}
	}
	if !sent.isSubmit() || a.isInLine {
		return nil
	}
	return a.getInLine()
}

// readLarge reads the rest of a large body, which is most likely a submit. It takes its place in line first,
// or the read of a file would pass the write that was sent before it. A body that is slow to come loses that place.
func (a *agent) readLarge(start []byte) (message, []byte, error) {
	if err := a.getInLine(); err != nil {
		return message{}, nil, err
	}
	tooSlow := time.AfterFunc(turn.Together.Duration(), a.submitted)
	body, err := readBody(io.MultiReader(bytes.NewReader(start), a.request.Body), maxRequestBytes+1)
	inTime, sent := tooSlow.Stop(), messageOf(body)
	if a.isInLine = inTime && sent.isSubmit(); !a.isInLine {
		a.submitted()
	}
	return sent, body, err
}

// getInLine waits for the agent's earlier submits.
func (a *agent) getInLine() error {
	unlock, err := a.submits.Lock(a.request.Context(), a.who.ID, false)
	if err == nil {
		a.submitted, a.isInLine = sync.OnceFunc(unlock), true
	}
	return err
}

func (a *agent) sequenceOf(session string) *sequence {
	fresh := newSequence()
	known, _, _ := a.sequences.PeekOrAdd(a.clientOf(session), fresh)
	return cmp.Or(known, fresh)
}

func numberOf(id api.JSON) (int64, bool) {
	n, err := strconv.ParseInt(string(id), 10, 32)
	return n, err == nil
}

// sequence is how far the requests of one client have come, by their ids.
type sequence struct {
	mu sync.Mutex
	// next is the first that has not passed, once isCounting. hasPassed holds those from there on that have arrived.
	next       int64
	isCounting bool
	hasPassed  map[int64]bool
	// moved is closed, and replaced, when next changes.
	moved chan struct{}
	// gaveUpAt is when a submit last waited in vain.
	gaveUpAt time.Time
}

func newSequence() *sequence {
	return &sequence{hasPassed: map[int64]bool{}, moved: make(chan struct{})}
}

// begin counts on from the request that opened a session.
func (s *sequence) begin(opening api.JSON) {
	if id, isCounted := numberOf(opening); isCounted {
		s.arrive(id)
		s.pass(id)
	}
}

// arrive reports whether all requests before id have passed.
func (s *sequence) arrive(id int64) (isNext bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isCounting || id < s.next || id > s.next+maxGap || time.Since(s.gaveUpAt) < gapsIgnoredFor {
		clear(s.hasPassed)
		s.moveTo(id)
	}
	s.isCounting, s.hasPassed[id] = true, false
	return id == s.next
}

// pass lets the requests after id go on.
func (s *sequence) pass(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isKnown := s.hasPassed[id]; isKnown {
		s.hasPassed[id] = true
		s.moveTo(s.next)
	}
}

// moveTo makes next the first request from id on that has not passed.
func (s *sequence) moveTo(id int64) {
	for ; s.hasPassed[id]; id++ {
		delete(s.hasPassed, id)
	}
	if id != s.next {
		close(s.moved)
		s.next, s.moved = id, make(chan struct{})
	}
}

// await returns once all requests before id have passed, or been given up on.
func (s *sequence) await(ctx context.Context, id int64, timeout time.Duration) error {
	for ctx.Err() == nil {
		s.mu.Lock()
		_, isKnown := s.hasPassed[id]
		awaited, moved := s.next, s.moved
		s.mu.Unlock()
		if !isKnown || awaited >= id {
			break
		}
		select {
		case <-moved:
		case <-ctx.Done():
		case <-time.After(timeout):
			s.giveUpOn(awaited)
		}
	}
	return ctx.Err()
}

// giveUpOn skips the gap that begins at id, unless that request has arrived.
func (s *sequence) giveUpOn(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, hasArrived := s.hasPassed[id]; !hasArrived && id == s.next && len(s.hasPassed) > 0 {
		s.gaveUpAt = time.Now()
		s.moveTo(slices.Min(slices.Collect(maps.Keys(s.hasPassed))))
	}
}
