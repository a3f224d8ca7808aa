package httpapi

import (
	"reflect"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// vocabulary is what the OpenAPI document says beyond the shape of the Go types.
type vocabulary struct {
	aliases map[reflect.Type]reflect.Type
	enums   map[reflect.Type][]any
	// nullable lists, as Type.field, the optional fields that may also be null.
	nullable []string
	// objects lists the fields of any JSON that always hold an object.
	objects []string
	// meanings is keyed by Type, by Type.field, or by a field that means the same in every type.
	meanings map[string]string
}

func enum[T ~string](v vocabulary, values ...T) {
	for _, value := range values {
		v.enums[reflect.TypeFor[T]()] = append(v.enums[reflect.TypeFor[T]()], string(value))
	}
}

func newVocabulary() vocabulary {
	v := vocabulary{
		aliases:  map[reflect.Type]reflect.Type{reflect.TypeFor[api.Text](): reflect.TypeFor[string]()},
		enums:    map[reflect.Type][]any{},
		nullable: []string{"InboxItem.chatTitle", "InboxItem.workspaceId", "InboxItem.summary"},
		objects:  []string{"args", "input", "inputSchema", "annotations"},
		meanings: meanings(),
	}
	enum(v, onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running, onceward.Settled)
	enum(v, onceward.TurnIsOpen, onceward.TurnIsStopped, onceward.TurnIsEnded)
	enum(v, onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown)
	enum(v, onceward.TimedOut, onceward.Offline, onceward.NotResponding, onceward.ChatNotOpen, onceward.Declined,
		onceward.ApprovalExpired, onceward.Stopped, onceward.TurnEnded, onceward.DeviceRevoked, onceward.OutOfTime,
		onceward.Busy, onceward.LineFull, onceward.UnsupportedTool, onceward.RefusedByDevice, onceward.LeaseLapsed,
		onceward.Interrupted, onceward.Restored)
	enum(v, onceward.StatusSuccess, onceward.StatusError, onceward.StatusCancelled)
	enum(v, onceward.FoundNeverStarted, onceward.FoundFinished, onceward.FoundInterrupted)
	enum(v, onceward.Allow, onceward.AllowChat, onceward.AlwaysAllow, onceward.AllowSandboxed, onceward.Skip)
	enum(v, onceward.GatedBySubmit, onceward.GatedByDevice)
	enum(v, onceward.ApprovedByDevice, onceward.ApprovedByUser, onceward.ApprovedByBackend, onceward.ApprovedByGrant)
	enum(v, onceward.ApprovalsAny, onceward.ApprovalsLocal)
	enum(v, onceward.FallbackBackend)
	enum(v, onceward.WaitForDevice)
	enum(v, onceward.RoleAdmin, onceward.RoleBackend, onceward.RoleAgent, onceward.RoleAuditor, onceward.RoleSession)
	enum(v, onceward.OwnedByCall, onceward.OwnedInterrupted, onceward.OwnedExternally)
	enum(v, onceward.CodeInvalid, onceward.CodeTooLarge, onceward.CodeUnauthenticated, onceward.CodeForbidden,
		onceward.CodeNotFound, onceward.CodeMismatch, onceward.CodeLimitReached, onceward.CodeRateLimited,
		onceward.CodeTurnClosed, onceward.CodeNotGated, onceward.CodeOutOfDate, onceward.CodeNotApproved, onceward.CodeNotWaiting,
		onceward.CodeWrongRunner, onceward.CodeLeaseLost, onceward.CodeDeviceTaken, onceward.CodeSlotTaken,
		onceward.CodeNotOwner, onceward.CodeUnavailable, onceward.CodeInternal)
	enum(v, api.Stdout, api.Stderr)
	enum(v, api.BlockText, api.BlockImage, api.BlockAudio, api.BlockResource, api.BlockResourceLink)
	enum(v, api.Present, api.Away, api.Offline)
	enum(v, api.PhaseApproval, api.PhaseBehindTurn, api.PhaseOrder, api.PhaseSlot, api.PhasePickup, api.PhaseHandOver, api.PhaseRun, api.PhaseUnconfirmed)
	enum(v, api.ItemCall, api.ItemApprovalNeeded, api.ItemCancel)
	enum(v, api.ChatNeedsInput, api.ChatRunning, api.ChatBlocked)
	enum(v, api.UploadFile, api.UploadFolder)
	enum(v, api.Recorded, api.Duplicate, api.Superseded)
	enum(v, api.StoredCompleted, api.StoredFailed, api.StoredCancelled)
	enum(v, api.FileRegular, api.FileDirectory, api.FileLink, api.FileOther)
	enum(v, api.SkipIgnored, api.SkipPolicy, api.SkipBinary, api.SkipLink, api.SkipUnreadable)
	enum(v, events.OrderRead, events.OrderWrite, events.OrderStart)
	enum(v, events.ReleasedCallOver, events.ReleasedExecutionSettled, events.ReleasedStatusUnreadable,
		events.ReleasedByHolder, events.ReleasedTimedOut, events.ReleasedByForce)
	return v
}

func meanings() map[string]string {
	return map[string]string{
		"user":           "An opaque id that the backend chose.",
		"nextCursor":     "Pass it as `cursor` for the next page. Absent on the last.",
		"toolCallId":     "The call's id.",
		"executionToken": "Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely.",
		"selfFencing":    "The runner promises to stop by itself when its lease ends.",
		"timeLeftMs":     "What is left of the call's budget.",
		"leaseLeftMs":    "What is left of the lease.",
		"minTimeMs":      "The call does not start with less than this left of its budget.",
		"digest":         "Hex SHA-256 of the device id, tool, fallback and argument bytes, joined by NUL.",
		"data":           "Any JSON, kept as it was written.",
		"args":           "A JSON object of at most 1 MiB with no duplicate key, kept as it was written.",
		"erased":         "The runner's message and data are no longer kept.",
		"applied":        "False if another answer came first; `decision` is then that one.",

		"Call":            "One tool call as it stands.",
		"Call.id":         "The turn's id, a dot, and the key.",
		"Call.args":       "Present while the call awaits approval.",
		"Call.questionId": "Present while the call awaits approval. It changes with the assessment. Send it back with the decision.",
		"Call.repeat":     "In the answer to a submit: the key was already in use.",
		"Call.settlement": "Null until the call is settled.",
		"Call.resolution": "Null unless the runner reported after the server had settled the call.",
		"Settlement":      "The one verdict on a call. It never changes.",
		"Resolution":      "What the runner reported after the server had settled the call.",
		"Outcome":         "`not_started` is said only on proof that nothing ran. After `outcome_unknown`, do not retry blindly.",
		"Reason":          "Why a call settled as it did. A runner's plain result has none.",
		"Code":            "The stable name of a kind of refusal.",
		"Problem":         "An error, in the form of RFC 9457.",
		"Fallback":        "Who runs a call that its device does not pick up.",
		"Decision":        "`allow_chat` and `always_allow` also leave a grant, which answers later calls.",
		"Grant":           "A remembered answer.",
		"Detached":        "The call's work goes on elsewhere, and keeps its slot.",
		"Slot":            "A resource that one run may use at a time.",
		"Slot.owner":      "Null when the slot is free.",
		"Key.key":         "The secret. It is shown once, when the key is made.",
		"CreateKey.user":  "Required for an agent key, and refused for any other.",

		"SucceededSettlement":      "The call ran, and its runner reported success.",
		"FailedSettlement":         "The call ran, and its runner reported a failure.",
		"NotStartedSettlement":     "It is proven that nothing ran.",
		"OutcomeUnknownSettlement": "The call may or may not have taken effect. Do not repeat it blindly.",
		"LogEvent":                 "An event of the log, as the stream of events and webhooks carry it. It holds no content.",
		"LoggedRef":                "Points to sealed content, which the log does not hold.",
		"BuiltInTools":             "For each tool of the Onceward desktop, its `args`, and the `data` of a call that has succeeded.",

		"Toolset":          "The tools of a turn's desktop, as a model should see them.",
		"Toolset.desktop":  "The turn's desktop. If it is absent, there are no tools, and `unavailable` says why.",
		"Toolset.desktops": "All of the user's desktops that are signed in.",
		"ModelTool.strict": "The schema meets the rules of strict function calling.",
		"ToolCall":         "A call as a model made it. The members besides `id`, `name` and `input` are as in Submit.",
		"ToolCall.id":      "The model's id for the call, of 1 to 1,024 bytes. The same id in the same turn is the same call.",
		"Progress":         "What has become of a call since the answer before.",
		"Progress.call":    "Absent only if the model's request was refused. For `wait_for_call` and `stop_call`, the call that they name.",
		"Progress.cursor":  "Pass it as `cursor` to go on. Absent from the last answer.",
		"Progress.result":  "What the model should read. Only the last answer about a tool call has it.",

		"Call.output":        "In the answer to a submit: the first lines of a background command that has started.",
		"Report.output":      "The last of the live output, which the runner has not sent yet.",
		"Output.next":        "Pass it as `from` to read on. It counts the bytes of both streams.",
		"Output.skipped":     "Bytes before `next` that were asked for and are lost, or no longer kept.",
		"Output.done":        "The call is settled, and nothing is stored after `next`.",
		"OutputChunk.offset": "The bytes of this stream before the chunk.",
		"base64":             "The exact bytes, unless they are those of `text`.",
		"stdoutOffset":       "The bytes of stdout before the piece, sent or not.",
		"stderrOffset":       "The bytes of stderr before the piece, sent or not.",
		"Content":            "One page of a call as a model should read it. The first has the start and the end of the output.",
		"Block":              "A content block of the Model Context Protocol.",
		"Block.data":         "An image or a sound, in base64.",

		"Submit.key":       "Matches `[A-Za-z0-9_:-]{1,128}`. The same key in the same turn is the same call.",
		"Submit.approval":  "A person must allow the call before it is offered.",
		"Submit.slot":      "Matches `[A-Za-z0-9_.:-]{1,200}`. Calls on one slot run one at a time, in order.",
		"Submit.parallel":  "Lets the call run beside those of its chat that arrive with it.",
		"Submit.leaseMs":   "How long the call may run with no word from its runner, from 1 s to 24 h. The default is the server's lease.",
		"WhenOffline":      "`wait` keeps the call on offer until its device returns or its budget ends.",
		"Submit.timeoutMs": "The budget, from 1 ms to 24 h. The default is 1 h.",

		"CallFile":        "A file or a folder that a call has uploaded.",
		"CallFile.path":   "Relative, with forward slashes. No part of it is empty, `.` or `..`.",
		"CallFile.sha256": "Of a file's bytes, in hex.",
		"CallFile.erased": "Only the id and the size are still kept.",

		"Turn":               "One run of an agent for one user.",
		"Turn.unboundReason": "Why the turn has no device. Null if it has one.",
		"Turn.unconfirmed":   "Settled calls that may still be running, until their runner reports.",
		"OpenTurn.deviceId":  "Without it the turn is unbound, and the backend runs its calls.",
		"OpenTurn.sessionId": "Binds the turn only if the device belongs to this session.",
		"OpenTurn.chatId":    "Matches `[A-Za-z0-9_-]{1,128}`. The default is the turn's id.",

		"OpenSession.token":    "The backend's own session token, to reuse. The same token is the same session.",
		"OpenSession.ttlMs":    "Without it the session lasts until it is ended.",
		"OpenSession.executor": "Whether the session's desktop may run calls. The default is true.",

		"SlotRequest.executionId": "Names the run, or the owning call.",
		"SlotRequest.leaseMs":     "How long a hold or a follow lasts unless it is repeated.",
		"SlotRequest.force":       "Releases an owner that may still be running, settling its call first.",

		"Assessment":                 "The device's account of what a call would do there.",
		"Assessment.scope":           "Names the calls that a remembered answer would cover. Only the device sends it.",
		"Assessment.covers":          "Says the same to a person. It completes \"Always allow\".",
		"Assessment.once":            "No answer to the call is remembered, and no remembered one counts.",
		"Decide.questionId":          "The call's `questionId` as the person saw it. If it has another by now, only `skip` is taken.",
		"Consent":                    "The assessment that the approval was given for.",
		"Tool.perCall":               "Only some calls need approval, and the device asks about those itself.",
		"leftRunning":                "Processes that the call started outlive it.",
		"Claimed.approvedBy":         "Null if the call was never gated.",
		"Registered.idleReconcileMs": "Replaces `reconcileMs` for a desktop with nothing to do, whose doorbell is on the multiplexed connection.",
		"Register.tools":             "If present, the only tools that the device is offered.",
		"DeviceError.retryAfter":     "When the request may be repeated, in milliseconds since the Unix epoch.",
	}
}
