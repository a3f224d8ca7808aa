package api

import (
	"cmp"
	"time"

	"github.com/onceward/onceward"
)

// ProtocolVersion is the version of the device protocol.
const ProtocolVersion = 1

// Register announces a desktop, or updates it.
type Register struct {
	DeviceID     string                `json:"deviceId"`
	Name         string                `json:"name"`
	AppVersion   string                `json:"appVersion"`
	Platform     string                `json:"platform"`
	Capabilities onceward.Capabilities `json:"capabilities"`
	// Tools, unless nil, are the only tools that the device is offered.
	Tools     []Tool             `json:"tools,omitzero"`
	Approvals onceward.Approvals `json:"approvals,omitzero"`
	// Ordered asks the server to offer the calls of a chat that arrive together one after another.
	Ordered bool `json:"ordered,omitzero"`
}

// Tool is one tool of a device.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	InputSchema JSON   `json:"inputSchema,omitzero"`
	// Title is a name for people.
	Title string `json:"title,omitzero"`
	// Annotations are the tool's own hints, as MCP defines them. Nothing relies on them.
	Annotations JSON `json:"annotations,omitzero"`
	// ReadOnly is the device's word that the tool changes nothing, so that its calls may overlap.
	ReadOnly bool `json:"readOnly,omitzero"`
	// Approval gates every call of the tool.
	Approval bool `json:"approval,omitzero"`
	// PerCall, with Approval, says that only some calls need approval, and that the
	// device asks about those itself. The others are then spared the wait for an answer.
	PerCall bool `json:"perCall,omitzero"`
	// Sandbox says that the answer allow_sandboxed can cover calls of the tool, and promises to heed Consent.Sandbox.
	Sandbox bool `json:"sandbox,omitzero"`
	// Unavailable, unless empty, says why the tool cannot run just now.
	Unavailable string `json:"unavailable,omitzero"`
}

// Check refuses a tool that a device cannot register.
func (t Tool) Check() error {
	return cmp.Or(onceward.ToolNames.Check(t.Name), CheckNesting("inputSchema", t.InputSchema), CheckNesting("annotations", t.Annotations))
}

// Registered tells a desktop the timings to keep.
type Registered struct {
	Enabled         bool            `json:"enabled"`
	ProtocolVersion int             `json:"protocolVersion"`
	Lease           onceward.Millis `json:"leaseMs"`
	LeaseRenew      onceward.Millis `json:"leaseRenewMs"`
	Reconcile       onceward.Millis `json:"reconcileMs"`
	// IdleReconcile replaces Reconcile for a desktop that has nothing to do, and whose doorbell is on the multiplexed connection.
	IdleReconcile onceward.Millis `json:"idleReconcileMs"`
}

// Inbox is what a device has to do, in submit order.
type Inbox struct {
	Items []InboxItem `json:"items"`
}

// ItemKind is the kind of an inbox item. A desktop ignores kinds that it does not know.
type ItemKind string

// The kinds of inbox items.
const (
	ItemCall           ItemKind = "call"
	ItemApprovalNeeded ItemKind = "approval_needed"
	ItemCancel         ItemKind = "cancel"
)

// InboxItem is one thing for a device to do. Its Kind decides which fields it has.
type InboxItem struct {
	Kind        ItemKind  `json:"kind"`
	ToolCallID  string    `json:"toolCallId"`
	ToolName    string    `json:"toolName,omitzero"`
	ChatID      string    `json:"chatId,omitzero"`
	ChatTitle   *string   `json:"chatTitle,omitzero"`
	WorkspaceID *string   `json:"workspaceId,omitzero"`
	Summary     *string   `json:"summary,omitzero"`
	CreatedAt   time.Time `json:"createdAt,omitzero"`
	// RestoredAge is set on the cancel of a call that a restored backup shows as unclaimed, and
	// that only this device could have run. It is the time since the call was submitted.
	RestoredAge onceward.Millis `json:"restoredAgeMs,omitzero"`
}

// MarshalJSON writes each nullable key of the item's kind even when it is null,
// as the protocol requires.
func (i InboxItem) MarshalJSON() ([]byte, error) {
	type Fields InboxItem // without this method
	switch i.Kind {
	case ItemCall:
		return Marshal(struct {
			Fields
			WorkspaceID *string `json:"workspaceId"`
		}{Fields(i), i.WorkspaceID})
	case ItemApprovalNeeded:
		return Marshal(struct {
			Fields
			ChatTitle   *string `json:"chatTitle"`
			WorkspaceID *string `json:"workspaceId"`
			Summary     *string `json:"summary"`
		}{Fields(i), i.ChatTitle, i.WorkspaceID, i.Summary})
	default:
		return Marshal(Fields(i))
	}
}

// RingReason says what changed in an inbox.
type RingReason string

// The reasons for a ring.
const (
	RingCall     RingReason = "call"
	RingApproval RingReason = "approval"
	RingCancel   RingReason = "cancel"
)

// Ring is a hint that an inbox changed. ToolCallIDs is left out when there were
// too many to list; the desktop then pulls.
type Ring struct {
	Reason      RingReason `json:"reason"`
	ToolCallIDs []string   `json:"toolCallIds,omitzero"`
}

// DeviceCall names a call in a device's claim, renewal or report.
type DeviceCall struct {
	DeviceID   string `json:"deviceId"`
	ToolCallID string `json:"toolCallId"`
}

// DeviceClaim is a device's Claim.
type DeviceClaim struct {
	DeviceCall
	Claim
}

// DeviceRenew is a device's Renew.
type DeviceRenew struct {
	DeviceCall
	Renew
}

// DeviceReport is a device's Report.
type DeviceReport struct {
	DeviceCall
	Report
}

// Ask tells the server what a call would do on the device, for whoever approves it.
type Ask struct {
	// ExecutionToken gives back a call that the device has claimed and not started, to
	// be approved. Without it, the Ask is about a call that awaits approval already.
	ExecutionToken string `json:"executionToken,omitzero"`
	// Anew says that the answer that the call has had must not stand, as when it came from a rule that no longer applies.
	Anew bool `json:"anew,omitzero"`
	Assessment
}

// DeviceAsk is a device's Ask.
type DeviceAsk struct {
	DeviceCall
	Ask
}

// Asked is the state in which an Ask left its call.
type Asked struct {
	State onceward.State `json:"state"`
	// QuestionID is as in Call.
	QuestionID string `json:"questionId,omitzero"`
}

// UndecidedCall is all that an approval covers, for a desktop to show.
type UndecidedCall struct {
	ToolName string             `json:"toolName"`
	Args     JSON               `json:"args"`
	Fallback *onceward.Fallback `json:"fallback"`
	Digest   string             `json:"digest"`
	GatedBy  onceward.Gate      `json:"gatedBy"`
	Question *Question          `json:"question,omitzero"`
	// QuestionID is as in Call.
	QuestionID string `json:"questionId,omitzero"`
	// Agent, ChatID and SandboxedChat are as in Claimed.
	Agent         string `json:"agent,omitzero"`
	ChatID        string `json:"chatId,omitzero"`
	SandboxedChat bool   `json:"sandboxedChat,omitzero"`
}

// Permissions are a user's answers to 1 to 50 calls.
type Permissions struct {
	Decisions []Permission `json:"decisions"`
}

// Permission is a user's answer to one call.
type Permission struct {
	ToolCallID string            `json:"toolCallId"`
	Decision   onceward.Decision `json:"decision"`
	// QuestionID and Note are as in Decide.
	QuestionID string `json:"questionId,omitzero"`
	Note       string `json:"note,omitzero"`
}

// Answer returns the permission without its call.
func (p Permission) Answer() Decide {
	return Decide{Decision: p.Decision, QuestionID: p.QuestionID, Note: p.Note}
}

// Permitted lists the answers that stand, leaving out calls that are not the user's.
type Permitted struct {
	Success bool               `json:"success"`
	Results []PermissionResult `json:"results"`
}

// PermissionResult is the answer that stands for one call.
type PermissionResult struct {
	ToolCallID string `json:"toolCallId"`
	Decided
}

// Pair trades a pairing code for a session.
type Pair struct {
	Code string `json:"code"`
}

// Paired holds the new session's token.
type Paired struct {
	Token string `json:"token"`
}

// Activity lists a user's open turns that are bound to a device.
type Activity struct {
	Chats []ChatActivity `json:"chats"`
}

// ChatState is what a chat is waiting for.
type ChatState string

// A chat waits for an approval, or else runs if its device is present.
const (
	ChatNeedsInput ChatState = "needs_input"
	ChatRunning    ChatState = "running"
	ChatBlocked    ChatState = "blocked"
)

// ChatActivity is one open turn. StreamID is the turn's id.
type ChatActivity struct {
	ChatID     string    `json:"chatId"`
	StreamID   string    `json:"streamId"`
	State      ChatState `json:"state"`
	DeviceName string    `json:"deviceName"`
}
