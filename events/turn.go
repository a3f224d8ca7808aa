package events

import "github.com/onceward/onceward"

// TurnOpened starts a turn, bound to a device or not.
type TurnOpened struct {
	User      string `json:"user"`
	Chat      string `json:"chat"`
	Workspace string `json:"workspace,omitzero"`
	Title     Ref    `json:"title,omitzero"`
	// Owner is the agent key that opened the turn. No other agent key can see it.
	Owner string `json:"owner,omitzero"`
	// Device is the bound device. If it is empty, UnboundReason says why.
	Device        string `json:"device,omitzero"`
	UnboundReason string `json:"unboundReason,omitzero"`
	// AskedDevice and AskedSession are as the request named them.
	AskedDevice  string `json:"askedDevice,omitzero"`
	AskedSession string `json:"askedSession,omitzero"`
	// Stopped is set if a Stop came first. The turn then never takes a call.
	Stopped bool `json:"stopped,omitzero"`
}

// TurnStopped records Stop. It can come before TurnOpened.
type TurnStopped struct {
	// Owner is the agent key that stopped a turn not yet open. Such a Stop holds
	// only if the same key opens the turn.
	Owner string `json:"owner,omitzero"`
}

// TurnEnded closes a turn for any reason but Stop.
type TurnEnded struct {
	Reason onceward.Reason `json:"reason"`
}

// TurnIdled records that an open turn has had no open call for a while. Nodes then drop it from memory.
type TurnIdled struct{}

// TurnResumed comes before the next call of an idle turn, and repeats the turn's terms.
type TurnResumed struct{ TurnOpened }

// OfCall is the part that every event about one call has.
type OfCall struct {
	Key string `json:"key"`
}

// CallKey returns the key of the call in its turn.
func (e OfCall) CallKey() string { return e.Key }

// CallData is the Data of an event about one call.
type CallData interface {
	Data
	CallKey() string
}

// CallSubmitted adds a call to its turn.
type CallSubmitted struct {
	OfCall
	Tool string `json:"tool"`
	Args Ref    `json:"args"`
	// Summary is the start of a gated call's command, or the subject of a call with large arguments.
	Summary Ref `json:"summary,omitzero"`
	// Approval is as the submit asked; Gate is what came of that and the device's tool list.
	Approval bool              `json:"approval,omitzero"`
	Gate     onceward.Gate     `json:"gate,omitzero"`
	Slot     string            `json:"slot,omitzero"`
	Budget   onceward.Millis   `json:"budgetMs"`
	MinTime  onceward.Millis   `json:"minTimeMs,omitzero"`
	Fallback onceward.Fallback `json:"fallback,omitzero"`

	WhenOffline onceward.WhenOffline `json:"whenOffline,omitzero"`
	// Lease replaces the server's lease, unless it is zero.
	Lease onceward.Millis `json:"leaseMs,omitzero"`
	// Background is set if the submit is answered as soon as the command has started.
	Background bool `json:"background,omitzero"`
	// Order is empty if the call neither waits for others of its chat nor holds them up.
	Order Order `json:"order,omitzero"`
	// Behind is set if an earlier call of the chat must go first.
	Behind bool `json:"behind,omitzero"`
}

// Order says how a call stands to those of its chat that arrive with it.
type Order string

// Reads overlap each other. A write overlaps nothing. A start waits as a write does, but holds up nothing once it runs.
const (
	OrderRead  Order = "read"
	OrderWrite Order = "write"
	OrderStart Order = "start"
)

// CallHeld makes a call wait for an earlier one of its chat. Its budget runs unless a person has yet to answer one of those.
type CallHeld struct {
	OfCall
	ForPerson bool `json:"forPerson,omitzero"`
}

// CallReleased records that no earlier call of its chat holds the call up any more.
type CallReleased struct{ OfCall }

// CallApprovalRequested puts a call before a person, who has Window to answer.
type CallApprovalRequested struct {
	OfCall
	Window onceward.Millis `json:"windowMs"`
}

// CallAssessed records what the device says the call would do there.
type CallAssessed struct {
	OfCall
	// Assessment holds the device's words for the person.
	Assessment Ref `json:"assessment"`
	// Scope is a salted hash of the calls that an answer would cover, such as those in
	// one folder. A grant that the call's answer makes is bound to it.
	Scope Hash `json:"scope,omitzero"`
	// FileVersion is a salted hash of the state of the file that the call would change.
	// A person's answer is bound to it, and no grant is.
	FileVersion Hash `json:"fileVersion,omitzero"`
	// Sandbox is a salted hash of the folder for which the device offers allow_sandboxed, or zero if it does not.
	Sandbox Hash `json:"sandbox,omitzero"`
	// Once is set if no grant may answer the call, and its answer makes none.
	Once bool `json:"once,omitzero"`
}

// CallDecided records the first answer to a request for approval, or a grant's answer.
type CallDecided struct {
	OfCall
	Decision onceward.Decision `json:"decision"`
	By       onceward.Approver `json:"by"`
	// Under is the id of the grant that answered, if one did.
	Under string `json:"under,omitzero"`
	// Grant is what the answer asked to be remembered, if anything.
	Grant *Grant `json:"grant,omitzero"`
	// Note holds what the person who declined the call wrote for the model.
	Note Ref `json:"note,omitzero"`
	// Person holds the name of whoever a backend answered for.
	Person Ref `json:"person,omitzero"`
}

// Grant is a remembered answer: it allows every later call with the same Scope.
type Grant struct {
	ID    string `json:"id"`
	Scope Scope  `json:"scope"`
}

// Scope is the calls that a grant covers.
type Scope struct {
	User     string            `json:"user"`
	Device   string            `json:"device,omitzero"`
	Tool     string            `json:"tool"`
	Fallback onceward.Fallback `json:"fallback,omitzero"`
	// Chat is empty in a grant for every chat.
	Chat string `json:"chat,omitzero"`
	// Command is a keyed hash of a terminal call's command and directory.
	Command Hash `json:"command,omitzero"`
}

// IsSandbox reports whether the scope is that of allow_sandboxed, which names no tool.
func (s Scope) IsSandbox() bool { return s.Tool == "" }

// CallQueued sends a call to the line of its slot. Its position is the call's place in that line.
type CallQueued struct{ OfCall }

// CallOffered lets the call's runner claim it within Window.
type CallOffered struct {
	OfCall
	Window onceward.Millis `json:"windowMs"`
}

// CallHandedOver takes a call from its device, and lets the backend claim it within Window.
type CallHandedOver struct {
	OfCall
	Window onceward.Millis `json:"windowMs"`
}

// CallClaimed gives one runner the right to start the call.
type CallClaimed struct {
	OfCall
	Token       Hash            `json:"token"`
	SelfFencing bool            `json:"selfFencing,omitzero"`
	Lease       onceward.Millis `json:"leaseMs"`
	TimeLeft    onceward.Millis `json:"timeLeftMs"`
}

// CallReturned ends a claim: the device has not started the call, and asks for approval of it.
type CallReturned struct {
	OfCall
	Token Hash `json:"token"`
}

// CallRenewed extends the lease to Lease from now.
type CallRenewed struct {
	OfCall
	Lease onceward.Millis `json:"leaseMs"`
}

// CallLapsed records that the lease ran out. CallSettled follows in the same append.
type CallLapsed struct{ OfCall }

// CallSettled is the one verdict on a call.
type CallSettled struct {
	OfCall
	Outcome onceward.Outcome `json:"outcome"`
	Reason  onceward.Reason  `json:"reason,omitzero"`
	// Report is nil if the server settled the call without its runner.
	Report *Report `json:"report,omitzero"`
}

// CallResolved records a report that came after the server had settled the call.
type CallResolved struct {
	OfCall
	Finding onceward.Finding `json:"finding"`
	Report  *Report          `json:"report"`
}

// CallCancelDelivered records that a runner which does not stop by itself has been told to.
// Unless it is heard from within Lease, it is taken not to be running the call.
type CallCancelDelivered struct {
	OfCall
	Lease onceward.Millis `json:"leaseMs"`
}

// CallConfined records that the call ran in a sandbox. The report that says so follows in the same append.
type CallConfined struct{ OfCall }

// CallLeftRunning records that processes of the call outlive it. The report that says so follows in the same append.
type CallLeftRunning struct{ OfCall }

// CallStopRequested asks the runner to end what the call left running.
type CallStopRequested struct{ OfCall }

// CallLeftoversEnded records the runner's word that nothing of the call runs any more.
type CallLeftoversEnded struct{ OfCall }

// Report is what a runner said of its run.
type Report struct {
	Status onceward.Status `json:"status"`
	// Result holds the message and data. It is zero if the user had been erased.
	Result Ref `json:"result,omitzero"`
	// Detached is the id of an execution that goes on elsewhere.
	Detached string `json:"detached,omitzero"`
}
