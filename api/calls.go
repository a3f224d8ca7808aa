package api

import (
	"time"

	"github.com/onceward/onceward"
)

// Page is one part of a list. NextCursor is empty on the last.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"nextCursor,omitzero"`
	// PreviousCursor leads to the page before, in the lists of calls.
	PreviousCursor string `json:"previousCursor,omitzero"`
}

// Paging selects a Page. The zero value is the first, of the default size.
type Paging struct {
	Cursor string
	Limit  int
}

// OpenTurn opens a turn. Without DeviceID the turn is unbound, and the backend runs its calls.
type OpenTurn struct {
	User     string `json:"user"`
	DeviceID string `json:"deviceId,omitzero"`
	// SessionID, if set, binds the turn only if the device belongs to that session.
	SessionID string `json:"sessionId,omitzero"`
	// ChatID defaults to the turn's id.
	ChatID      string `json:"chatId,omitzero"`
	ChatTitle   string `json:"chatTitle,omitzero"`
	WorkspaceID string `json:"workspaceId,omitzero"`
}

// Turn is one run of an agent for one user.
type Turn struct {
	ID            string             `json:"id"`
	State         onceward.TurnState `json:"state"`
	User          string             `json:"user,omitzero"`
	ChatID        string             `json:"chatId,omitzero"`
	DeviceID      string             `json:"deviceId,omitzero"`
	Bound         bool               `json:"bound"`
	UnboundReason *string            `json:"unboundReason"`
	// Unconfirmed lists the settled calls that may still be running. Once it is
	// empty, the runner has confirmed that each has ended.
	Unconfirmed []string `json:"unconfirmed"`
}

// Submit asks for one tool call. The same Key in the same turn is the same call.
type Submit struct {
	Key      string `json:"key"`
	Tool     string `json:"tool"`
	Args     JSON   `json:"args"`
	Approval bool   `json:"approval,omitzero"`
	Slot     string `json:"slot,omitzero"`
	// Timeout is the call's budget. Nil means onceward.DefaultBudget.
	Timeout  *onceward.Millis  `json:"timeoutMs,omitzero"`
	MinTime  onceward.Millis   `json:"minTimeMs,omitzero"`
	Fallback onceward.Fallback `json:"fallback,omitzero"`
	// Parallel lets the call run beside those of its chat that arrive with it.
	Parallel    bool                 `json:"parallel,omitzero"`
	WhenOffline onceward.WhenOffline `json:"whenOffline,omitzero"`
	// Lease is how long the call may run with no word from its runner. Zero means the server's lease.
	Lease onceward.Millis `json:"leaseMs,omitzero"`
}

// Stopped is the receipt of a Stop that covers several turns.
type Stopped struct {
	// Turns lists those that it stopped.
	Turns []string `json:"turns"`
	// Unconfirmed is as in Turn, for all of them.
	Unconfirmed []string `json:"unconfirmed"`
}

// Steps submits several calls in order, all or none.
type Steps struct {
	Calls []Submit `json:"calls"`
}

// Call is one tool call as it stands.
type Call struct {
	ID          string               `json:"id"`
	Turn        string               `json:"turn"`
	Key         string               `json:"key"`
	Tool        string               `json:"tool"`
	User        string               `json:"user"`
	DeviceID    string               `json:"deviceId,omitzero"`
	Slot        string               `json:"slot,omitzero"`
	Fallback    onceward.Fallback    `json:"fallback,omitzero"`
	WhenOffline onceward.WhenOffline `json:"whenOffline,omitzero"`
	State       onceward.State       `json:"state"`
	SubmittedAt time.Time            `json:"submittedAt"`
	// Args is present while the call awaits approval, so that it can be shown whole.
	Args JSON `json:"args,omitzero"`
	// QuestionID is present while the call awaits approval, and changes with its Assessment. Send it back in Decide.
	QuestionID string `json:"questionId,omitzero"`
	// Question is present while the call awaits approval, in the list of approvals and when the call is read by itself.
	Question *Question `json:"question,omitzero"`
	// Assessment is present while the call awaits approval, once its device has said what it would do.
	Assessment *Assessment       `json:"assessment,omitzero"`
	Decision   onceward.Decision `json:"decision,omitzero"`
	Settlement *Settlement       `json:"settlement"`
	Resolution *Resolution       `json:"resolution"`
	// LeftRunning is set while processes that the call started outlive it. Stop ends them.
	LeftRunning bool `json:"leftRunning,omitzero"`
	// Output is the first lines of a background command, in the answer to a submit that waited until it had started.
	Output *Output `json:"output,omitzero"`
	// Abridged is set in the answer to steps when the runner's message and data were
	// left out, to bound that answer's size. The call, read by itself, has them.
	Abridged bool `json:"abridged,omitzero"`
	// Repeat is set in the answer to a submit whose key was already in use.
	Repeat bool `json:"repeat,omitzero"`
}

// Settlement is the one verdict on a call. It never changes.
type Settlement struct {
	Outcome  onceward.Outcome `json:"outcome"`
	Reason   onceward.Reason  `json:"reason,omitzero"`
	Message  Text             `json:"message"`
	Data     JSON             `json:"data,omitzero"`
	Detached *Detached        `json:"detached,omitzero"`
	// Erased is set when the runner's message and data are no longer kept.
	Erased bool      `json:"erased,omitzero"`
	At     time.Time `json:"at"`
}

// Resolution is what the runner reported after the server had settled the call.
type Resolution struct {
	Finding  onceward.Finding `json:"finding"`
	Status   onceward.Status  `json:"status"`
	Message  Text             `json:"message"`
	Data     JSON             `json:"data,omitzero"`
	Detached *Detached        `json:"detached,omitzero"`
	Erased   bool             `json:"erased,omitzero"`
	At       time.Time        `json:"at"`
}

// Decide answers a call that needs approval.
type Decide struct {
	Decision onceward.Decision `json:"decision"`
	// QuestionID, if set, is that of the Call as the person saw it. If the call has another by now, only Skip is taken.
	QuestionID string `json:"questionId,omitzero"`
	// Note tells the model why, in the settlement's message. Only Skip takes one.
	Note string `json:"note,omitzero"`
	// By names the person that a backend answers for. It is kept as content, which can be erased.
	By string `json:"by,omitzero"`
}

// Decided is the answer that stands. Applied is false if another came first. A
// call that settled before anyone answered reads as skipped.
type Decided struct {
	Decision onceward.Decision `json:"decision"`
	Applied  bool              `json:"applied"`
	// NotStarted is set if the call was allowed and yet will never start, as when its device is offline.
	NotStarted onceward.Reason `json:"notStarted,omitzero"`
}

// Grant is a remembered answer. With ChatID it covers that chat alone; with
// ExactCommand, only the command and directory of the call that made it.
type Grant struct {
	ID           string            `json:"id"`
	User         string            `json:"user"`
	DeviceID     string            `json:"deviceId,omitzero"`
	Tool         string            `json:"tool"`
	ChatID       string            `json:"chatId,omitzero"`
	Fallback     onceward.Fallback `json:"fallback,omitzero"`
	ExactCommand bool              `json:"exactCommand"`
	// Sandbox marks a grant of allow_sandboxed, which has no Tool: it covers confined commands, edits and writes in one folder.
	Sandbox bool `json:"sandbox,omitzero"`
	// Role is that of the keys whose calls it answers. For an agent, Agent is the id of the one key.
	Role  onceward.Role `json:"role"`
	Agent string        `json:"agent,omitzero"`
	// AgentName is the name of that key, if it has one.
	AgentName string `json:"agentName,omitzero"`
	// Command and Folder are those of the call that made it, for as long as that content is kept. A long command is cut, and ends in "…".
	Command string `json:"command,omitzero"`
	Folder  string `json:"folder,omitzero"`
	// Covers is from the Assessment of the call that made it, for as long as that content is kept.
	Covers    string    `json:"covers,omitzero"`
	Call      string    `json:"call"`
	CreatedAt time.Time `json:"createdAt"`
}
