package live

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/onceward/onceward/events"
)

// callsByUser keeps a query of one user from reading the calls of others. The empty user has everyone's.
type callsByUser map[string]*calls

func (x callsByUser) of(user string) *calls {
	if found := x[user]; found != nil {
		return found
	}
	return &calls{}
}

func (x callsByUser) add(call *Call) {
	for _, user := range [...]string{"", call.Turn.User} {
		x[user] = x.of(user)
		x[user].Set(call.Submitted, call)
	}
}

func (x callsByUser) remove(call *Call) {
	for _, user := range [...]string{"", call.Turn.User} {
		left := x.of(user)
		left.Delete(call.Submitted)
		put(x, user, left, left.Len() > 0)
	}
}

// ListCalls returns a user's calls, or everyone's if user is empty, that are open or may
// still be running and that match. They are in submit order. match runs while the view is locked.
func (v *View) ListCalls(user string, match func(*Call) bool) []*Call {
	v.mu.RLock()
	defer v.mu.RUnlock()
	matched := take(v.unconfirmed.of(user).Scan, math.MaxInt, match)
	for turn := range v.turnsOfUser(user) {
		for id := range v.openCalls[turn] {
			if call := v.Calls[id]; match(call) {
				matched = append(matched, call)
			}
		}
	}
	slices.SortFunc(matched, bySubmit)
	return matched
}

// Unconfirmed is ListCalls for the settled ones alone.
func (v *View) Unconfirmed(user string, match func(*Call) bool) []*Call {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return take(v.unconfirmed.of(user).Scan, math.MaxInt, match)
}

// Undecided returns, in submit order, up to limit matching calls of a user, or of anyone if user is
// empty, that await approval and were submitted after position. match runs while the view is locked.
func (v *View) Undecided(user string, position events.Position, limit int, match func(*Call) bool) []*Call {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return take(func(visit func(events.Position, *Call) bool) { v.undecided.of(user).Ascend(position+1, visit) }, limit, match)
}

// MatchingTurns returns, in any order, the ids of those of ListTurns that match. match runs while the view is locked.
func (v *View) MatchingTurns(user string, match func(*events.TurnOpened) bool) (ids []string) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	for id := range v.turnsOfUser(user) {
		if match(v.Turns[id]) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (v *View) turnsOfUser(user string) iter.Seq[string] {
	if user == "" {
		return maps.Keys(v.Turns)
	}
	return maps.Keys(v.turnsOf[user])
}
