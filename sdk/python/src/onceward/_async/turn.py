"""One run of an agent, and its calls."""

from __future__ import annotations

import logging
import secrets
from collections.abc import AsyncGenerator, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any, TypeAlias, Unpack

from onceward import _calls, _wire, types
from onceward._async import runtime
from onceward._async.link import AsyncLink
from onceward._calls import CallOptions, OnProgress, SettledCall
from onceward._errors import OncewardError, RefusedError

# A submit waits only briefly, so that a slow call is soon known to have been accepted.
_SUBMIT_WAIT_MS = 1000
# In seconds: how long the Stop of an abandoned call is tried, and how long its submit is given to reach the log.
_STOP_TIMEOUT, _SUBMIT_GRACE = 5, 1
# The one tool whose submit is held open, and which starts nothing.
_WAIT_TOOL = "wait_for_call"

# The path and the body of the request that stops a call.
_Stop: TypeAlias = tuple[str, object]

_log = logging.getLogger("onceward")


class _AbandonedError(Exception):
    """The server failed on a call that it may have accepted. `call` is its answer to the Stop, if it gave one."""

    def __init__(self, call: dict[str, Any] | None) -> None:
        self.call = call


class AsyncTurn:
    """One run of an agent on one of a user's desktops. The client's `turn` opens it."""

    def __init__(self, link: AsyncLink, user: str, toolset: types.Toolset) -> None:
        self._link, self._path = link, _wire.path("/v1/turns/{}", toolset.turn)
        self._submitting = runtime.new_lock()
        self.id = toolset.turn
        self.user = user
        self.desktop = toolset.desktop
        """Where the turn's calls run. If it is None there are no `tools`, and `unavailable` says why."""
        self.unavailable = toolset.unavailable
        self.desktops = toolset.desktops
        """All of the user's desktops that are signed in."""
        self.tools = toolset.tools
        """The desktop's tools as a model should see them, for `call_tool`."""

    async def run(
        self,
        tool: str,
        args: Mapping[str, object],
        *,
        key: str | None = None,
        on_progress: OnProgress | None = None,
        **options: Unpack[CallOptions],
    ) -> SettledCall:
        """Run a call, and return it once it is settled, whatever its outcome.

        The same `key` in the same turn is the same call, so give one that outlasts your process. The call is stopped
        if this is cancelled or interrupted, or if `on_progress` raises, so that a late approval starts nothing.
        """
        key = secrets.token_hex(16) if key is None else key
        body = {"key": key, "tool": tool, "args": dict(args), **_calls.option_fields(options, runtime.time_left())}
        stop = _wire.path("/v1/calls/{}/stop", f"{self.id}.{key}"), None
        if not self.desktop:  # a resumed turn can have lost its desktop since the call ran
            async with self._explaining_absence():
                await self._link.json("GET", _wire.path("/v1/calls/{}", f"{self.id}.{key}"))
        repeat = None
        try:
            call = await self._submit("/calls", body, stop, wait_ms=None if on_progress else _SUBMIT_WAIT_MS)
            repeat = call.get("repeat")
            if on_progress:
                call = (await self._follow(call["id"], None, on_progress, stop)).raw["call"]
            elif not call.get("settlement"):
                async with self._stopping_on_failure(stop):
                    call = await self._link.settled(call["id"], accepted=True)
        except _AbandonedError as abandoned:
            call = abandoned.call or _calls.lost_call(turn=self.id, user=self.user, key=key, tool=tool)
        return SettledCall({**call, **_wire.fields(repeat=repeat)})

    async def call_tool(
        self,
        id: str,
        name: str,
        input: object,
        *,
        on_progress: OnProgress | None = None,
        **options: Unpack[CallOptions],
    ) -> types.Content:
        """Run a model's call of one of `tools`, and return what the model should read.

        `id` is the model's id of the tool call, and is the key. A mistake of the model's is a result, not an error.
        A background command answers once it has started. In all else this is as `run`.
        """
        body = {"id": id, "name": name, "input": input, **_calls.option_fields(options, runtime.time_left())}
        stop = f"{self._path}/tool-calls/stop", {"id": id}
        try:
            # A framework starts a step's calls at once. One submit at a time keeps them in the model's order.
            async with nullcontext() if name == _WAIT_TOOL else self._submitting, self._explaining_absence():
                last = types.Progress(await self._submit("/tool-calls", body, stop))
            if last.call:
                last = await self._follow(last.call.id, last, on_progress, stop)
            return types.Content(last.raw["result"])
        except _AbandonedError as abandoned:
            if abandoned.call:  # the answer to a Stop is not rendered
                with suppress(OncewardError):
                    route = _wire.path("/v1/calls/{}/content", abandoned.call["id"])
                    return types.Content(await self._link.json("GET", route))
            return _calls.lost_content()

    async def stop(self) -> types.Turn:
        """Settle every open call, and refuse new ones. `unconfirmed` lists the calls that may still be running."""
        return types.Turn(await self._link.json("POST", f"{self._path}/stop"))

    async def end(self) -> None:
        """Close a turn whose agent has finished."""
        if self.desktop:  # or else it was never opened
            await self._link.json("POST", f"{self._path}/end")

    @asynccontextmanager
    async def _explaining_absence(self) -> AsyncGenerator[None]:
        try:
            yield
        except RefusedError as refusal:
            if refusal.code == "not_found" and self.unavailable:
                raise RefusedError(self.unavailable, refusal.status, refusal.code, refusal.repeated) from None
            raise

    async def _submit(self, route: str, body: object, stop: _Stop, wait_ms: int | None = None) -> dict[str, Any]:
        async with self._stopping_on_failure(stop, accepted=False):
            return await self._link.json("POST", self._path + route, body, _wire.fields(wait_ms=wait_ms))

    async def _follow(
        self, call_id: str, progress: types.Progress | None, on_progress: OnProgress | None, stop: _Stop
    ) -> types.Progress:
        while True:
            if progress and on_progress:
                try:
                    await runtime.notify(on_progress, progress)
                except BaseException:
                    await self._abandon(stop)
                    raise
            if progress and not progress.cursor:
                return progress
            async with self._stopping_on_failure(stop):
                progress = await self._link.progress(call_id, progress.cursor if progress else None, accepted=True)

    @asynccontextmanager
    async def _stopping_on_failure(self, stop: _Stop, *, accepted: bool = True) -> AsyncGenerator[None]:
        """Guard one request. An error of the server's passes only if it proves that nothing was submitted."""
        try:
            yield
        except OncewardError as error:
            if not (accepted or _calls.may_have_arrived(error)):
                raise
            raise _AbandonedError(await self._abandon(stop)) from error
        except BaseException as error:
            if accepted or not isinstance(error, Exception):  # cancelled, perhaps with the submit on its way
                await self._abandon(stop)
            raise

    async def _abandon(self, stop: _Stop) -> dict[str, Any] | None:
        """Stop a call that nobody waits for any more, and return it if the server does."""
        pauses = _wire.Pauses(_SUBMIT_GRACE)  # the Stop can overtake the submit that it is meant for
        with runtime.shielded():
            while True:
                try:
                    return await self._link.json("POST", *stop, retry_for=_STOP_TIMEOUT, timeout=_STOP_TIMEOUT)
                except OncewardError as error:
                    if not (isinstance(error, RefusedError) and error.code == "not_found"):
                        _log.warning("a call of turn %s could not be stopped, and may still run: %s", self.id, error)
                        break
                if (pause := pauses.next()) is None:
                    break
                await runtime.sleep(pause)
        return None
