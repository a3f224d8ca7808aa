// Package onceward holds the words that every part of Onceward shares: the
// states and outcomes of a call, refusals, limits, ids and units of time.
//
// Onceward is a broker that lets a cloud agent run tool calls on a person's own
// computer at most once. Programs talk to it through package client, and embed
// its desktop executor through package desktop.
package onceward

// State is where a call stands in its life.
type State string

// The states of a call, in the order in which it can pass through them.
const (
	AwaitingApproval State = "awaiting_approval"
	Queued           State = "queued"
	Offered          State = "offered"
	HandedOver       State = "handed_over"
	Running          State = "running"
	Settled          State = "settled"
)

// TurnState says whether a turn still takes calls.
type TurnState string

// The states of a turn. Only an open one takes calls.
const (
	TurnIsOpen    TurnState = "open"
	TurnIsStopped TurnState = "stopped"
	TurnIsEnded   TurnState = "ended"
)

// Outcome is what a settlement says happened.
type Outcome string

// NotStarted is said only on proof that nothing ran. Without proof either way,
// the outcome is OutcomeUnknown.
const (
	Succeeded      Outcome = "succeeded"
	Failed         Outcome = "failed"
	NotStarted     Outcome = "not_started"
	OutcomeUnknown Outcome = "outcome_unknown"
)

// Reason says why a call settled as it did. A runner's plain result has none.
type Reason string

// The reasons for a settlement.
const (
	TimedOut        Reason = "timed_out"
	Offline         Reason = "offline"
	NotResponding   Reason = "not_responding"
	ChatNotOpen     Reason = "chat_not_open"
	Declined        Reason = "declined"
	ApprovalExpired Reason = "approval_expired"
	Stopped         Reason = "stopped"
	TurnEnded       Reason = "turn_ended"
	DeviceRevoked   Reason = "device_revoked"
	OutOfTime       Reason = "out_of_time"
	Busy            Reason = "busy"
	LineFull        Reason = "line_full"
	UnsupportedTool Reason = "unsupported_tool"
	RefusedByDevice Reason = "refused_by_device"
	LeaseLapsed     Reason = "lease_lapsed"
	Interrupted     Reason = "interrupted"
	Restored        Reason = "restored"
)

// Reasons returns every Reason.
func Reasons() []Reason {
	return []Reason{
		TimedOut, Offline, NotResponding, ChatNotOpen, Declined, ApprovalExpired, Stopped, TurnEnded, DeviceRevoked,
		OutOfTime, Busy, LineFull, UnsupportedTool, RefusedByDevice, LeaseLapsed, Interrupted, Restored,
	}
}

// Status is a runner's own word for how a run ended.
type Status string

// The statuses that a runner can report.
const (
	StatusSuccess   Status = "success"
	StatusError     Status = "error"
	StatusCancelled Status = "cancelled"
)

// Finding is what a late report shows about a call that was already settled.
type Finding string

// The findings of a resolution.
const (
	FoundNeverStarted Finding = "never_started"
	FoundFinished     Finding = "finished"
	FoundInterrupted  Finding = "interrupted"
)

// Outcome returns what a call is known to have come to, given the status of the report with this finding.
func (f Finding) Outcome(status Status) Outcome {
	switch {
	case f == FoundNeverStarted:
		return NotStarted
	case f != FoundFinished:
		return OutcomeUnknown
	case status == StatusSuccess:
		return Succeeded
	default:
		return Failed
	}
}

// Decision is a person's answer to a call that needs approval.
type Decision string

// AllowChat and AlwaysAllow also leave a grant, which answers later calls. So does AllowSandboxed,
// which lets the chat work in one folder, with its commands confined.
const (
	Allow          Decision = "allow"
	AllowChat      Decision = "allow_chat"
	AlwaysAllow    Decision = "always_allow"
	AllowSandboxed Decision = "allow_sandboxed"
	Skip           Decision = "skip"
)

// Gate says who asked that a call be approved. It is empty if nobody did.
type Gate string

// A desktop may answer from its own rules only a call that is GatedByDevice.
const (
	GatedBySubmit Gate = "submit"
	GatedByDevice Gate = "device"
)

// Approver is the kind of party that answered a call's approval.
type Approver string

// ApprovedByDevice is the session of the bound device, ApprovedByUser any other
// session of its user.
const (
	ApprovedByDevice  Approver = "device"
	ApprovedByUser    Approver = "user"
	ApprovedByBackend Approver = "backend"
	ApprovedByGrant   Approver = "grant"
)

// Approvals says whose answers a device accepts. Empty means ApprovalsAny.
type Approvals string

// With ApprovalsLocal only the device itself may allow a call, and no grant applies.
const (
	ApprovalsAny   Approvals = "any"
	ApprovalsLocal Approvals = "local"
)

// Fallback names who runs a call that its device does not pick up. Empty means nobody.
type Fallback string

// FallbackBackend hands an unclaimed call over to the backend.
const FallbackBackend Fallback = "backend"

// WhenOffline says what becomes of a call whose device is away. Empty means that it does not start.
type WhenOffline string

// WaitForDevice keeps a call on offer until its device returns or its budget ends.
const WaitForDevice WhenOffline = "wait"

// Role is what a key may do.
type Role string

// The roles of keys, and RoleSession, which every session token has.
const (
	RoleAdmin   Role = "admin"
	RoleBackend Role = "backend"
	RoleAgent   Role = "agent"
	RoleAuditor Role = "auditor"
	RoleSession Role = "session"
)

// OwnerKind says what holds a slot.
type OwnerKind string

// A slot is held by an open call, by a settled one whose work may go on, or by
// a run that no call drives.
const (
	OwnedByCall      OwnerKind = "call"
	OwnedInterrupted OwnerKind = "interrupted"
	OwnedExternally  OwnerKind = "external"
)

// Capabilities are the families of tools that a device says it can run.
type Capabilities struct {
	Executor   int  `json:"executor"`
	Browser    bool `json:"browser"`
	Terminal   bool `json:"terminal"`
	LocalFiles bool `json:"localFiles"`
}

// TerminalTool is the name of the tool that runs shell commands.
const TerminalTool = "terminal"
