package live

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// Chat names the calls that keep an order among themselves.
type Chat struct{ Device, ID string }

// ChatOf returns the chat of a turn.
func ChatOf(opened *events.TurnOpened) Chat { return Chat{opened.Device, opened.Chat} }

// line is the open calls of a chat that have an Order.
type line struct {
	calls
	held int
}

// LineupOf returns the lineup of a chat's calls that were submitted at since or later.
func (v *View) LineupOf(chat Chat, since onceward.Instant) (lineup turn.Lineup) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if l := v.lines[chat]; l != nil {
		l.Reverse(func(_ events.Position, call *Call) bool {
			lineup.Add(call.Call) // the order matters only to the kind of Blocker
			return call.SubmittedAt >= since
		})
	}
	return lineup
}

// NewBlocker returns what holds a call up, if its turn has yet to be told.
func (v *View) NewBlocker(id string) (turn.Blocker, bool) { return lookUp(v, &v.newBlockers, id) }

// putInLine replaces before, which may be nil, in the line of its chat.
func (v *View) putInLine(before, after *Call) {
	if after.Order == "" || !after.IsOpen() && (before == nil || !before.IsOpen()) {
		return
	}
	chat := ChatOf(after.Turn)
	l := v.lines[chat]
	if l == nil {
		l = &line{}
	}
	if before != nil && before.Held != nil {
		l.held--
		v.setNewBlocker(after.ID, turn.Nothing, false)
	}
	if after.Held != nil {
		l.held++
	}
	if after.IsOpen() {
		l.Set(after.Submitted, after)
	} else {
		l.Delete(after.Submitted)
	}
	put(v.lines, chat, l, l.Len() > 0)
	put(v.changedLines, chat, l, l.held > 0)
}

// reviewLines schedules a task for each held call whose blocker has changed. It runs
// once a batch, so that a long line is not read again for each of its events.
func (v *View) reviewLines() {
	for chat, l := range v.changedLines {
		var lineup turn.Lineup
		for _, call := range l.Scan {
			if blocker := lineup.Add(call.Call); call.Held != nil {
				v.setNewBlocker(call.ID, blocker, blocker != call.HeldBy())
			}
		}
		delete(v.changedLines, chat)
	}
}

func (v *View) setNewBlocker(id string, blocker turn.Blocker, isNew bool) {
	task := Task{AtOnce, FollowOrder, id}
	if isNew {
		v.reschedule(Task{}, task)
	} else if _, was := v.newBlockers[id]; was {
		v.reschedule(task, Task{})
	}
	put(v.newBlockers, id, blocker, isNew)
}
