// Package invariants checks that a run of events breaks no rule of a turn, a call, a
// slot or a device. It shares no code with package domain, so that a fault there
// cannot vouch for itself, and of what is no longer open it remembers only a hash.
package invariants

import (
	"errors"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// Checker checks events in log order. Where it is shown only part of the log, it
// applies every rule that does not depend on the rest.
type Checker struct {
	whole bool
	// midway is set if streams may have begun before the first event shown, and
	// sampled if a turn's other calls are left out.
	midway, sampled bool
	since           onceward.Instant

	turns     map[string]*turn
	slots     map[string]*slot
	devices   map[string]*device
	forgotten forgotten
}

// NewChecker returns a Checker for the events of a scope.
func NewChecker(scope api.ExportScope) *Checker {
	return &Checker{
		whole: scope.IsWhole(), midway: !scope.Since.IsZero(), sampled: scope.Call != "", since: onceward.InstantOf(scope.Since),
		turns: map[string]*turn{}, slots: map[string]*slot{}, devices: map[string]*device{}, forgotten: newForgotten(),
	}
}

var errWrongStream = errors.New("its stream holds no such events")

// Check returns the rule that e breaks, if it breaks one. Do not go on after that.
func (c *Checker) Check(e events.Event) error {
	// A partial export lacks a Stop that came first, so a turn may begin with an opening at version 2.
	if _, opens := e.Data.(*events.TurnOpened); (e.Version == 1 || opens) && c.forgotten.has(e.Stream) {
		return errors.New("its stream begins a second time")
	}
	switch kind, id := e.Stream.Split(); kind {
	case events.Turns:
		return c.checkTurn(id, e)
	case events.Slots:
		return c.checkSlot(id, e)
	case events.Devices:
		return c.checkDevice(id, e)
	default:
		return nil
	}
}

// UserOf returns the user whose content e holds, if that is known. Call it before Check, which may forget the turn.
func (c *Checker) UserOf(e events.Event) string {
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		return data.User
	case *events.DeviceRegistered:
		return data.User
	case *events.KeyCreated:
		return data.User
	}
	if kind, id := e.Stream.Split(); kind == events.Turns && c.turns[id] != nil && c.turns[id].opened != nil {
		return c.turns[id].opened.User
	}
	return ""
}

// place is how far a stream has come.
type place struct {
	version int64
	time    onceward.Instant
}

func (p *place) advance(e events.Event, maySkip bool) error {
	switch {
	case e.Version <= p.version, e.Version > p.version+1 && !maySkip:
		return fmt.Errorf("it is version %d of its stream, where %d is due", e.Version, p.version+1)
	case e.Time < p.time:
		return errors.New("time goes back in its stream")
	}
	*p = place{e.Version, e.Time}
	return nil
}

type device struct {
	place
	user string
}

func (c *Checker) checkDevice(id string, e events.Event) error {
	d := c.devices[id]
	if d == nil {
		if e.Version > 1 && !c.midway {
			return errors.New("the device is revoked, or never registered")
		}
		d = &device{place: place{version: e.Version - 1}}
		c.devices[id] = d
	}
	var user string
	switch data := e.Data.(type) {
	case *events.DeviceRegistered:
		user = data.User
	case *events.DeviceRevoked:
		if user = data.User; e.Version == 1 {
			return errors.New("the device never registered")
		}
		delete(c.devices, id)
		c.forgotten.add(e.Stream)
	default:
		return errWrongStream
	}
	if d.user != "" && d.user != user {
		return errors.New("the device is another user's")
	}
	d.user = user
	return d.advance(e, false)
}

// require returns an error that says otherwise, unless the rule holds.
func require(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}
