package live

import "github.com/onceward/onceward"

// Usage is what one agent key has open.
type Usage struct{ Turns, Calls int }

// UsageOf returns what an agent key has open. Idle turns do not count.
func (v *View) UsageOf(agent string) Usage {
	usage, _ := lookUp(v, &v.usage, agent)
	return usage
}

// HasOpenCall reports whether any call of the turn is open.
func (v *View) HasOpenCall(turn string) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return len(v.openCalls[turn]) > 0
}

func (v *View) addUsage(agent string, more Usage) {
	if agent != "" {
		sum := Usage{v.usage[agent].Turns + more.Turns, v.usage[agent].Calls + more.Calls}
		put(v.usage, agent, sum, sum != Usage{})
	}
}

// countOpen takes in a call that has just been submitted or settled.
func (v *View) countOpen(call *Call) {
	turn := call.TurnID()
	if call.IsOpen() {
		v.openCalls.add(turn, call.ID)
		v.addUsage(call.Turn.Owner, Usage{Calls: 1})
		v.setIdleAt(turn, 0)
		return
	}
	v.openCalls.remove(turn, call.ID)
	v.addUsage(call.Turn.Owner, Usage{Calls: -1})
	if len(v.openCalls[turn]) == 0 && v.Turns[turn] != nil {
		v.setIdleAt(turn, call.SettledAt.Add(onceward.IdleAfter))
	}
}

func (v *View) setIdleAt(turn string, at onceward.Instant) {
	v.reschedule(Task{v.IdleAt[turn], IdleTurn, turn}, Task{at, IdleTurn, turn})
	put(v.IdleAt, turn, at, at != 0)
}
