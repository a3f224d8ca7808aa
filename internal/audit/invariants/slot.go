package invariants

import (
	"cmp"
	"slices"

	"github.com/onceward/onceward/events"
)

type slot struct {
	place
	// unsure is set while the owner, or the head of the line, may be one that was not shown.
	unsure bool
	// call and execution name the owner.
	call, execution string
	line            []string
}

func (s *slot) isFree() bool { return s.call == "" && s.execution == "" }

func (c *Checker) checkSlot(name string, e events.Event) error {
	s := c.slots[name]
	if s == nil { // a free slot is forgotten
		s = &slot{place: place{version: e.Version - 1}, unsure: !c.whole && e.Version > 1}
		c.slots[name] = s
	}
	if e.Version > s.version+1 && !c.whole {
		*s = slot{place: s.place, unsure: true}
	}
	if err := s.advance(e, !c.whole); err != nil {
		return err
	}
	unsure := s.unsure
	if err := s.move(e.Data); err != nil && !unsure {
		return err
	}
	if s.isFree() && len(s.line) == 0 {
		delete(c.slots, name)
		c.forgotten.add(e.Stream)
	}
	return nil
}

func (s *slot) move(data events.Data) error {
	was := *s
	switch e := data.(type) {
	case *events.SlotJoined:
		s.line = append(s.line, e.Call)
		return require(e.Call != was.call && !slices.Contains(was.line, e.Call), "the call is in the line already")
	case *events.SlotLeft:
		s.line = slices.DeleteFunc(s.line, func(call string) bool { return call == e.Call })
		return require(len(s.line) < len(was.line), "the call is not in the line")
	case *events.SlotTurnedAway:
		return require(!s.isFree(), "the slot is free")
	case *events.SlotAdmitted:
		first := len(s.line) > 0 && s.line[0] == e.Call
		if s.call, s.execution = e.Call, ""; first {
			s.line, s.unsure = s.line[1:], false // all who came earlier are gone
		}
		return cmp.Or(require(was.isFree(), "the slot has an owner"), require(first, "the call is not the first in line"))
	case *events.SlotInterrupted:
		s.execution = e.Execution
		return require(s.call == e.Call, "the call does not hold the slot")
	case *events.SlotHeld:
		*s = slot{place: s.place, execution: e.Execution}
		return require(was.call == "" && len(was.line) == 0 && (was.isFree() || was.execution == e.Execution), "the slot is in use")
	case *events.SlotFollowed, *events.SlotStatusRead, *events.SlotExecutionSettled:
		return require(s.call != "" && s.execution != "", "no detached execution holds the slot")
	case *events.SlotReleased:
		s.call, s.execution = "", ""
		return require(!was.isFree() && was.call == e.Call && was.execution == e.Execution, "it does not name the owner")
	default:
		return errWrongStream
	}
}
