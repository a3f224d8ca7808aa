package history

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// Show returns events as a history lists them.
func Show(all []events.Event) []api.HistoryEvent {
	shown := make([]api.HistoryEvent, len(all))
	for i, e := range all {
		shown[i] = api.HistoryEvent{
			ID: e.ID.String(), Type: e.Type, Position: int64(e.Position), Time: e.Time.Time(),
			Actor: e.Actor, Cause: e.Cause, Trace: e.Trace, Data: e.JSON,
			Summary: cmp.Or(ofCall(e.Data), ofSlot(e.Data), ofTurnOrDevice(e.Data), e.Type),
		}
	}
	return shown
}

func ofTurnOrDevice(data events.Data) string {
	switch e := data.(type) {
	case *events.TurnOpened:
		if e.Device == "" {
			return fmt.Sprintf("The turn opened for %s, unbound (%s)", e.User, spaced(e.UnboundReason))
		}
		return fmt.Sprintf("The turn opened for %s, bound to device %s", e.User, e.Device)
	case *events.TurnStopped:
		return "The turn was stopped"
	case *events.TurnIdled:
		return "The turn went idle"
	case *events.TurnResumed:
		return "The turn was resumed"
	case *events.TurnEnded:
		return fmt.Sprintf("The turn was closed (%s)", spaced(e.Reason))
	case *events.DeviceRegistered:
		return fmt.Sprintf("The device registered for %s under session %s", e.User, e.Session)
	case *events.DeviceRevoked:
		return "The device was revoked"
	default:
		return ""
	}
}

func ofCall(data events.Data) string {
	switch e := data.(type) {
	case *events.CallSubmitted:
		return fmt.Sprintf("%s was submitted to run %s within %s", e.Key, e.Tool, e.Budget.Duration())
	case *events.CallApprovalRequested:
		return fmt.Sprintf("%s asked for approval, for up to %s", e.Key, e.Window.Duration())
	case *events.CallAssessed:
		return e.Key + " was assessed by its device"
	case *events.CallDecided:
		return fmt.Sprintf("%s was answered %q by the %s", e.Key, spaced(e.Decision), e.By)
	case *events.CallHeld:
		if e.ForPerson {
			return e.Key + " waited for the answer to an earlier call of its chat"
		}
		return e.Key + " waited for an earlier call of its chat"
	case *events.CallReleased:
		return e.Key + " had no earlier call to wait for any more"
	case *events.CallQueued:
		return e.Key + " went to its slot's line"
	case *events.CallOffered:
		return fmt.Sprintf("%s was offered for %s", e.Key, e.Window.Duration())
	case *events.CallHandedOver:
		return fmt.Sprintf("%s was handed over to the backend for %s", e.Key, e.Window.Duration())
	case *events.CallClaimed:
		return fmt.Sprintf("%s was claimed under a lease of %s, with %s left", e.Key, e.Lease.Duration(), e.TimeLeft.Duration())
	case *events.CallReturned:
		return e.Key + " was given back unstarted, to be approved"
	case *events.CallRenewed:
		return fmt.Sprintf("%s had its lease renewed for %s", e.Key, e.Lease.Duration())
	case *events.CallFileAdded:
		return fmt.Sprintf("%s uploaded a file or folder of %d bytes", e.Key, e.Size)
	case *events.CallLapsed:
		return e.Key + " had its lease run out"
	case *events.CallSettled:
		if e.Reason == "" {
			return fmt.Sprintf("%s settled: %s", e.Key, spaced(e.Outcome))
		}
		return fmt.Sprintf("%s settled: %s (%s)", e.Key, spaced(e.Outcome), spaced(e.Reason))
	case *events.CallResolved:
		return fmt.Sprintf("%s was resolved by a late report: %s", e.Key, spaced(e.Finding))
	case *events.CallCancelDelivered:
		return fmt.Sprintf("%s had its cancel delivered, and counts as over after %s of silence", e.Key, e.Lease.Duration())
	case *events.CallConfined:
		return e.Key + " ran in a sandbox"
	case *events.CallLeftRunning:
		return e.Key + " left processes running"
	case *events.CallStopRequested:
		return e.Key + " was asked to stop what it left running"
	case *events.CallLeftoversEnded:
		return e.Key + " has nothing running any more"
	default:
		return ""
	}
}

func ofSlot(data events.Data) string {
	switch e := data.(type) {
	case *events.SlotJoined:
		return e.Call + " joined the line"
	case *events.SlotLeft:
		return e.Call + " left the line"
	case *events.SlotTurnedAway:
		return fmt.Sprintf("%s was kept out of the line (%s)", e.Call, spaced(e.Reason))
	case *events.SlotAdmitted:
		return e.Call + " took the slot"
	case *events.SlotInterrupted:
		return fmt.Sprintf("%s may still be running, and keeps the slot for up to %s", cmp.Or(e.Execution, e.Call), e.Hold.Duration())
	case *events.SlotHeld:
		return fmt.Sprintf("%s holds the slot for %s", e.Execution, e.Lease.Duration())
	case *events.SlotFollowed:
		return fmt.Sprintf("The detached execution is followed for %s", e.Lease.Duration())
	case *events.SlotStatusRead:
		if e.Failed {
			return "The status of the detached execution could not be read"
		}
		return "The detached execution is still unsettled"
	case *events.SlotExecutionSettled:
		return "The detached execution is over"
	case *events.SlotReleased:
		return fmt.Sprintf("%s gave up the slot (%s)", cmp.Or(e.Call, e.Execution), spaced(e.Why))
	default:
		return ""
	}
}

func whySettled(call *turn.Call) string {
	switch settled := call.Settled; {
	case settled.Report == nil && settled.Outcome == onceward.NotStarted:
		return fmt.Sprintf("Nobody claimed it, so nothing ran: %s.", call.Why())
	case settled.Report == nil:
		return fmt.Sprintf("It may have run: %s.", call.Why())
	case settled.Outcome == onceward.Succeeded:
		return "Its runner reported success."
	case settled.Outcome == onceward.NotStarted:
		return fmt.Sprintf("Its runner reported that it never began (%s).", spaced(settled.Reason))
	case settled.Outcome == onceward.OutcomeUnknown:
		return "Its runner reported that the run was interrupted."
	case settled.Reason == onceward.TimedOut:
		return "Its runner cut it short at the end of its budget."
	default:
		return "Its runner reported an error."
	}
}

func learnt(call *turn.Call) string {
	found := "the run was interrupted"
	switch resolved := call.Resolved; resolved.Finding {
	case onceward.FoundNeverStarted:
		found = "it never began"
	case onceward.FoundFinished:
		found = fmt.Sprintf("it had finished with the status %s", resolved.Report.Status)
	}
	return fmt.Sprintf("Its runner reported %s later that %s.", call.ResolvedAt.Sub(call.SettledAt).Duration(), found)
}

func spaced[T ~string](word T) string { return strings.ReplaceAll(string(word), "_", " ") }
