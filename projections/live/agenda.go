package live

import (
	"cmp"

	"github.com/onceward/onceward"
)

// Task is a command that the log calls for at a time. It stays on the agenda
// until an event makes it needless, so a crash can delay it but never lose it.
type Task struct {
	At   onceward.Instant
	Kind TaskKind
	// ID names the call, slot, turn, key, session, pairing, sign-in or erasure.
	ID string
}

// TaskKind is what a Task asks for.
type TaskKind string

// The kinds of tasks.
const (
	ExpireCall      TaskKind = "expire_call"
	HeedSlot        TaskKind = "heed_slot"    // offer or settle a call as its slot decided
	FollowOrder     TaskKind = "follow_order" // tell a held call what holds it up now
	AdvanceSlot     TaskKind = "advance_slot"
	ReadStatus      TaskKind = "read_status"
	IdleTurn        TaskKind = "idle_turn"
	EndRevokedTurn  TaskKind = "end_revoked_turn"
	ExpireSession   TaskKind = "expire_session"
	RevokeSession   TaskKind = "revoke_session"
	RevokeKey       TaskKind = "revoke_key"        // of an agent that was connected from a revoked device
	StopRevokedTurn TaskKind = "stop_revoked_turn" // of a revoked agent key
	ExpireSignIn    TaskKind = "expire_sign_in"
	ExpirePairing   TaskKind = "expire_pairing"
	FinishErasure   TaskKind = "finish_erasure"
)

// AtOnce is the time of a task that follows from another event rather than from the clock.
const AtOnce onceward.Instant = 1

func (t Task) before(other Task) bool {
	if t.At != other.At {
		return t.At < other.At
	}
	return cmp.Or(cmp.Compare(t.Kind, other.Kind), cmp.Compare(t.ID, other.ID)) < 0
}

// Agenda passes visit each task in order of time, until it returns false. The view is locked meanwhile.
func (v *View) Agenda(visit func(Task) bool) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	v.agenda.Scan(visit)
}

// IsPending reports whether the task is still on the agenda.
func (v *View) IsPending(task Task) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	_, pending := v.agenda.Get(task)
	return pending
}

// reschedule replaces one task by another. A task without a time is none.
func (v *View) reschedule(was, is Task) {
	if was == is {
		return
	}
	if was.At != 0 {
		v.agenda.Delete(was)
	}
	if is.At != 0 {
		v.agenda.Set(is)
		if v.soonest == 0 || is.At < v.soonest {
			v.soonest = is.At
		}
	}
}
