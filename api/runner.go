package api

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/onceward/onceward"
)

// MinTokenLength is the least length of an execution token that a runner mints itself.
const MinTokenLength = 22

// Claim asks for the sole right to run a call.
type Claim struct {
	// ExecutionToken, if the runner mints it, makes the claim safe to repeat.
	ExecutionToken string `json:"executionToken,omitzero"`
	// SelfFencing promises that the runner stops by itself when its lease ends.
	SelfFencing bool `json:"selfFencing,omitzero"`
}

// Claimed is a call that its runner may now start.
type Claimed struct {
	ToolName       string            `json:"toolName"`
	Args           JSON              `json:"args"`
	ChatID         string            `json:"chatId"`
	WorkspaceID    *string           `json:"workspaceId"`
	ExecutionToken string            `json:"executionToken"`
	TimeLeft       onceward.Millis   `json:"timeLeftMs"`
	LeaseLeft      onceward.Millis   `json:"leaseLeftMs"`
	MinTime        onceward.Millis   `json:"minTimeMs"`
	Fallback       onceward.Fallback `json:"fallback,omitzero"`
	Digest         string            `json:"digest"`
	// ApprovedBy is null if the call was never gated.
	ApprovedBy *onceward.Approver `json:"approvedBy"`
	GatedBy    onceward.Gate      `json:"gatedBy,omitzero"`
	// Consent is nil unless the approval is bound to an Assessment, or is or has made a grant.
	Consent *Consent `json:"consent,omitzero"`
	// SandboxedChat is set if the call's chat has a grant of allow_sandboxed on this device.
	SandboxedChat bool `json:"sandboxedChat,omitzero"`
	// Agent is the id of the agent key that opened the call's turn, and so named its chat, if one did.
	Agent string `json:"agent,omitzero"`
	// Traceparent is the W3C trace context of the submit, if it had one.
	Traceparent string `json:"traceparent,omitzero"`
}

// Renew extends a lease.
type Renew struct {
	ExecutionToken string `json:"executionToken"`
}

// Renewed is a lease that was extended.
type Renewed struct {
	Renewed   bool            `json:"renewed"`
	TimeLeft  onceward.Millis `json:"timeLeftMs"`
	LeaseLeft onceward.Millis `json:"leaseLeftMs"`
}

// Report is a runner's result. Data may carry ReportFlags.
type Report struct {
	ExecutionToken string          `json:"executionToken"`
	Status         onceward.Status `json:"status"`
	Message        Text            `json:"message,omitzero"`
	Data           JSON            `json:"data,omitzero"`
	Detached       *Detached       `json:"detached,omitzero"`
	// Rule names the rule of the device's policy that let the call run unasked. It is kept as content.
	Rule string `json:"rule,omitzero"`
	// LeftRunning says that processes of the call go on. A later report without it says that they have ended.
	LeftRunning bool `json:"leftRunning,omitzero"`
	// Confined says that the call ran in a sandbox.
	Confined bool `json:"confined,omitzero"`
	// Output is the last of the call's live output, which the runner has not sent yet.
	Output *OutputPiece `json:"output,omitzero"`
}

// ReportFlags are the keys of a result's data that have a meaning to Onceward.
type ReportFlags struct {
	NotStarted      bool            `json:"notStarted,omitzero"`
	OutcomeUnknown  bool            `json:"outcomeUnknown,omitzero"`
	TimedOut        bool            `json:"timedOut,omitzero"`
	DoNotRetry      bool            `json:"doNotRetry,omitzero"`
	ResultOmitted   bool            `json:"resultOmitted,omitzero"`
	ResultShortened bool            `json:"resultShortened,omitzero"`
	Reason          onceward.Reason `json:"reason,omitzero"`
}

// Detached says that the call's work goes on elsewhere, and so keeps its slot.
type Detached struct {
	ExecutionID string `json:"executionId"`
}

// Receipt says what became of a report.
type Receipt string

// A report settles its call, repeats an earlier one, or comes after the server settled the call.
const (
	Recorded   Receipt = "recorded"
	Duplicate  Receipt = "duplicate"
	Superseded Receipt = "superseded"
)

// StoredStatus is a settlement in the device protocol's words.
type StoredStatus string

// The stored statuses.
const (
	StoredCompleted StoredStatus = "completed"
	StoredFailed    StoredStatus = "failed"
	StoredCancelled StoredStatus = "cancelled"
)

// Reported acknowledges a report: the runner may forget it.
type Reported struct {
	Outcome Receipt      `json:"outcome"`
	Status  StoredStatus `json:"status"`
}

// Digest identifies exactly what an approval covers. It reveals arguments that
// can be guessed, so it is never logged.
func Digest(deviceID, tool string, fallback onceward.Fallback, args JSON) string {
	hash := sha256.New()
	hash.Write([]byte(deviceID + "\x00" + tool + "\x00" + string(fallback) + "\x00"))
	hash.Write(args)
	return hex.EncodeToString(hash.Sum(nil))
}

// TerminalArgs are the arguments of the terminal tool.
type TerminalArgs struct {
	Operation string          `json:"operation"`
	Args      TerminalCommand `json:"args"`
}

// TerminalCommand is a shell command, and the directory to run it in.
type TerminalCommand struct {
	Command string `json:"command,omitzero"`
	Cwd     string `json:"cwd,omitzero"`
	// Background answers the submit as soon as the command has started. The call goes on running.
	Background bool `json:"background,omitzero"`
	// TTY gives the command a terminal, which later calls can type into.
	TTY bool `json:"tty,omitzero"`
	// Sandbox, if false, asks a person to let the command run unconfined. True is the same as leaving it out.
	Sandbox *bool `json:"sandbox,omitzero"`
}

// TerminalResult is the data of the terminal tool's result. A stream that is not
// UTF-8, or is thick with control characters, is exact only in its Base64 field.
type TerminalResult struct {
	ExitCode     int    `json:"exitCode"`
	Stdout       string `json:"stdout"`
	Stderr       string `json:"stderr"`
	StdoutBase64 []byte `json:"stdoutBase64,omitzero"`
	StderrBase64 []byte `json:"stderrBase64,omitzero"`
	// StdoutBytes and StderrBytes count all that was printed, kept or not.
	StdoutBytes int64 `json:"stdoutBytes"`
	StderrBytes int64 `json:"stderrBytes"`
	Truncated   bool  `json:"truncated"`
}
