"""The client of the backend API."""

from __future__ import annotations

import math
import secrets
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Any, Literal, Self, Unpack

import httpx2

from onceward import _wire, types
from onceward._async.link import AsyncLink
from onceward._async.runtime import sleep
from onceward._async.turn import AsyncTurn
from onceward._calls import CallFilter, SettledCall
from onceward._errors import UnreachableError
from onceward._events import Event, parse_event
from onceward._wire import fields, path

# The seconds before a stream of events that has ended is opened again.
_RECONNECT_PAUSE = 0.25


class AsyncOnceward:
    """A client of one server. It is safe for concurrent use, so make one and keep it.

    `server` and `key` default to ONCEWARD_SERVER (or else http://127.0.0.1:7420) and ONCEWARD_KEY. A request that gets
    no answer is repeated for `retry_for` seconds, but a wait for an accepted call outlasts any outage.
    Give `http` for your own proxy or TLS.
    """

    def __init__(
        self,
        server: str | None = None,
        key: str | None = None,
        *,
        retry_for: float = 30,
        http: httpx2.AsyncClient | None = None,
    ) -> None:
        self._link = AsyncLink(server, key, retry_for, http)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Release the client's connections. It affects no call."""
        await self._link.aclose()

    async def turn(
        self,
        id: str | None = None,
        *,
        user: str,
        device_id: str | None = None,
        session_id: str | None = None,
        chat_id: str | None = None,
        chat_title: str | None = None,
        workspace_id: str | None = None,
    ) -> AsyncTurn:
        """Open a turn on the user's desktop, which the server chooses unless `device_id` names one.

        Opening the same `id` again resumes the turn, on the same desktop. Without one, a random id is made.
        """
        body = fields(user=user, device_id=device_id, session_id=session_id)
        body |= fields(chat_id=chat_id, chat_title=chat_title, workspace_id=workspace_id)
        route = path("/v1/turns/{}/tools", secrets.token_hex(16) if id is None else id)
        return AsyncTurn(self._link, user, types.Toolset(await self._link.json("PUT", route, body)))

    async def call(self, call_id: str) -> types.Call:
        """Read a call as it stands."""
        return types.Call(await self._link.json("GET", path("/v1/calls/{}", call_id)))

    async def wait(self, call_id: str) -> SettledCall:
        """Return a call once it is settled. Giving up does not affect the call."""
        return SettledCall(await self._link.settled(call_id, accepted=False))

    async def follow(self, call_id: str) -> AsyncGenerator[types.Progress]:
        """Yield a call's output from its start, and each change of state, until it is settled. This never stops it."""
        progress = await self._link.progress(call_id, None, accepted=False)
        yield progress
        while progress.cursor:
            progress = await self._link.progress(call_id, progress.cursor, accepted=True)
            yield progress

    async def content(self, call_id: str, page: int = 1) -> types.Content:
        """Read a call as a model should."""
        route = path("/v1/calls/{}/content", call_id)
        return types.Content(await self._link.json("GET", route, query={"page": page}))

    async def decide(
        self, call_id: str, decision: types.Decision, note: str | None = None, *, question_id: str | None = None
    ) -> types.Decided:
        """Give a person's answer to a call. The first answer stands. Only "skip" takes a note, for the model.

        Pass the `question_id` of the call as the person saw it: if it is out of date, only "skip" is taken.
        """
        route = path("/v1/calls/{}/decision", call_id)
        body = fields(decision=decision, note=note, question_id=question_id)
        return types.Decided(await self._link.json("POST", route, body))

    async def stop_call(self, call_id: str) -> SettledCall:
        """Settle one call, unless it is settled already."""
        return SettledCall(await self._link.json("POST", path("/v1/calls/{}/stop", call_id)))

    async def stop_turn(self, turn_id: str) -> types.Turn:
        """Settle a turn's open calls, and refuse new ones. It works from any process, even before the turn opens."""
        return types.Turn(await self._link.json("POST", path("/v1/turns/{}/stop", turn_id)))

    async def stop_chat(self, chat_id: str, *, user: str) -> types.Stopped:
        """Stop every turn of a chat."""
        return types.Stopped(await self._link.json("POST", path("/v1/chats/{}/stop", chat_id), query={"user": user}))

    async def stop_user(self, user: str) -> types.Stopped:
        """Stop every turn of a user."""
        return types.Stopped(await self._link.json("POST", path("/v1/users/{}/stop", user)))

    def calls(self, **only: Unpack[CallFilter]) -> AsyncGenerator[types.CallSummary]:
        """List calls, newest first, without their content."""
        times = {name: value.astimezone().isoformat() for name, value in only.items() if isinstance(value, datetime)}
        return self._link.pages(types.CallSummary, "/v1/calls", {**only, **times})

    def approvals(self, user: str | None = None) -> AsyncGenerator[types.Call]:
        """List the calls that await approval."""
        return self._link.pages(types.Call, "/v1/approvals", {"user": user})

    def devices(self, user: str | None = None) -> AsyncGenerator[types.Device]:
        """List desktops, with their presence and tools."""
        return self._link.pages(types.Device, "/v1/devices", {"user": user})

    async def revoke_device(self, device_id: str) -> None:
        """Bar a desktop for good, and end its turns."""
        await self._link.json("DELETE", path("/v1/devices/{}", device_id))

    def grants(self, user: str | None = None) -> AsyncGenerator[types.Grant]:
        """List remembered answers."""
        return self._link.pages(types.Grant, "/v1/grants", {"user": user})

    async def withdraw_grant(self, grant_id: str) -> None:
        """Forget a remembered answer."""
        await self._link.json("DELETE", path("/v1/grants/{}", grant_id))

    def files(self, call_id: str) -> AsyncGenerator[types.CallFile]:
        """List the files and folders that a call has uploaded."""
        return self._link.pages(types.CallFile, path("/v1/calls/{}/files", call_id), {})

    async def download(self, call_id: str, file_id: str) -> AsyncGenerator[bytes]:
        """Yield the bytes of a file. If the download breaks off, it raises UnreachableError."""
        route = path("/v1/calls/{}/files/{}", call_id, file_id)
        async with aclosing(await self._link.send("GET", route, stream=True)) as response:
            try:
                async for part in response.aiter_bytes():
                    yield part
            except httpx2.TransportError as error:
                raise UnreachableError(f"the download of {route} broke off") from error

    async def events(
        self, user: str | None = None, *, after: int | Literal["now"] = "now"
    ) -> AsyncGenerator[Event | types.PresenceHint]:
        """Yield a user's events, or everyone's, once and in order, through any outage.

        `after` is the `position` of the last event that you have, or 0 for all. One user's stream also tells of the
        presence of their desktops.
        """
        position, retry_for = str(after), None
        while True:
            query = fields(user=user, after=position)
            response = await self._link.send("GET", "/v1/events", query=query, retry_for=retry_for, stream=True)
            retry_for = math.inf
            async with aclosing(response):
                with suppress(httpx2.NetworkError, httpx2.RemoteProtocolError, httpx2.TimeoutException):
                    async for message in httpx2.EventSource(response):
                        position = message.id or position
                        if message.event == "presence":
                            yield types.PresenceHint(_wire.decode(message.data.encode()))
                        elif message.event == "message" and message.data:
                            yield parse_event(message.data.encode())
            await sleep(_RECONNECT_PAUSE)

    async def open_session(self, user: str, *, token: str | None = None, ttl: float | None = None) -> types.Session:
        """Sign a user in for `ttl` seconds, or until it is ended. The session's token is a desktop's credential."""
        body = fields(user=user, token=secrets.token_hex(32) if token is None else token, ttl_ms=_wire.millis(ttl))
        return types.Session(await self._link.json("POST", "/v1/sessions", body))

    async def end_session(self, session_id: str) -> None:
        """Sign a session out."""
        await self._link.json("DELETE", path("/v1/sessions/{}", session_id))

    async def pair(self, user: str) -> types.Pairing:
        """Return a short code that `onceward desktop --pair` trades for a session."""
        return types.Pairing(await self._link.json("POST", "/v1/pairings", {"user": user}, repeatable=False))

    async def request(
        self, method: str, route: str, body: object = None, query: Mapping[str, str | int] | None = None
    ) -> dict[str, Any]:
        """Make any other request of the API. A POST is not repeated if it may have arrived."""
        if not route.startswith("/"):
            raise ValueError("a route starts with a slash, as /v1/slots does")
        return await self._link.json(method, route, body, query, repeatable=method.upper() != "POST")
