package invariants

import (
	"cmp"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// stage is a set of the stages that a call may be in: one, unless it was first seen midway.
type stage uint16

const (
	submitted stage = 1 << iota
	asking
	declined
	held
	inLine
	offered
	handedOver
	running
	lapsed
	unconfirmed
	leftRunning
	over

	anyStage  = over - 1
	unclaimed = submitted | asking | declined | held | inLine | offered | handedOver
)

type call struct {
	stage stage
	// terms is nil for a call that was first seen midway.
	terms *events.CallSubmitted
	// approved is set if the call may go on, and answered if that is by a person's answer.
	approved, answered bool
	behind, handedOver bool
	// eitherRunner is set if a restored backup cannot show whether it was handed over.
	eitherRunner bool
	// returned is set from when the device gave the call back until it has been allowed to go on.
	returned bool
	// holdsSlot is set once it has been offered, and leaves for as long as its processes outlive it.
	holdsSlot, leaves bool
	// deadline ends the present stage. It is zero if that is not known.
	deadline onceward.Instant
}

func (k *call) move(t *turn, e events.Event) error {
	was := *k
	from := func(stages stage, otherwise string) error { return require(was.stage&stages != 0, otherwise) }
	inTime := require(was.deadline == 0 || e.Time < was.deadline, "it comes after the call's deadline")
	approved := require(k.approved, "the call has not been approved")
	itsTurn := require(!k.behind, "the call is behind another of its chat")
	switch data := e.Data.(type) {
	case *events.CallApprovalRequested:
		k.stage, k.deadline, k.approved = asking, e.Time.Add(data.Window), false
		return cmp.Or(from(submitted, "the call is past approval"), require(k.terms == nil || !was.approved || was.returned, "the call needs no approval"))
	case *events.CallAssessed:
		return cmp.Or(require(was.stage&asking != 0 || was.returned, "the call does not await approval"), require(k.mayRun(t, e.Actor), "the assessment is not its device's"))
	case *events.CallDecided:
		if k.stage, k.deadline, k.approved = submitted, 0, data.Decision != onceward.Skip; !k.approved {
			k.stage = declined
		}
		k.returned, k.answered = false, data.By != onceward.ApprovedByGrant
		byGrant := was.stage == submitted && (!was.approved || was.returned) && data.By == onceward.ApprovedByGrant
		return cmp.Or(require(byGrant || was.stage&asking != 0, "the call does not await approval"), inTime)
	case *events.CallHeld:
		k.stage = held
		return cmp.Or(approved, from(submitted|held, "the call is past its turn in its chat"), require(k.terms == nil || k.behind, "the call is behind no other"))
	case *events.CallReleased:
		k.stage, k.behind = submitted, false
		return from(held, "the call is not held")
	case *events.CallQueued:
		k.stage = inLine
		return cmp.Or(approved, from(submitted, "the call is past the line"), require(k.terms == nil || k.terms.Slot != "", "the call names no slot"))
	case *events.CallOffered:
		k.stage, k.deadline, k.returned, k.holdsSlot = offered, e.Time.Add(data.Window), false, true
		return cmp.Or(approved, itsTurn, from(was.beforeOffer(), "the call is not ready to be offered"))
	case *events.CallHandedOver:
		k.stage, k.deadline, k.handedOver = handedOver, e.Time.Add(data.Window), true
		return cmp.Or(approved, itsTurn, from(k.beforeOffer()|offered, "the call is not waiting for its device"),
			require(k.terms == nil || k.terms.Fallback == onceward.FallbackBackend, "the call has no fallback"))
	case *events.CallClaimed:
		k.stage, k.deadline = running, e.Time.Add(data.Lease)
		return cmp.Or(from(offered|handedOver, "the call is not on offer"), inTime, require(k.mayRun(t, e.Actor), "the claim is not its runner's"))
	case *events.CallReturned:
		// A call that nobody has answered cannot go on without an answer.
		k.stage, k.deadline, k.returned, k.approved = submitted, 0, true, k.terms == nil || k.answered
		return cmp.Or(from(running, "the call is not running"), inTime, require(k.mayRun(t, e.Actor), "it is not its runner who returns it"))
	case *events.CallRenewed:
		k.stage, k.deadline = running, e.Time.Add(data.Lease)
		return cmp.Or(from(running, "the call is not running"), inTime)
	case *events.CallFileAdded:
		k.stage = running
		return cmp.Or(from(running, "the call is not running"), inTime, require(k.mayRun(t, e.Actor), "the upload is not its runner's"))
	case *events.CallLapsed:
		k.stage = lapsed
		return cmp.Or(from(running, "the call is not running"), require(e.Time >= was.deadline, "the lease has not run out"))
	case *events.CallSettled:
		if k.stage = k.afterReport(); data.Outcome == onceward.OutcomeUnknown && data.Report == nil {
			k.stage = unconfirmed
		}
		k.eitherRunner = data.Reason == onceward.Restored && (k.terms == nil || k.terms.Fallback == onceward.FallbackBackend)
		return cmp.Or(from(anyStage&^(unconfirmed|leftRunning), "the call is settled already"), was.checkHonest(t, e.Actor, data))
	case *events.CallResolved:
		k.stage = k.afterReport()
		return cmp.Or(from(unconfirmed, "the call has no unknown outcome to resolve"), require(k.mayRun(t, e.Actor), "the report is not its runner's"))
	case *events.CallCancelDelivered:
		k.stage = unconfirmed
		return cmp.Or(from(unconfirmed, "the call has no unknown outcome"), require(k.mayRun(t, e.Actor), "it is not its runner who has the cancel"))
	case *events.CallConfined:
		k.stage = was.stage & (running | unconfirmed)
		return cmp.Or(from(running|unconfirmed, "the call is not running"), require(k.mayRun(t, e.Actor), "the report is not its runner's"))
	case *events.CallLeftRunning:
		k.stage, k.leaves = was.stage&(running|unconfirmed), true
		return cmp.Or(from(running|unconfirmed, "the call is not running"), require(k.mayRun(t, e.Actor), "the report is not its runner's"))
	case *events.CallStopRequested:
		k.stage = leftRunning
		return from(leftRunning, "the call left nothing running")
	case *events.CallLeftoversEnded:
		k.stage = over
		return cmp.Or(from(leftRunning, "the call left nothing running"), require(k.mayRun(t, e.Actor), "the report is not its runner's"))
	default:
		return errWrongStream
	}
}

func (k *call) afterReport() stage {
	if k.leaves {
		return leftRunning
	}
	return over
}

func (k *call) beforeOffer() stage {
	switch {
	case k.terms == nil:
		return submitted | inLine
	case k.terms.Slot != "" && !k.holdsSlot:
		return inLine
	default:
		return submitted
	}
}

// mayRun reports whether actor is the bound device or, where the backend runs the call, no device.
func (k *call) mayRun(t *turn, actor string) bool {
	device, isDevice := strings.CutPrefix(actor, "device:")
	switch {
	case t.opened == nil:
		return true
	case t.opened.Device == "" || k.handedOver:
		return !isDevice
	case !isDevice:
		return k.eitherRunner
	default:
		return device == t.opened.Device
	}
}

// checkHonest holds a settlement to what the log, or the runner, can know.
func (k *call) checkHonest(t *turn, actor string, settled *events.CallSettled) error {
	switch {
	case settled.Report != nil:
		return cmp.Or(require(k.stage&running != 0, "a runner reports on a call that is not running"),
			require(k.mayRun(t, actor), "the report is not its runner's"),
			require((settled.Outcome == onceward.Succeeded) == (settled.Report.Status == onceward.StatusSuccess), "the outcome is not what the runner reported"))
	case settled.Outcome == onceward.NotStarted:
		return require(k.stage&unclaimed != 0 && settled.Reason != onceward.Restored, "it says not started of a call that may have run")
	case settled.Outcome == onceward.OutcomeUnknown:
		return require(k.stage&(running|lapsed) != 0 || settled.Reason == onceward.Restored, "it says unknown of a call that nobody claimed")
	default:
		return require(false, "it gives a result that no runner reported")
	}
}
