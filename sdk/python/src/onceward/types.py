# Written by `make generate` from sdk/openapi.json. Do not edit.
"""The types of the API. The arguments of the built-in tools are dictionaries, and all else is a `Model`."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal, Required, TypeAlias, TypedDict

from onceward._model import Model


class Activity(Model):
    chats: list[ChatActivity]


class Actors(Model):
    claimed: str | None
    decided: str | None
    reported: str | None
    stopped: str | None
    submitted: str


class Asked(Model):
    question_id: str | None
    state: State


class Asker(Model):
    agent: str | None
    name: str | None
    role: Role


class Assessment(Model):
    """The device's account of what a call would do there."""
    change: FileChange | None
    covers: str | None
    """Says the same to a person. It completes \"Always allow\"."""
    folder: str | None
    once: bool | None
    """No answer to the call is remembered, and no remembered one counts."""
    sandbox: SandboxOffer | None
    scope: str | None
    """Names the calls that a remembered answer would cover. Only the device sends it."""
    why: str | None


class AuthorizationRefreshedData(Model):
    generation: int
    user: str


class AuthorizationRefreshedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: AuthorizationRefreshedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["authorization.refreshed"]
    user: str | None
    """An opaque id that the backend chose."""


class Block(Model):
    """A content block of the Model Context Protocol."""
    _meta: Any
    annotations: dict[str, Any] | None
    data: str | None
    """An image or a sound, in base64."""
    description: str | None
    icons: Any
    mime_type: str | None
    name: str | None
    resource: Any
    size: int | None
    text: str | None
    title: str | None
    type: BlockType
    uri: str | None


class BlockedCall(Model):
    behind: str
    call: str
    undecided: bool | None


class Call(Model):
    """One tool call as it stands."""
    abridged: bool | None
    args: dict[str, Any] | None
    """Present while the call awaits approval."""
    assessment: Assessment | None
    decision: Decision | None
    device_id: str | None
    fallback: Fallback | None
    id: str
    """The turn's id, a dot, and the key."""
    key: str
    left_running: bool | None
    """Processes that the call started outlive it."""
    output: Output | None
    """In the answer to a submit: the first lines of a background command that has started."""
    question: Question | None
    question_id: str | None
    """Present while the call awaits approval. It changes with the assessment. Send it back with the decision."""
    repeat: bool | None
    """In the answer to a submit: the key was already in use."""
    resolution: Resolution | None
    """Null unless the runner reported after the server had settled the call."""
    settlement: Settlement | None
    """Null until the call is settled."""
    slot: str | None
    state: State
    submitted_at: datetime
    tool: str
    turn: str
    user: str
    """An opaque id that the backend chose."""
    when_offline: WhenOffline | None


class CallApprovalRequestedData(Model):
    key: str
    window_ms: int


class CallApprovalRequestedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallApprovalRequestedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.approval_requested"]
    user: str | None
    """An opaque id that the backend chose."""


class CallAssessedData(Model):
    assessment: LoggedRef
    file_version: str | None
    key: str
    once: bool | None
    sandbox: str | None
    scope: str | None


class CallAssessedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallAssessedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.assessed"]
    user: str | None
    """An opaque id that the backend chose."""


class CallCancelDeliveredData(Model):
    key: str
    lease_ms: int


class CallCancelDeliveredEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallCancelDeliveredData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.cancel_delivered"]
    user: str | None
    """An opaque id that the backend chose."""


class CallClaimedData(Model):
    key: str
    lease_ms: int
    self_fencing: bool | None
    time_left_ms: int
    token: str


class CallClaimedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallClaimedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.claimed"]
    user: str | None
    """An opaque id that the backend chose."""


class CallConfinedData(Model):
    key: str


class CallConfinedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallConfinedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.confined"]
    user: str | None
    """An opaque id that the backend chose."""


class CallDecidedData(Model):
    by: Approver
    decision: Decision
    grant: LoggedGrant | None
    key: str
    note: LoggedRef | None
    person: LoggedRef | None
    under: str | None


class CallDecidedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallDecidedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.decided"]
    user: str | None
    """An opaque id that the backend chose."""


class CallFile(Model):
    """A file or a folder that a call has uploaded."""
    erased: bool | None
    """Only the id and the size are still kept."""
    id: str
    kind: UploadKind | None
    name: str
    path: str
    """Relative, with forward slashes. No part of it is empty, `.` or `..`."""
    sha256: str | None
    """Of a file's bytes, in hex."""
    size: int


class CallFileAddedData(Model):
    chunks: list[LoggedRef] | None
    entry: LoggedRef
    key: str
    name: str
    size: int


class CallFileAddedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallFileAddedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.file_added"]
    user: str | None
    """An opaque id that the backend chose."""


class CallHandedOverData(Model):
    key: str
    window_ms: int


class CallHandedOverEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallHandedOverData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.handed_over"]
    user: str | None
    """An opaque id that the backend chose."""


class CallHeldData(Model):
    for_person: bool | None
    key: str


class CallHeldEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallHeldData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.held"]
    user: str | None
    """An opaque id that the backend chose."""


class CallHistory(Model):
    actors: Actors
    call: Call
    confined: bool | None
    consent: str | None
    events: list[HistoryEvent]
    learnt: str | None
    phases: list[Phase]
    waited_behind: list[Holder]
    why: str | None


class CallLapsedData(Model):
    key: str


class CallLapsedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallLapsedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.lapsed"]
    user: str | None
    """An opaque id that the backend chose."""


class CallLeftRunningData(Model):
    key: str


class CallLeftRunningEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallLeftRunningData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.left_running"]
    user: str | None
    """An opaque id that the backend chose."""


class CallLeftoversEndedData(Model):
    key: str


class CallLeftoversEndedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallLeftoversEndedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.leftovers_ended"]
    user: str | None
    """An opaque id that the backend chose."""


class CallOfferedData(Model):
    key: str
    window_ms: int


class CallOfferedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallOfferedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.offered"]
    user: str | None
    """An opaque id that the backend chose."""


class CallQueuedData(Model):
    key: str


class CallQueuedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallQueuedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.queued"]
    user: str | None
    """An opaque id that the backend chose."""


class CallReleasedData(Model):
    key: str


class CallReleasedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallReleasedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.released"]
    user: str | None
    """An opaque id that the backend chose."""


class CallRenewedData(Model):
    key: str
    lease_ms: int


class CallRenewedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallRenewedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.renewed"]
    user: str | None
    """An opaque id that the backend chose."""


class CallResolvedData(Model):
    finding: Finding
    key: str
    report: LoggedReport | None


class CallResolvedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallResolvedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.resolved"]
    user: str | None
    """An opaque id that the backend chose."""


class CallReturnedData(Model):
    key: str
    token: str


class CallReturnedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallReturnedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.returned"]
    user: str | None
    """An opaque id that the backend chose."""


class CallSettledData(Model):
    key: str
    outcome: Outcome
    reason: Reason | None
    report: LoggedReport | None


class CallSettledEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallSettledData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.settled"]
    user: str | None
    """An opaque id that the backend chose."""


class CallStopRequestedData(Model):
    key: str


class CallStopRequestedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallStopRequestedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.stop_requested"]
    user: str | None
    """An opaque id that the backend chose."""


class CallSubmittedData(Model):
    approval: bool | None
    args: LoggedRef
    background: bool | None
    behind: bool | None
    budget_ms: int
    fallback: Fallback | None
    gate: Gate | None
    key: str
    lease_ms: int | None
    min_time_ms: int | None
    order: LoggedOrder | None
    slot: str | None
    summary: LoggedRef | None
    tool: str
    when_offline: WhenOffline | None


class CallSubmittedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: CallSubmittedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["call.submitted"]
    user: str | None
    """An opaque id that the backend chose."""


class CallSummary(Model):
    chat_id: str
    device_id: str | None
    device_name: str | None
    id: str
    key: str
    resolution: ResolutionSummary | None
    result: Outcome | None
    settlement: SettlementSummary | None
    slot: str | None
    state: State
    subject: str | None
    submitted_at: datetime
    tool: str
    turn: str
    unconfirmed: bool | None
    user: str
    """An opaque id that the backend chose."""


class Capabilities(Model):
    browser: bool
    executor: int
    local_files: bool
    terminal: bool


class ChatActivity(Model):
    chat_id: str
    device_name: str
    state: ChatState
    stream_id: str


class Checkpoint(Model):
    checkpoint: str
    public_key: str


class Claim(Model):
    execution_token: str | None
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    self_fencing: bool | None
    """The runner promises to stop by itself when its lease ends."""


class Claimed(Model):
    agent: str | None
    approved_by: Approver | None
    """Null if the call was never gated."""
    args: dict[str, Any]
    """A JSON object of at most 1 MiB with no duplicate key, kept as it was written."""
    chat_id: str
    consent: Consent | None
    digest: str
    """Hex SHA-256 of the device id, tool, fallback and argument bytes, joined by NUL."""
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    fallback: Fallback | None
    gated_by: Gate | None
    lease_left_ms: int
    """What is left of the lease."""
    min_time_ms: int
    """The call does not start with less than this left of its budget."""
    sandboxed_chat: bool | None
    time_left_ms: int
    """What is left of the call's budget."""
    tool_name: str
    traceparent: str | None
    workspace_id: str | None


class Consent(Model):
    """The assessment that the approval was given for."""
    file_version: str | None
    salt: str
    sandbox: bool | None
    scope: str


class Content(Model):
    """One page of a call as a model should read it. The first has the start and the end of the output."""
    call: str
    content: list[Block]
    is_error: bool
    page: int
    pages: int
    state: State


class ConversationCall(Model):
    asked_by: Party
    chat_id: str
    chat_title: str | None
    confined: bool | None
    consent: str | None
    decided_by: Party | None
    decision: Decision | None
    device_id: str | None
    device_name: str | None
    id: str
    key: str
    resolution: ResolutionSummary | None
    result: Outcome | None
    result_line: str
    rule: str | None
    settlement: SettlementSummary | None
    slot: str | None
    state: State
    subject: str | None
    submitted_at: datetime
    tool: str
    turn: str
    unconfirmed: bool | None
    user: str
    """An opaque id that the backend chose."""


class CreateKey(Model):
    name: str | None
    role: Role
    user: str | None
    """Required for an agent key, and refused for any other."""


class CreatePairing(Model):
    user: str
    """An opaque id that the backend chose."""


class CreateSignIn(Model):
    user: str | None
    """An opaque id that the backend chose."""


class Decide(Model):
    by: str | None
    decision: Decision
    note: str | None
    question_id: str | None
    """The call's `questionId` as the person saw it. If it has another by now, only `skip` is taken."""


class Decided(Model):
    applied: bool
    """False if another answer came first; `decision` is then that one."""
    decision: Decision
    not_started: Reason | None


class Desktop(Model):
    id: str
    name: str
    presence: Presence


class Detached(Model):
    """The call's work goes on elsewhere, and keeps its slot."""
    execution_id: str


class Device(Model):
    app_version: str
    approvals: Approvals
    capabilities: Capabilities
    id: str
    last_seen_at: datetime | None
    name: str
    platform: str
    presence: Presence
    session_id: str
    signed_in: bool
    tools: list[Tool]
    user: str
    """An opaque id that the backend chose."""


class DeviceAsk(Model):
    anew: bool | None
    change: FileChange | None
    covers: str | None
    device_id: str
    execution_token: str | None
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    folder: str | None
    once: bool | None
    sandbox: SandboxOffer | None
    scope: str | None
    tool_call_id: str
    """The call's id."""
    why: str | None


class DeviceClaim(Model):
    device_id: str
    execution_token: str | None
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    self_fencing: bool | None
    """The runner promises to stop by itself when its lease ends."""
    tool_call_id: str
    """The call's id."""


class DeviceError(Model):
    code: Code
    error: str
    retry_after: int | None
    """When the request may be repeated, in milliseconds since the Unix epoch."""


class DeviceOutput(Model):
    chunks: list[Printed]
    device_id: str
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    stderr_offset: int | None
    """The bytes of stderr before the piece, sent or not."""
    stdout_offset: int | None
    """The bytes of stdout before the piece, sent or not."""
    tool_call_id: str
    """The call's id."""


class DeviceRegisteredData(Model):
    approvals: Approvals
    capabilities: Capabilities
    ordered: bool | None
    profile: LoggedRef
    session: str
    tools: list[LoggedTool] | None
    user: str


class DeviceRegisteredEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: DeviceRegisteredData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["device.registered"]
    user: str | None
    """An opaque id that the backend chose."""


class DeviceRenew(Model):
    device_id: str
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    tool_call_id: str
    """The call's id."""


class DeviceReport(Model):
    confined: bool | None
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    device_id: str
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    left_running: bool | None
    """Processes that the call started outlive it."""
    message: str | None
    output: OutputPiece | None
    rule: str | None
    status: Status
    tool_call_id: str
    """The call's id."""


class DeviceRevokedData(Model):
    user: str


class DeviceRevokedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: DeviceRevokedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["device.revoked"]
    user: str | None
    """An opaque id that the backend chose."""


class DeviceTerms(Model):
    id: str
    revoked: bool
    session_id: str | None
    tools: list[str] | None
    user: str
    """An opaque id that the backend chose."""


class EditFileArgs(TypedDict, total=False):
    edits: Required[list[FileEdit]]
    path: Required[str]


class EditFileData(Model):
    diff: str
    replacements: int
    truncated: bool


class Erasure(Model):
    finished_at: datetime | None
    requested_at: datetime
    user: str
    """An opaque id that the backend chose."""


class ErasureFinishedData(Model):
    requested: int
    user: str | None


class ErasureFinishedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: ErasureFinishedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["erasure.finished"]
    user: str | None
    """An opaque id that the backend chose."""


class ErasureRequestedData(Model):
    before: int | None
    user: str | None


class ErasureRequestedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: ErasureRequestedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["erasure.requested"]
    user: str | None
    """An opaque id that the backend chose."""


class FailedSettlement(Model):
    """The call ran, and its runner reported a failure."""
    at: datetime
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    erased: bool | None
    """The runner's message and data are no longer kept."""
    message: str
    outcome: Literal["failed"]
    reason: Reason | None


class FileChange(Model):
    diff: str | None
    diff_cut: bool | None
    no_diff: str | None
    path: str
    replaces: bool | None
    version: str | None


class FileEdit(TypedDict, total=False):
    all: bool
    new: Required[str | None]
    old: Required[str]


class FileEntry(Model):
    name: str
    size: int | None
    type: FileType


class Grant(Model):
    """A remembered answer."""
    agent: str | None
    agent_name: str | None
    call: str
    chat_id: str | None
    command: str | None
    covers: str | None
    created_at: datetime
    device_id: str | None
    exact_command: bool
    fallback: Fallback | None
    folder: str | None
    id: str
    role: Role
    sandbox: bool | None
    tool: str
    user: str
    """An opaque id that the backend chose."""


class GrantWithdrawnData(Model):
    user: str | None


class GrantWithdrawnEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: GrantWithdrawnData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["grant.withdrawn"]
    user: str | None
    """An opaque id that the backend chose."""


class HistoryEvent(Model):
    actor: str
    actor_name: str | None
    cause: str
    data: Any
    """As in the LogEvent of the same type."""
    id: str
    position: int
    summary: str
    time: datetime
    trace: str | None
    type: EventType


class Holder(Model):
    call: str | None
    execution_id: str | None
    until: datetime | None


class IdenticalCall(Model):
    at: datetime
    id: str
    outcome: Outcome | None
    warning: str


class ImportFilesArgs(TypedDict, total=False):
    glob: str
    includeIgnored: bool
    path: Required[str]


class ImportFilesData(Model):
    bytes: int
    call: str
    files: int
    folders: int
    name: str
    skipped: list[SkippedFiles] | None


class Inbox(Model):
    items: list[InboxItem]


class InboxItem(Model):
    chat_id: str | None
    chat_title: str | None
    created_at: datetime | None
    kind: ItemKind
    restored_age_ms: int | None
    summary: str | None
    tool_call_id: str
    """The call's id."""
    tool_name: str | None
    workspace_id: str | None


class Key(Model):
    created_at: datetime
    id: str
    key: str | None
    """The secret. It is shown once, when the key is made."""
    name: str | None
    role: Role
    user: str | None
    """An opaque id that the backend chose."""


class KeyCreatedData(Model):
    name: LoggedRef | None
    role: Role
    secret: str
    session: str | None
    user: str | None


class KeyCreatedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: KeyCreatedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["key.created"]
    user: str | None
    """An opaque id that the backend chose."""


class KeyRevokedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: KeyRevokedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["key.revoked"]
    user: str | None
    """An opaque id that the backend chose."""


class LineMatch(Model):
    after: list[str] | None
    before: list[str] | None
    cut: bool | None
    line: int
    path: str
    text: str


class ListFilesArgs(TypedDict, total=False):
    includeIgnored: bool
    path: str
    pattern: str


class ListFilesData(Model):
    entries: list[FileEntry]
    skipped: list[SkippedFiles] | None
    truncated: bool


class LoggedGrant(Model):
    id: str
    scope: LoggedScope


class LoggedRef(Model):
    """Points to sealed content, which the log does not hold."""
    digest: str
    id: str
    size: int


class LoggedReport(Model):
    detached: str | None
    result: LoggedRef | None
    status: Status


class LoggedScope(Model):
    chat: str | None
    command: str | None
    device: str | None
    fallback: Fallback | None
    tool: str
    user: str


class LoggedTool(Model):
    approval: bool | None
    name: str
    per_call: bool | None
    read_only: bool | None
    sandbox: bool | None


class ModelTool(Model):
    description: str
    input_schema: dict[str, Any]
    name: str
    read_only: bool
    strict: bool
    """The schema meets the rules of strict function calling."""


class NotStartedSettlement(Model):
    """It is proven that nothing ran."""
    at: datetime
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    erased: bool | None
    """The runner's message and data are no longer kept."""
    message: str
    outcome: Literal["not_started"]
    reason: Reason


class OpenSession(Model):
    executor: bool | None
    """Whether the session's desktop may run calls. The default is true."""
    token: str | None
    """The backend's own session token, to reuse. The same token is the same session."""
    ttl_ms: int | None
    """Without it the session lasts until it is ended."""
    user: str
    """An opaque id that the backend chose."""


class OpenTurn(Model):
    chat_id: str | None
    """Matches `[A-Za-z0-9_-]{1,128}`. The default is the turn's id."""
    chat_title: str | None
    device_id: str | None
    """Without it the turn is unbound, and the backend runs its calls."""
    session_id: str | None
    """Binds the turn only if the device belongs to this session."""
    user: str
    """An opaque id that the backend chose."""
    workspace_id: str | None


class OutcomeUnknownSettlement(Model):
    """The call may or may not have taken effect. Do not repeat it blindly."""
    at: datetime
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    erased: bool | None
    """The runner's message and data are no longer kept."""
    message: str
    outcome: Literal["outcome_unknown"]
    reason: Reason


class Output(Model):
    chunks: list[OutputChunk]
    done: bool
    """The call is settled, and nothing is stored after `next`."""
    next: int
    """Pass it as `from` to read on. It counts the bytes of both streams."""
    skipped: int | None
    """Bytes before `next` that were asked for and are lost, or no longer kept."""


class OutputChunk(Model):
    base64: str | None
    """The exact bytes, unless they are those of `text`."""
    offset: int
    """The bytes of this stream before the chunk."""
    stream: Stream
    text: str | None


class OutputPiece(Model):
    chunks: list[Printed]
    stderr_offset: int | None
    """The bytes of stderr before the piece, sent or not."""
    stdout_offset: int | None
    """The bytes of stdout before the piece, sent or not."""


class PageCall(Model):
    items: list[Call]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageCallFile(Model):
    items: list[CallFile]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageCallSummary(Model):
    items: list[CallSummary]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageConversationCall(Model):
    items: list[ConversationCall]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageDevice(Model):
    items: list[Device]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageGrant(Model):
    items: list[Grant]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageKey(Model):
    items: list[Key]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageLogEvent(Model):
    items: list[LogEvent]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageProjection(Model):
    items: list[Projection]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageProjectionRow(Model):
    items: list[dict[str, Any]]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PagePublisher(Model):
    items: list[Publisher]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageSignIn(Model):
    items: list[SignIn]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class PageSlot(Model):
    items: list[Slot]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    previous_cursor: str | None


class Pair(Model):
    code: str


class Paired(Model):
    token: str


class Pairing(Model):
    code: str
    expires_at: datetime


class PairingCreatedData(Model):
    ttl_ms: int
    user: str


class PairingCreatedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: PairingCreatedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["pairing.created"]
    user: str | None
    """An opaque id that the backend chose."""


class PairingExpiredEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: PairingExpiredData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["pairing.expired"]
    user: str | None
    """An opaque id that the backend chose."""


class PairingRedeemedData(Model):
    user: str


class PairingRedeemedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: PairingRedeemedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["pairing.redeemed"]
    user: str | None
    """An opaque id that the backend chose."""


class Party(Model):
    actor: str
    name: str


class Permission(Model):
    decision: Decision
    note: str | None
    question_id: str | None
    tool_call_id: str
    """The call's id."""


class PermissionResult(Model):
    applied: bool
    """False if another answer came first; `decision` is then that one."""
    decision: Decision
    not_started: Reason | None
    tool_call_id: str
    """The call's id."""


class Permissions(Model):
    decisions: list[Permission]


class Permitted(Model):
    results: list[PermissionResult]
    success: bool


class Phase(Model):
    duration_ms: int
    from_: datetime
    kind: PhaseKind
    ongoing: bool | None


class PoisonedEvent(Model):
    at: datetime
    id: str
    position: int
    reason: str
    type: str


class PresenceHint(Model):
    device_id: str
    presence: Presence
    signed_in: bool


class Printed(Model):
    base64: str | None
    """The exact bytes, unless they are those of `text`."""
    stream: Stream
    text: str | None


class Problem(Model):
    """An error, in the form of RFC 9457."""
    code: Code
    detail: str
    status: int
    title: str


class Progress(Model):
    """What has become of a call since the answer before."""
    call: Call | None
    """Absent only if the model's request was refused. For `wait_for_call` and `stop_call`, the call that they name."""
    chunks: list[OutputChunk]
    cursor: str | None
    """Pass it as `cursor` to go on. Absent from the last answer."""
    result: Content | None
    """What the model should read. Only the last answer about a tool call has it."""
    skipped: int | None


class Projection(Model):
    failure: str | None
    generation: int
    head: int
    lag: int
    name: str
    position: int
    rebuild: Rebuild | None
    tables: list[str]
    version: int


class Publisher(Model):
    failure: str | None
    name: str
    poisoned: list[PoisonedEvent]
    position: int


class Question(Model):
    asked_by: Asker
    chat_id: str
    chat_title: str | None
    device_name: str | None
    device_presence: Presence | None
    expires_at: datetime
    identical: IdenticalCall | None


class ReadFileArgs(TypedDict, total=False):
    limit: int
    line: int
    lines: int
    offset: int
    path: Required[str]


class ReadFileData(Model):
    content: str | None
    content_base64: str | None
    encoding: str | None
    line: int | None
    media_type: str | None
    next_line: int | None
    next_offset: int | None
    size: int
    total_lines: int | None
    truncated: bool


class Rebuild(Model):
    generation: int
    position: int


class RebuildProjections(Model):
    names: list[str] | None


class Register(Model):
    app_version: str
    approvals: Approvals | None
    capabilities: Capabilities
    device_id: str
    name: str
    ordered: bool | None
    platform: str
    tools: list[Tool] | None
    """If present, the only tools that the device is offered."""


class Registered(Model):
    enabled: bool
    idle_reconcile_ms: int
    """Replaces `reconcileMs` for a desktop with nothing to do, whose doorbell is on the multiplexed connection."""
    lease_ms: int
    lease_renew_ms: int
    protocol_version: int
    reconcile_ms: int


class Renew(Model):
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""


class Renewed(Model):
    lease_left_ms: int
    """What is left of the lease."""
    renewed: bool
    time_left_ms: int
    """What is left of the call's budget."""


class Report(Model):
    confined: bool | None
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    left_running: bool | None
    """Processes that the call started outlive it."""
    message: str | None
    output: OutputPiece | None
    """The last of the live output, which the runner has not sent yet."""
    rule: str | None
    status: Status


class Reported(Model):
    outcome: Receipt
    status: StoredStatus


class Resolution(Model):
    """What the runner reported after the server had settled the call."""
    at: datetime
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    erased: bool | None
    """The runner's message and data are no longer kept."""
    finding: Finding
    message: str
    status: Status


class ResolutionSummary(Model):
    finding: Finding


class SandboxOffer(Model):
    folder: str | None
    scope: str | None
    unavailable: str | None


class SearchFilesArgs(TypedDict, total=False):
    context: int
    glob: str
    ignoreCase: bool
    includeIgnored: bool
    limit: int
    path: str
    pattern: Required[str]


class SearchFilesData(Model):
    matches: list[LineMatch]
    skipped: list[SkippedFiles] | None
    truncated: bool
    unread: int | None


class SendOutput(Model):
    chunks: list[Printed]
    execution_token: str
    """Proves who holds the claim. A runner that mints it (22 to 128 random characters) can repeat the claim safely."""
    stderr_offset: int | None
    """The bytes of stderr before the piece, sent or not."""
    stdout_offset: int | None
    """The bytes of stdout before the piece, sent or not."""


class Session(Model):
    expires_at: datetime | None
    id: str
    token: str
    user: str
    """An opaque id that the backend chose."""


class SessionEndedData(Model):
    expired: bool | None


class SessionEndedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SessionEndedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["session.ended"]
    user: str | None
    """An opaque id that the backend chose."""


class SessionOpenedData(Model):
    executor: bool
    token: str
    ttl_ms: int | None
    user: str


class SessionOpenedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SessionOpenedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["session.opened"]
    user: str | None
    """An opaque id that the backend chose."""


class SessionRevokedData(Model):
    device: str


class SessionRevokedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SessionRevokedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["session.revoked"]
    user: str | None
    """An opaque id that the backend chose."""


class SettlementSummary(Model):
    at: datetime
    outcome: Outcome
    reason: Reason | None


class SignIn(Model):
    created_at: datetime
    expires_at: datetime
    id: str
    key_id: str | None
    link: bool | None
    session_id: str | None
    user: str | None
    """An opaque id that the backend chose."""


class SignInEndedData(Model):
    expired: bool | None


class SignInEndedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SignInEndedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["signin.ended"]
    user: str | None
    """An opaque id that the backend chose."""


class SignInLink(Model):
    code: str
    expires_at: datetime
    url: str


class SignInOpenedData(Model):
    key: str | None
    link: bool | None
    secret: str
    session: str | None
    ttl_ms: int
    user: str | None


class SignInOpenedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SignInOpenedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["signin.opened"]
    user: str | None
    """An opaque id that the backend chose."""


class SkippedFiles(Model):
    count: int
    paths: list[str]
    reason: SkipReason


class Slot(Model):
    """A resource that one run may use at a time."""
    blocked: list[BlockedCall] | None
    owner: SlotOwner | None
    """Null when the slot is free."""
    slot: str
    waiters: list[SlotWaiter]


class SlotAdmittedData(Model):
    call: str


class SlotAdmittedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotAdmittedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.admitted"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotExecutionSettledEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotExecutionSettledData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.execution_settled"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotFollowedData(Model):
    lease_ms: int


class SlotFollowedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotFollowedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.followed"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotHeldData(Model):
    applied: int
    execution: str
    lease_ms: int


class SlotHeldEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotHeldData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.held"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotInterruptedData(Model):
    at: int
    call: str
    execution: str | None
    hold_ms: int


class SlotInterruptedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotInterruptedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.interrupted"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotJoinedData(Model):
    at: int
    call: str


class SlotJoinedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotJoinedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.joined"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotLeftData(Model):
    at: int
    call: str


class SlotLeftEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotLeftData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.left"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotOwner(Model):
    call: str | None
    execution_id: str | None
    followed_until: datetime | None
    kind: OwnerKind
    since: datetime
    until: datetime | None
    why: str


class SlotReleasedData(Model):
    applied: int
    call: str | None
    execution: str | None
    why: LoggedRelease


class SlotReleasedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotReleasedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.released"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotRequest(Model):
    execution_id: str
    """Names the run, or the owning call."""
    force: bool | None
    """Releases an owner that may still be running, settling its call first."""
    lease_ms: int | None
    """How long a hold or a follow lasts unless it is repeated."""


class SlotStatusReadData(Model):
    failed: bool | None


class SlotStatusReadEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotStatusReadData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.status_read"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotTurnedAwayData(Model):
    at: int
    call: str
    reason: Reason


class SlotTurnedAwayEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: SlotTurnedAwayData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["slot.turned_away"]
    user: str | None
    """An opaque id that the backend chose."""


class SlotWaiter(Model):
    call: str
    since: datetime


class Steps(Model):
    calls: list[Submit]


class Stopped(Model):
    turns: list[str]
    unconfirmed: list[str]


class StreamHistory(Model):
    device: DeviceTerms | None
    events: list[HistoryEvent]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Absent on the last."""
    slot: Slot | None
    turn: Turn | None


class Submit(Model):
    approval: bool | None
    """A person must allow the call before it is offered."""
    args: dict[str, Any]
    """A JSON object of at most 1 MiB with no duplicate key, kept as it was written."""
    fallback: Fallback | None
    key: str
    """Matches `[A-Za-z0-9_:-]{1,128}`. The same key in the same turn is the same call."""
    lease_ms: int | None
    """How long the call may run with no word from its runner, from 1 s to 24 h. The default is the server's lease."""
    min_time_ms: int | None
    """The call does not start with less than this left of its budget."""
    parallel: bool | None
    """Lets the call run beside those of its chat that arrive with it."""
    slot: str | None
    """Matches `[A-Za-z0-9_.:-]{1,200}`. Calls on one slot run one at a time, in order."""
    timeout_ms: int | None
    """The budget, from 1 ms to 24 h. The default is 1 h."""
    tool: str
    when_offline: WhenOffline | None


class SucceededSettlement(Model):
    """The call ran, and its runner reported success."""
    at: datetime
    data: Any
    """Any JSON, kept as it was written."""
    detached: Detached | None
    erased: bool | None
    """The runner's message and data are no longer kept."""
    message: str
    outcome: Literal["succeeded"]


class TerminalArgs(TypedDict, total=False):
    args: Required[TerminalCommand]
    """A JSON object of at most 1 MiB with no duplicate key, kept as it was written."""
    operation: Required[Literal["run"]]


class TerminalCommand(TypedDict, total=False):
    background: bool
    command: str
    cwd: str
    sandbox: bool
    tty: bool


class TerminalInput(TypedDict, total=False):
    call: Required[str]
    text: Required[str]


class TerminalInputArgs(TypedDict, total=False):
    args: Required[TerminalInput]
    """A JSON object of at most 1 MiB with no duplicate key, kept as it was written."""
    operation: Required[Literal["input"]]


class TerminalResult(Model):
    exit_code: int
    stderr: str
    stderr_base64: str | None
    stderr_bytes: int
    stdout: str
    stdout_base64: str | None
    stdout_bytes: int
    truncated: bool


class Tool(Model):
    annotations: dict[str, Any] | None
    approval: bool | None
    description: str | None
    input_schema: dict[str, Any] | None
    name: str
    per_call: bool | None
    """Only some calls need approval, and the device asks about those itself."""
    read_only: bool | None
    sandbox: bool | None
    title: str | None
    unavailable: str | None


class ToolCall(Model):
    """A call as a model made it. The members besides `id`, `name` and `input` are as in Submit."""
    approval: bool | None
    id: str
    """The model's id for the call, of 1 to 1,024 bytes. The same id in the same turn is the same call."""
    input: dict[str, Any]
    lease_ms: int | None
    name: str
    parallel: bool | None
    slot: str | None
    timeout_ms: int | None
    when_offline: WhenOffline | None


class ToolCallRef(Model):
    id: str


class Toolset(Model):
    """The tools of a turn's desktop, as a model should see them."""
    desktop: Desktop | None
    """The turn's desktop. If it is absent, there are no tools, and `unavailable` says why."""
    desktops: list[Desktop]
    """All of the user's desktops that are signed in."""
    tools: list[ModelTool]
    turn: str
    unavailable: str | None


class Turn(Model):
    """One run of an agent for one user."""
    bound: bool
    chat_id: str | None
    device_id: str | None
    id: str
    state: TurnState
    unbound_reason: str | None
    """Why the turn has no device. Null if it has one."""
    unconfirmed: list[str]
    """Settled calls that may still be running, until their runner reports."""
    user: str | None
    """An opaque id that the backend chose."""


class TurnEndedData(Model):
    reason: Reason


class TurnEndedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: TurnEndedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["turn.ended"]
    user: str | None
    """An opaque id that the backend chose."""


class TurnIdledEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: TurnIdledData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["turn.idled"]
    user: str | None
    """An opaque id that the backend chose."""


class TurnOpenedData(Model):
    asked_device: str | None
    asked_session: str | None
    chat: str
    device: str | None
    owner: str | None
    stopped: bool | None
    title: LoggedRef | None
    unbound_reason: str | None
    user: str
    workspace: str | None


class TurnOpenedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: TurnOpenedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["turn.opened"]
    user: str | None
    """An opaque id that the backend chose."""


class TurnResumedData(Model):
    asked_device: str | None
    asked_session: str | None
    chat: str
    device: str | None
    owner: str | None
    stopped: bool | None
    title: LoggedRef | None
    unbound_reason: str | None
    user: str
    workspace: str | None


class TurnResumedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: TurnResumedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["turn.resumed"]
    user: str | None
    """An opaque id that the backend chose."""


class TurnStoppedData(Model):
    owner: str | None


class TurnStoppedEvent(Model):
    actor: str
    approval_url: str | None
    cause: str
    data: TurnStoppedData
    id: str
    position: int
    schema: int
    stream: str
    time: datetime
    traceparent: str | None
    type: Literal["turn.stopped"]
    user: str | None
    """An opaque id that the backend chose."""


class UndecidedCall(Model):
    agent: str | None
    args: dict[str, Any]
    """A JSON object of at most 1 MiB with no duplicate key, kept as it was written."""
    chat_id: str | None
    digest: str
    """Hex SHA-256 of the device id, tool, fallback and argument bytes, joined by NUL."""
    fallback: Fallback | None
    gated_by: Gate
    question: Question | None
    question_id: str | None
    sandboxed_chat: bool | None
    tool_name: str


class WriteFileArgs(TypedDict, total=False):
    content: str
    contentBase64: str
    path: Required[str]


class WriteFileData(Model):
    bytes_written: int


Approvals: TypeAlias = Literal["any", "local"]


Approver: TypeAlias = Literal["device", "user", "backend", "grant"]


BlockType: TypeAlias = Literal["text", "image", "audio", "resource", "resource_link"]


ChatState: TypeAlias = Literal["needs_input", "running", "blocked"]


Code: TypeAlias = Literal["invalid", "too_large", "unauthenticated", "forbidden", "not_found", "mismatch", "limit_reached", "rate_limited", "turn_closed", "not_gated", "out_of_date", "not_approved", "not_waiting", "wrong_runner", "lease_lost", "device_taken", "slot_taken", "not_owner", "unavailable", "internal"]
"""The stable name of a kind of refusal."""


Decision: TypeAlias = Literal["allow", "allow_chat", "always_allow", "allow_sandboxed", "skip"]
"""`allow_chat` and `always_allow` also leave a grant, which answers later calls."""


EventType: TypeAlias = Literal["turn.opened", "turn.stopped", "turn.ended", "turn.idled", "turn.resumed", "call.submitted", "call.approval_requested", "call.assessed", "call.decided", "call.held", "call.released", "call.queued", "call.offered", "call.handed_over", "call.claimed", "call.returned", "call.renewed", "call.file_added", "call.lapsed", "call.settled", "call.resolved", "call.cancel_delivered", "call.confined", "call.left_running", "call.stop_requested", "call.leftovers_ended", "slot.joined", "slot.left", "slot.turned_away", "slot.admitted", "slot.interrupted", "slot.held", "slot.followed", "slot.status_read", "slot.execution_settled", "slot.released", "device.registered", "device.revoked", "key.created", "authorization.refreshed", "key.revoked", "session.opened", "session.ended", "session.revoked", "pairing.created", "pairing.redeemed", "pairing.expired", "signin.opened", "signin.ended", "grant.withdrawn", "erasure.requested", "erasure.finished"]


Fallback: TypeAlias = Literal["backend"]
"""Who runs a call that its device does not pick up."""


FileType: TypeAlias = Literal["file", "directory", "link", "other"]


Finding: TypeAlias = Literal["never_started", "finished", "interrupted"]


Gate: TypeAlias = Literal["submit", "device"]


ItemKind: TypeAlias = Literal["call", "approval_needed", "cancel"]


KeyRevokedData: TypeAlias = dict[str, Any]


LogEvent: TypeAlias = TurnOpenedEvent | TurnStoppedEvent | TurnEndedEvent | TurnIdledEvent | TurnResumedEvent | CallSubmittedEvent | CallApprovalRequestedEvent | CallAssessedEvent | CallDecidedEvent | CallHeldEvent | CallReleasedEvent | CallQueuedEvent | CallOfferedEvent | CallHandedOverEvent | CallClaimedEvent | CallReturnedEvent | CallRenewedEvent | CallFileAddedEvent | CallLapsedEvent | CallSettledEvent | CallResolvedEvent | CallCancelDeliveredEvent | CallConfinedEvent | CallLeftRunningEvent | CallStopRequestedEvent | CallLeftoversEndedEvent | SlotJoinedEvent | SlotLeftEvent | SlotTurnedAwayEvent | SlotAdmittedEvent | SlotInterruptedEvent | SlotHeldEvent | SlotFollowedEvent | SlotStatusReadEvent | SlotExecutionSettledEvent | SlotReleasedEvent | DeviceRegisteredEvent | DeviceRevokedEvent | KeyCreatedEvent | AuthorizationRefreshedEvent | KeyRevokedEvent | SessionOpenedEvent | SessionEndedEvent | SessionRevokedEvent | PairingCreatedEvent | PairingRedeemedEvent | PairingExpiredEvent | SignInOpenedEvent | SignInEndedEvent | GrantWithdrawnEvent | ErasureRequestedEvent | ErasureFinishedEvent
"""An event of the log, as the stream of events and webhooks carry it. It holds no content."""


LoggedOrder: TypeAlias = Literal["read", "write", "start"]


LoggedRelease: TypeAlias = Literal["call_over", "execution_settled", "status_unreadable", "released", "timed_out", "forced"]


Outcome: TypeAlias = Literal["succeeded", "failed", "not_started", "outcome_unknown"]
"""`not_started` is said only on proof that nothing ran. After `outcome_unknown`, do not retry blindly."""


OwnerKind: TypeAlias = Literal["call", "interrupted", "external"]


PairingExpiredData: TypeAlias = dict[str, Any]


PhaseKind: TypeAlias = Literal["approval", "behind_turn", "order", "slot", "pickup", "hand_over", "run", "unconfirmed"]


Presence: TypeAlias = Literal["present", "away", "offline"]


Reason: TypeAlias = Literal["timed_out", "offline", "not_responding", "chat_not_open", "declined", "approval_expired", "stopped", "turn_ended", "device_revoked", "out_of_time", "busy", "line_full", "unsupported_tool", "refused_by_device", "lease_lapsed", "interrupted", "restored", "lost"]
"""Why a call settled as it did. A runner's plain result has none."""


Receipt: TypeAlias = Literal["recorded", "duplicate", "superseded"]


Role: TypeAlias = Literal["admin", "backend", "agent", "auditor", "session"]


Settlement: TypeAlias = SucceededSettlement | FailedSettlement | NotStartedSettlement | OutcomeUnknownSettlement
"""The one verdict on a call. It never changes."""


SkipReason: TypeAlias = Literal["ignored", "policy", "binary", "link", "unreadable"]


SlotExecutionSettledData: TypeAlias = dict[str, Any]


State: TypeAlias = Literal["awaiting_approval", "queued", "offered", "handed_over", "running", "settled"]


Status: TypeAlias = Literal["success", "error", "cancelled"]


StoredStatus: TypeAlias = Literal["completed", "failed", "cancelled"]


Stream: TypeAlias = Literal["stdout", "stderr"]


TerminalOperation: TypeAlias = TerminalArgs | TerminalInputArgs


TurnIdledData: TypeAlias = dict[str, Any]


TurnState: TypeAlias = Literal["open", "stopped", "ended"]


UploadKind: TypeAlias = Literal["file", "directory"]


WhenOffline: TypeAlias = Literal["wait"]
"""`wait` keeps the call on offer until its device returns or its budget ends."""
