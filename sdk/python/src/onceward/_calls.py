"""The options of a call, and what stands in for one that the server has lost."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeAlias, TypedDict

from onceward import _wire
from onceward._errors import OncewardError, OutcomeUnknownError, RefusedError, UnreachableError
from onceward.types import Call, Content, Outcome, Progress, Settlement, State, WhenOffline

OnProgress: TypeAlias = Callable[[Progress], object]
"""Is told of each change of a call's state, and of its output. Under the async client it may be async."""

_LOST = (
    "It is not known whether the call took effect: the server could not be reached, or has no record of it. "
    "Do not repeat it. Look at what it was meant to change, and tell the user."
)


class CallOptions(TypedDict, total=False):
    """How a call is to be run. Durations are seconds."""

    timeout: float
    """The call's budget: an hour by default. A wait for a person does not spend it."""
    approval: bool
    """A person must allow the call, even if its desktop would not ask."""
    slot: str
    """Calls that name the same slot run one at a time."""
    parallel: bool
    """Lets the call run beside those of its chat that arrive with it."""
    when_offline: WhenOffline
    """With "wait", the call stays on offer until its desktop returns or its budget ends."""
    lease: float
    """How long the call may run with no word from its desktop."""


class CallFilter(TypedDict, total=False):
    """Which calls to list. A time without a zone is local."""

    user: str
    device: str
    chat: str
    turn: str
    tool: str
    state: State
    outcome: Outcome
    since: datetime
    until: datetime


class SettledCall(Call):
    """A call that has its verdict."""

    settlement: Settlement


def option_fields(options: CallOptions, time_left: float | None) -> dict[str, Any]:
    """Return options as part of a request. The budget ends no later than the caller's own deadline."""
    limits = [limit for limit in (options.get("timeout"), time_left) if limit is not None]
    return _wire.fields(
        {name: value for name, value in options.items() if name not in ("timeout", "lease")},
        timeout_ms=_wire.millis(min(limits, default=None)),
        lease_ms=_wire.millis(options.get("lease")),
    )


def raise_if_lost(refusal: RefusedError) -> None:
    """Raise OutcomeUnknownError for a refusal that would falsely say that a call which was sent never ran.

    A restore from a backup loses recent calls and keys, and ends the turns that were open.
    """
    if refusal.code in ("not_found", "unauthenticated", "turn_closed"):
        raise OutcomeUnknownError(_LOST) from refusal


def may_have_arrived(error: OncewardError) -> bool:
    """Say whether a submit that ended with this error may have been accepted all the same."""
    if not isinstance(error, RefusedError):
        return not isinstance(error, UnreachableError) or error.sent
    # These would have met an earlier attempt too. After a mismatch the key names a call that is not ours to stop.
    if error.code in ("mismatch", "invalid", "too_large", "forbidden"):
        return False
    return error.repeated or error.status >= 500


def lost_call(*, turn: str, user: str, key: str, tool: str) -> dict[str, Any]:
    """Return a call of which the server can say nothing, settled as the server would have it."""
    now = datetime.now(UTC).isoformat()
    flags = {"outcomeUnknown": True, "doNotRetry": True}
    settlement = {"outcome": "outcome_unknown", "reason": "lost", "message": _LOST, "data": flags, "at": now}
    call = {"id": f"{turn}.{key}", "turn": turn, "key": key, "tool": tool, "user": user, "submittedAt": now}
    return {**call, "state": "settled", "settlement": settlement}


def lost_content() -> Content:
    """Return what a model should read of a call of which the server can say nothing."""
    blocks = [{"type": "text", "text": _LOST}]
    return Content({"call": "", "state": "settled", "isError": True, "content": blocks, "page": 1, "pages": 1})
