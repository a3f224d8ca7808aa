# Written by `make generate` from _async/turn.py. Do not edit.
"""One run of an agent, and its calls."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from typing import Any, Unpack

from onceward import _calls, _wire, types
from onceward._sync import runtime
from onceward._sync.link import Link
from onceward._calls import CallOptions, OnProgress, SettledCall
from onceward._errors import OncewardError, OutcomeUnknownError, RefusedError

# A submit waits only briefly, so that a slow call is soon known to have been accepted.
_SUBMIT_WAIT_MS = 1000
# In seconds: how long the Stop of an abandoned call is tried, and how long its submit is given to reach the log.
_STOP_TIMEOUT, _SUBMIT_GRACE = 5, 1

_log = logging.getLogger("onceward")


class Turn:
    """One run of an agent on one of a user's desktops. The client's `turn` opens it."""

    def __init__(self, link: Link, user: str, toolset: types.Toolset) -> None:
        self._link, self._path = link, _wire.path("/v1/turns/{}", toolset.turn)
        self.id = toolset.turn
        self.user = user
        self.desktop = toolset.desktop
        """Where the turn's calls run. If it is None there are no `tools`, and `unavailable` says why."""
        self.unavailable = toolset.unavailable
        self.desktops = toolset.desktops
        """All of the user's desktops that are signed in."""
        self.tools = toolset.tools
        """The desktop's tools as a model should see them, for `call_tool`."""

    def run(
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
        try:
            call = self._submit("/calls", body, stop, wait_ms=None if on_progress else _SUBMIT_WAIT_MS)
            repeat = call.get("repeat")
            with self._stopping_if_abandoned(stop):
                if on_progress:
                    first = self._link.progress(call["id"], None, accepted=True)
                    call = (self._follow(first, on_progress)).raw["call"]
                elif not call.get("settlement"):
                    call = self._link.settled(call["id"], accepted=True)
        except OutcomeUnknownError as error:
            return _calls.lost_call(error, turn=self.id, user=self.user, key=key, tool=tool)
        return SettledCall({**call, **_wire.fields(repeat=repeat)})

    def call_tool(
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
            first = types.Progress(self._submit("/tool-calls", body, stop))
            with self._stopping_if_abandoned(stop):
                return types.Content((self._follow(first, on_progress)).raw["result"])
        except OutcomeUnknownError as error:
            return _calls.lost_content(error)

    def stop(self) -> types.Turn:
        """Settle every open call, and refuse new ones. `unconfirmed` lists the calls that may still be running."""
        return types.Turn(self._link.json("POST", f"{self._path}/stop"))

    def end(self) -> None:
        """Close a turn whose agent has finished."""
        if self.desktop:  # or else it was never opened
            self._link.json("POST", f"{self._path}/end")

    def _submit(
        self, route: str, body: object, stop: tuple[str, object], wait_ms: int | None = None
    ) -> dict[str, Any]:
        if not self.desktop:
            raise RefusedError(self.unavailable or "the user has no desktop", 404, "not_found", repeated=False)
        try:
            return self._link.json("POST", self._path + route, body, _wire.fields(wait_ms=wait_ms))
        except RefusedError as refusal:
            if refusal.repeated:
                _calls.raise_if_lost(refusal)
            raise
        except BaseException as error:
            if not isinstance(error, Exception):  # cancelled or interrupted, perhaps with the submit on its way
                self._abandon(*stop)
            raise

    def _follow(self, progress: types.Progress, on_progress: OnProgress | None) -> types.Progress:
        while True:
            call = progress.call
            if on_progress and call:
                runtime.notify(on_progress, progress)
            if not (call and progress.cursor):
                return progress
            progress = self._link.progress(call.id, progress.cursor, accepted=True)

    @contextmanager
    def _stopping_if_abandoned(self, stop: tuple[str, object]) -> Generator[None]:
        try:
            yield
        except OutcomeUnknownError:
            raise
        except BaseException:
            self._abandon(*stop)
            raise

    def _abandon(self, path: str, body: object) -> None:
        with runtime.shielded():
            try:
                if self._stop_call(path, body):
                    return
                pauses = _wire.Pauses(_SUBMIT_GRACE)  # the Stop can overtake the submit that it is meant for
                while (pause := pauses.next()) is not None:
                    runtime.sleep(pause)
                    if self._stop_call(path, body):
                        return
            except OncewardError as error:
                _log.warning("a call of turn %s could not be stopped, and may still run: %s", self.id, error)

    def _stop_call(self, path: str, body: object) -> bool:
        """Return False if the server has no such call."""
        try:
            self._link.send("POST", path, body, retry_for=_STOP_TIMEOUT, timeout=_STOP_TIMEOUT)
        except RefusedError as refusal:
            if refusal.code == "not_found":
                return False
            raise
        return True
