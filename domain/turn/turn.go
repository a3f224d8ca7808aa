// Package turn holds the rules of a turn and of the calls in it: approval,
// offer, claim, lease, Stop, settlement and resolution.
package turn

import (
	"cmp"
	"slices"

	"github.com/benbjohnson/immutable"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Turn is the state of one turn. The zero Turn has not been opened.
type Turn struct {
	// Opened is nil until the turn opens.
	Opened *events.TurnOpened

	stopped     *events.TurnStopped
	ended, idle bool
	// lastActive is when the turn opened, or last settled a call.
	lastActive onceward.Instant
	// latest is the call that changed last. It overrides its entry in others, so
	// that a run of events on one call copies no part of the map.
	latest      *Call
	others      *immutable.Map[string, *Call]
	all, active int
	// files is by call key, and nil until the first upload.
	files *immutable.Map[string, Files]
	// beforeLine holds, in submit order, the keys of the open calls that name a
	// slot and have not joined its line yet.
	beforeLine []string
}

// State says whether the turn takes calls.
func (t Turn) State() onceward.TurnState {
	switch {
	case t.stopped != nil:
		return onceward.TurnIsStopped
	case t.ended:
		return onceward.TurnIsEnded
	default:
		return onceward.TurnIsOpen
	}
}

// Len returns the number of calls that were ever submitted to the turn.
func (t Turn) Len() int { return t.all }

// Call returns the call with that key, or nil.
func (t Turn) Call(key string) *Call {
	if t.latest == nil || t.latest.Key == key {
		return t.latest
	}
	call, _ := t.others.Get(key)
	return call
}

// Calls returns, in submit order, the calls that match.
func (t Turn) Calls(match func(*Call) bool) []*Call {
	if t.latest == nil {
		return nil
	}
	var matched []*Call
	for each := t.others.Set(t.latest.Key, t.latest).Iterator(); !each.Done(); {
		if _, call, _ := each.Next(); match(call) {
			matched = append(matched, call)
		}
	}
	slices.SortFunc(matched, func(a, b *Call) int { return cmp.Compare(a.order, b.order) })
	return matched
}

// Evolve returns the turn after one more of its events.
func (t Turn) Evolve(e events.Event) Turn {
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		t.Opened, t.others, t.lastActive = data, immutable.NewMap[string, *Call](nil), e.Time
		if !data.Stopped {
			t.stopped = nil
		}
	case *events.TurnStopped:
		t.stopped = data
	case *events.TurnEnded:
		t.ended = true
	case *events.TurnIdled:
		t.idle = true
	case *events.TurnResumed:
		t.idle = false
	case *events.CallSubmitted:
		call := NewCall(t.Opened, e)
		call.order = t.Len()
		t = t.with(call)
		t.all, t.active = t.all+1, t.active+1
		if data.Slot != "" {
			t.beforeLine = append(slices.Clip(t.beforeLine), data.Key)
		}
	case *events.CallFileAdded:
		t = t.withFile(data)
	case events.CallData:
		t = t.evolveCall(data.CallKey(), e)
	}
	return t
}

func (t Turn) evolveCall(key string, e events.Event) Turn {
	before := t.Call(key)
	after := before.Evolve(e)
	t = t.with(after)
	t.lastActive = max(t.lastActive, after.SettledAt)
	switch was, is := before.isActive(), after.isActive(); {
	case was && !is:
		t.active--
	case is && !was:
		t.active++
	}
	if before.isBeforeLine() && !after.isBeforeLine() {
		t.beforeLine = slices.DeleteFunc(slices.Clone(t.beforeLine), func(k string) bool { return k == key })
	}
	return t
}

func (t Turn) with(call *Call) Turn {
	if t.latest != nil && t.latest.Key != call.Key {
		t.others = t.others.Set(t.latest.Key, t.latest)
	}
	t.latest = call
	return t
}

// stoppedFor reports whether a Stop stands that binds a turn opened by owner.
func (t Turn) stoppedFor(owner string) bool {
	return t.stopped != nil && (t.stopped.Owner == "" || t.stopped.Owner == owner)
}
