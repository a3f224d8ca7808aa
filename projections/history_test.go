package projections_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// history writes a made-up log, and keeps a plain model of what the views should then say.
type history struct {
	testing.TB
	log      store.Log
	codec    events.Codec
	random   *rand.Rand
	now      onceward.Instant
	versions map[string]int64
	turns    map[string]*events.TurnOpened
	unsent   []store.Append
	// calls are in submit order.
	calls []*modelCall
}

type modelCall struct {
	api.CallSummary
	owner string
	first int64
}

const dawn = onceward.Instant(1_700_000_000_000)

func newHistory(t testing.TB, log store.Log, seed uint64) *history {
	return &history{
		TB: t, log: log, codec: events.NewCodec(events.Catalogue()), random: rand.New(rand.NewPCG(seed, 0)), now: dawn,
		versions: map[string]int64{}, turns: map[string]*events.TurnOpened{},
	}
}

func (h *history) add(turn string, data events.Data) {
	stream := events.Turns.Stream(turn)
	if last := len(h.unsent) - 1; last < 0 || h.unsent[last].Stream != stream {
		if slices.ContainsFunc(h.unsent, func(a store.Append) bool { return a.Stream == stream }) || len(h.unsent) == 256 {
			h.commit()
		}
		h.unsent = append(h.unsent, store.Append{Stream: stream, Expected: h.versions[turn]})
	}
	h.versions[turn]++
	e, err := h.codec.Encode(events.Record{Stream: stream, Version: h.versions[turn], ID: ulid.Make(), Time: h.now, Actor: "server", Cause: "test"}, data)
	require.NoError(h, err)
	last := &h.unsent[len(h.unsent)-1]
	last.Records = append(last.Records, e.Record)
}

func (h *history) commit() {
	if len(h.unsent) > 0 {
		for _, appended := range h.log.Append(h.Context(), h.unsent) {
			require.NoError(h, appended.Err)
		}
	}
	h.unsent = nil
}

func (h *history) open(turn string, opened *events.TurnOpened) {
	h.turns[turn] = opened
	h.add(turn, opened)
}

func (h *history) submit(turn, tool string) *modelCall {
	key, opened := fmt.Sprint("k", h.versions[turn]), h.turns[turn]
	h.add(turn, &events.CallSubmitted{OfCall: events.OfCall{Key: key}, Tool: tool, Args: h.ref(), Budget: onceward.Hour})
	c := &modelCall{owner: opened.Owner, first: h.versions[turn], CallSummary: api.CallSummary{
		ID: turn + "." + key, Turn: turn, Key: key, ChatID: opened.Chat, Tool: tool, User: opened.User, DeviceID: opened.Device, State: onceward.Queued, SubmittedAt: h.now.Time(),
	}}
	h.calls = append(h.calls, c)
	return c
}

func (h *history) ref() events.Ref { return events.Ref{ID: ulid.Make(), Size: 100} }

// move takes a call to a state. outcome counts only if that is settled.
func (h *history) move(c *modelCall, to onceward.State, outcome onceward.Outcome) {
	of, report := events.OfCall{Key: c.Key}, &events.Report{Status: onceward.StatusSuccess, Result: h.ref()}
	switch {
	case c.State == onceward.Settled:
		h.add(c.Turn, &events.CallResolved{OfCall: of, Finding: onceward.FoundFinished, Report: report})
		c.Resolution = &api.ResolutionSummary{Finding: onceward.FoundFinished}
		c.Result, c.Unconfirmed = onceward.Succeeded, false
	case to == onceward.AwaitingApproval:
		h.add(c.Turn, &events.CallApprovalRequested{OfCall: of, Window: onceward.Hour})
	case to == onceward.Queued:
		h.add(c.Turn, &events.CallDecided{OfCall: of, Decision: onceward.Allow, By: onceward.ApprovedByUser})
	case to == onceward.Offered:
		h.add(c.Turn, &events.CallOffered{OfCall: of, Window: onceward.Minute})
	case to == onceward.HandedOver:
		h.add(c.Turn, &events.CallHandedOver{OfCall: of, Window: onceward.Minute})
	case to == c.State:
		h.add(c.Turn, &events.CallRenewed{OfCall: of, Lease: onceward.Minute})
	case to == onceward.Running:
		h.add(c.Turn, &events.CallClaimed{OfCall: of, Lease: onceward.Minute, TimeLeft: onceward.Hour})
	default:
		if outcome == onceward.OutcomeUnknown && c.State != onceward.Running { // only a claimed call can end so
			h.move(c, onceward.Running, "")
		}
		settled := &events.CallSettled{OfCall: of, Outcome: outcome, Report: report}
		if outcome == onceward.OutcomeUnknown || outcome == onceward.NotStarted {
			settled.Reason, settled.Report = onceward.Stopped, nil
		}
		h.add(c.Turn, settled)
		c.Settlement = &api.SettlementSummary{Outcome: outcome, Reason: settled.Reason, At: h.now.Time()}
		c.Result, c.Unconfirmed = outcome, outcome == onceward.OutcomeUnknown
	}
	c.State = to
}

func pick[T any](h *history, of ...T) T { return of[h.random.IntN(len(of))] }

func allStates() []onceward.State {
	return []onceward.State{onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running, onceward.Settled}
}

func allOutcomes() []onceward.Outcome {
	return []onceward.Outcome{onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown}
}

// wander adds random events, on a clock that sometimes steps back.
func (h *history) wander(steps int) {
	for range steps {
		h.now = h.now.Add(onceward.Millis(h.random.IntN(40_000) - 5_000))
		turn := fmt.Sprint("t", h.random.IntN(8))
		switch {
		case h.turns[turn] == nil:
			h.open(turn, &events.TurnOpened{User: pick(h, "ada", "bo 'b"), Device: pick(h, "", "d1", "d2"), Owner: pick(h, "", "agent1", "agent2"), Chat: pick(h, "c1", "c2")})
		case len(h.calls) == 0 || h.random.IntN(4) == 0:
			h.submit(turn, pick(h, "terminal", "read"))
		default:
			c := pick(h, h.calls[max(0, len(h.calls)-12):]...)
			if later := allStates()[slices.Index(allStates(), c.State):]; c.Settlement == nil || c.Unconfirmed {
				h.move(c, pick(h, later...), pick(h, allOutcomes()...))
			}
		}
	}
	h.commit()
}

// bustle adds calls of four events each, as 64 busy desktops do with turns of a given length.
func (h *history) bustle(count, perTurn int, remember bool) {
	const desktops = 64
	for round := 0; round*desktops < count; round++ {
		h.now += 8
		for d := range desktops {
			turn := fmt.Sprintf("busy%d-%d", d, round/perTurn)
			if round%perTurn == 0 {
				h.open(turn, &events.TurnOpened{User: fmt.Sprint("user", d), Device: fmt.Sprintf("0b0e7a52-7c1d-4f0e-9d55-%012d", d), Chat: turn})
			}
			c := h.submit(turn, pick(h, "terminal", "read"))
			h.move(c, onceward.Offered, "")
			h.move(c, onceward.Running, "")
			h.move(c, onceward.Settled, map[string]onceward.Outcome{"terminal": onceward.Succeeded, "read": onceward.Failed}[c.Tool])
			if round%perTurn == perTurn-1 {
				h.add(turn, &events.TurnEnded{Reason: onceward.TurnEnded})
				delete(h.turns, turn)
				delete(h.versions, turn)
			}
		}
		if !remember {
			h.calls = nil
		}
	}
	h.commit()
}

// matching is the list that the view should give.
func (h *history) matching(f api.CallFilter, user, owner string) (want []api.CallSummary) {
	is := func(asked, value string) bool { return asked == "" || asked == value }
	for _, c := range slices.Backward(h.calls) {
		outcome := cmp.Or(c.Settlement, &api.SettlementSummary{}).Outcome
		if is(f.User, c.User) && is(user, c.User) && is(owner, c.owner) && is(f.Device, c.DeviceID) && is(f.Turn, c.Turn) && is(f.Tool, c.Tool) &&
			is(string(f.State), string(c.State)) && is(string(f.Outcome), string(outcome)) && !c.SubmittedAt.Before(f.Since) &&
			is(f.ID, c.ID) && is(f.Chat, c.ChatID) && is(string(f.Reason), string(cmp.Or(c.Settlement, &api.SettlementSummary{}).Reason)) &&
			is(string(f.Result), string(c.Result)) && (c.Unconfirmed || !f.Unconfirmed) && (f.Until.IsZero() || c.SubmittedAt.Before(f.Until)) {
			want = append(want, c.CallSummary)
		}
	}
	return want
}
