package simulation

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// promise names what a violation breaks.
type promise string

const (
	atMostOnce  promise = "1 (at most once)"
	settles     promise = "2 (one settlement, by its deadline)"
	honest      promise = "3 (honest settlements)"
	resolves    promise = "4 (unknown outcomes are resolved)"
	consented   promise = "5 (approval and Stop)"
	oneHolder   promise = "6 (one holder a slot, in arrival order)"
	rebuildable promise = "7 (acknowledged is stored, and views can be rebuilt)"
	leases      promise = "of offers and leases"
	noErrors    promise = "of no unexpected errors"
)

// history is what really happened in a run, beside what the log says of it. It
// reads events by itself, sharing no rule with the code that it judges.
type history struct {
	began time.Time
	// pending counts the work and the messages that are still under way.
	pending atomic.Int64

	mu    sync.Mutex
	codec events.Codec
	log   []events.Event
	times map[events.Stream]onceward.Instant
	turns map[string]*turnRecord
	calls []*callRecord // in submit order
	// revoked and localOnly are sets of devices.
	revoked, localOnly map[string]bool
	slot               slotRecord
	actions            []*action
	intents            map[string]*intent
	leftovers          map[string]*leftover

	storyMu sync.Mutex
	story   []line
	counts  map[string]int
	// violation is the first. It ends the run.
	violation string
	abort     func()
}

// line is one thing that happened.
type line struct {
	at          time.Duration
	what, about string
}

// intent is what the backend asked for, and what the user said to it.
type intent struct {
	api.Submit
	work
	allowed, allowedLocally, remembered bool
	// judgedIn holds the folders in which a desktop has looked at the call.
	judgedIn []string
}

// action is one real effect.
type action struct {
	id string
	// on is nil for the backend.
	on           *computer
	began, ended time.Time
	// outcome is empty if it was cut short.
	outcome       onceward.Outcome
	onSlot, slept bool
}

func newHistory(abort func()) *history {
	return &history{
		began: time.Now(), abort: abort, codec: events.NewCodec(events.Catalogue()), times: map[events.Stream]onceward.Instant{},
		turns: map[string]*turnRecord{}, revoked: map[string]bool{}, intents: map[string]*intent{}, counts: map[string]int{},
		localOnly: map[string]bool{}, leftovers: map[string]*leftover{}, slot: slotRecord{cutShort: map[string]events.Release{}},
	}
}

func (h *history) note(what, about string) {
	h.storyMu.Lock()
	defer h.storyMu.Unlock()
	h.counts[what]++
	h.story = append(h.story, line{time.Since(h.began), what, about})
}

func (h *history) expect(holds bool, p promise, format string, args ...any) {
	if holds {
		return
	}
	h.storyMu.Lock()
	defer h.storyMu.Unlock()
	if h.violation == "" {
		h.violation = fmt.Sprintf("promise %s is broken at %s: %s", p, time.Since(h.began), fmt.Sprintf(format, args...))
		h.abort()
	}
}

func (h *history) String() string {
	var text strings.Builder
	for _, l := range h.story {
		fmt.Fprintf(&text, "%12.9f %s %s\n", l.at.Seconds(), l.what, l.about)
	}
	return text.String()
}

func (h *history) head() events.Position {
	h.mu.Lock()
	defer h.mu.Unlock()
	return events.Position(len(h.log))
}

func (h *history) upTo(position events.Position) []events.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.expect(int(position) <= len(h.log), rebuildable, "a view is at position %d, past the log's end", position)
	return h.log[:min(int(position), len(h.log))]
}

func (h *history) intend(id string, submit api.Submit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intents[id] = &intent{Submit: submit}
	h.expect(api.Unmarshal(submit.Args, &h.intents[id].work) == nil, noErrors, "the arguments of %s are not JSON", id)
}

func (h *history) judged(id, folder string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intents[id].judgedIn = append(h.intents[id].judgedIn, folder)
}

// consent notes an answer as it is given, whether or not it arrives.
func (h *history) consent(id string, decision onceward.Decision, local bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := h.intents[id]; decision != onceward.Skip {
		i.allowed, i.allowedLocally, i.remembered = true, i.allowedLocally || local, i.remembered || decision != onceward.Allow
	}
}

// begin counts the start of a call's real effect.
func (h *history) begin(id string, on *computer, folder string) *action {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.checkStart(id, on, folder)
	return h.add(&action{id: id, on: on, onSlot: h.intents[id].Slot != ""})
}

func (h *history) beginExternal(execution string) *action {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.add(&action{id: execution, onSlot: true})
}

func (h *history) add(a *action) *action {
	h.note("effect", a.id)
	a.began, h.actions = time.Now(), append(h.actions, a)
	return a
}

func (h *history) end(a *action, outcome onceward.Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note("effect over", a.id)
	a.ended, a.outcome = time.Now(), outcome
}

func (h *history) hasEnded(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.actionOf(id).ended.IsZero()
}

func (h *history) owns(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.slot.owner == id
}

func (h *history) callIDs() (ids []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.calls {
		ids = append(ids, c.id)
	}
	return ids
}

func (h *history) actionOf(id string) *action {
	for _, a := range h.actions {
		if a.id == id {
			return a
		}
	}
	return nil
}

func (h *history) callOf(id string) *callRecord {
	for _, c := range h.calls {
		if c.id == id {
			return c
		}
	}
	return nil
}
