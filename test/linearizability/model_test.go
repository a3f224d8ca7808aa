package linearizability

import (
	"fmt"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// A round has two turns of three calls. The first call of each turn needs no
// slot, and the rest share one. No deadline comes within a round.
const (
	turns        = 2
	callsPerTurn = 3
	calls        = turns * callsPerTurn
)

func turnOf(call int) int     { return call / callsPerTurn }
func needsSlot(call int) bool { return call%callsPerTurn != 0 }

// nameOf is one character, so that a line of calls is a string.
func nameOf(call int) string { return fmt.Sprint(call) }

type verb string

const (
	submit   verb = "submit"
	claim    verb = "claim"
	renew    verb = "renew"
	complete verb = "complete"
	readCall verb = "read call"
	stopCall verb = "stop call"
	stopTurn verb = "stop turn"
	readSlot verb = "read slot"
	hold     verb = "hold"
	release  verb = "release"
)

// request is one operation. who stands for an execution token, or for the id of a run that holds the slot.
type request struct {
	verb verb
	call int
	who  string
}

// answer is the code of a refusal, or a few words for a success.
type answer string

const (
	ok answer = "ok"
	// unheard stands for a request that may take effect at any later time, or never.
	unheard answer = "unheard"
)

type callState struct {
	state   onceward.State // empty until it is submitted
	token   string
	outcome onceward.Outcome
	// reported is set once the runner has reported, and turnedAway if the slot was busy.
	reported, turnedAway bool
}

func (c callState) mayStillRun() bool { return c.outcome == onceward.OutcomeUnknown && !c.reported }

// state is the whole deployment, as if it were one variable.
type state struct {
	calls   [calls]callState
	stopped [turns]bool
	// line holds the call that has the slot, then those that wait.
	line     string
	external string
}

// model allows one thing to lag: a turn hears of its slot's verdict at some later time.
func model() porcupine.Model {
	return (&porcupine.NondeterministicModel{
		Init: func() []any { return []any{state{}} },
		Step: func(before, input, output any) (after []any) {
			for _, s := range before.(state).afterAnyHandOffs() {
				if said := s.do(input.(request)); said == output || output == unheard {
					after = append(after, s)
				}
			}
			return after
		},
	}).ToModel()
}

func (s state) afterAnyHandOffs() []state {
	possible := []state{s}
	for i, c := range s.calls {
		admitted := strings.HasPrefix(s.line, nameOf(i))
		if c.state != onceward.Queued || !admitted && !c.turnedAway {
			continue
		}
		for _, next := range possible {
			if admitted {
				next.calls[i].state = onceward.Offered
			} else {
				next.abandon(i)
			}
			possible = append(possible, next)
		}
	}
	return possible
}

func (s *state) do(r request) answer {
	c := &s.calls[r.call]
	switch r.verb {
	case submit:
		return s.submit(r.call)
	case claim:
		return s.claim(r.call, r.who)
	case renew:
		return okOr(c.state == onceward.Running && c.token == r.who, onceward.CodeLeaseLost)
	case complete:
		return s.complete(r.call, r.who)
	case stopTurn:
		return s.stop(turnOf(r.call))
	case readSlot:
		return s.showSlot()
	case hold:
		if s.line == "" && s.external == "" {
			s.external = r.who
		}
		return okOr(s.external == r.who, onceward.CodeSlotTaken)
	case release:
		if s.external == r.who {
			s.external = ""
		}
		return ok
	case stopCall:
		s.abandon(r.call)
	}
	if c.state == "" {
		return answer(onceward.CodeNotFound)
	}
	return showCall(c.state, c.outcome, c.reported)
}

func okOr(allowed bool, refusal onceward.Code) answer {
	if allowed {
		return ok
	}
	return answer(refusal)
}

func (s *state) submit(call int) answer {
	switch c := &s.calls[call]; {
	case c.state != "":
	case s.stopped[turnOf(call)]:
		return answer(onceward.CodeTurnClosed)
	case !needsSlot(call):
		c.state = onceward.Offered
	case s.external != "":
		c.state, c.turnedAway = onceward.Queued, true
	default:
		c.state, s.line = onceward.Queued, s.line+nameOf(call)
	}
	return ok
}

func (s *state) claim(call int, token string) answer {
	c := &s.calls[call]
	switch {
	case c.state == "":
		return answer(onceward.CodeNotFound)
	case s.stopped[turnOf(call)]:
		return answer(onceward.CodeTurnClosed)
	case c.state == onceward.Offered:
		c.state, c.token = onceward.Running, token
	}
	return okOr(c.state == onceward.Running && c.token == token, onceward.CodeNotWaiting)
}

func (s *state) complete(call int, token string) answer {
	c, receipt := &s.calls[call], api.Duplicate
	switch {
	case c.token != token:
		return answer(onceward.CodeNotFound)
	case c.state == onceward.Running:
		c.state, c.outcome, receipt = onceward.Settled, onceward.Succeeded, api.Recorded
	case c.outcome == onceward.OutcomeUnknown:
		receipt = api.Superseded
	}
	c.reported = true
	s.leave(call)
	return answer(receipt)
}

// stop answers with its receipt: the calls that may still be running.
func (s *state) stop(turn int) answer {
	s.stopped[turn] = true
	var unconfirmed []string
	for call := turn * callsPerTurn; turnOf(call) == turn; call++ {
		if s.abandon(call); s.calls[call].mayStillRun() {
			unconfirmed = append(unconfirmed, nameOf(call))
		}
	}
	return showStop(unconfirmed)
}

func (s *state) abandon(call int) {
	switch c := &s.calls[call]; c.state {
	case onceward.Running:
		c.state, c.outcome = onceward.Settled, onceward.OutcomeUnknown
	case onceward.Queued, onceward.Offered:
		c.state, c.outcome = onceward.Settled, onceward.NotStarted
		s.leave(call)
	}
}

func (s *state) leave(call int) { s.line = strings.Replace(s.line, nameOf(call), "", 1) }

func (s *state) showSlot() answer {
	switch {
	case s.external != "":
		return showSlot(onceward.OwnedExternally, s.external)
	case s.line == "":
		return showSlot("", "")
	case s.calls[s.line[0]-'0'].mayStillRun():
		return showSlot(onceward.OwnedInterrupted, s.line)
	default:
		return showSlot(onceward.OwnedByCall, s.line)
	}
}

func showSlot(kind onceward.OwnerKind, line string) answer { return answer(string(kind) + ":" + line) }

func showStop(unconfirmed []string) answer { return answer(fmt.Sprint("stopped", unconfirmed)) }

func showCall(state onceward.State, outcome onceward.Outcome, reported bool) answer {
	return answer(fmt.Sprintf("%s %s reported=%t", state, outcome, reported))
}
