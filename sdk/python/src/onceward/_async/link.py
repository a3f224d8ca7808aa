"""Requests to the server, repeated until they are answered."""

from __future__ import annotations

import math
from collections.abc import AsyncGenerator, Mapping
from typing import Any, TypeVar

import httpx2

from onceward import _wire
from onceward._async.runtime import sleep
from onceward._calls import raise_if_lost
from onceward._errors import RefusedError, UnreachableError
from onceward._model import Model
from onceward.types import Progress

Item = TypeVar("Item", bound=Model)

# A server that is shutting down ends every wait at once, so an answer with no news is followed by this pause.
_IDLE_PAUSE = 0.1


class AsyncLink:
    """One server, under one key."""

    def __init__(self, server: str | None, key: str | None, retry_for: float, http: httpx2.AsyncClient | None) -> None:
        self._server, self._headers, self._retry_for = _wire.server_url(server), _wire.headers(key), retry_for
        self._owns_http = http is None
        self._http = http or httpx2.AsyncClient(limits=_wire.LIMITS)

    async def aclose(self) -> None:
        """Close the connections, unless they are the caller's."""
        if self._owns_http:
            await self._http.aclose()

    async def send(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Mapping[str, Any] | None = None,
        *,
        retry_for: float | None = None,
        repeatable: bool = True,
        stream: bool = False,
        timeout: float | httpx2.Timeout = _wire.TIMEOUT,
    ) -> httpx2.Response:
        """Return a success. A request that is not `repeatable` is sent again only if the server cannot have acted."""
        content = None if body is None else _wire.encode(body)
        request = self._http.build_request(
            method, self._server + path, params=query or None, content=content, headers=self._headers, timeout=timeout
        )
        pauses, repeated = _wire.Pauses(self._retry_for if retry_for is None else retry_for), False
        while True:
            failure: Exception
            try:
                response = await self._http.send(request, stream=stream, follow_redirects=False)
                if response.is_success:
                    return response
                await response.aread()
            except httpx2.RequestError as error:
                failure, retry_after, unanswered = error, "", not isinstance(error, _wire.UNSENT)
            else:
                failure = _wire.refusal(response, repeated=repeated)
                if response.status_code not in _wire.TEMPORARY_STATUSES:
                    raise failure
                retry_after, unanswered = response.headers.get("Retry-After", ""), True
            repeated |= unanswered
            pause = pauses.next(retry_after)
            if pause is None or (unanswered and not repeatable):
                why = str(failure) or type(failure).__name__
                raise UnreachableError(f"{request.url.host} did not take {method} {path}: {why}", repeated) from failure
            await sleep(pause)

    async def json(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Mapping[str, Any] | None = None,
        *,
        retry_for: float | None = None,
        repeatable: bool = True,
        timeout: float | httpx2.Timeout = _wire.TIMEOUT,
    ) -> dict[str, Any]:
        """Return the body of a success."""
        response = await self.send(
            method, path, body, query, retry_for=retry_for, repeatable=repeatable, timeout=timeout
        )
        try:
            answer: dict[str, Any] = _wire.decode(response.content)
        except ValueError:
            raise _wire.refusal(response, repeated=True) from None  # something took the request
        return answer

    async def pages(self, item: type[Item], path: str, query: Mapping[str, Any]) -> AsyncGenerator[Item]:
        """Yield the items of a list, reading each page when it is needed."""
        cursor = None
        while True:
            page = await self.json("GET", path, query=_wire.fields(query, cursor=cursor))
            for raw in page["items"]:
                yield item(raw)
            if not (cursor := page.get("nextCursor")):
                return

    async def wait(self, path: str, *, accepted: bool, cursor: str | None = None) -> dict[str, Any]:
        """Make one long request about a call. Once that is known to be `accepted`, outlast any outage."""
        query = _wire.fields(wait_ms=_wire.LONG_POLL_MS, cursor=cursor)
        try:
            return await self.json("GET", path, query=query, retry_for=math.inf if accepted else None)
        except RefusedError as refusal:
            if accepted:
                raise_if_lost(refusal)
            raise

    async def settled(self, call_id: str, *, accepted: bool) -> dict[str, Any]:
        """Return a call once it is settled."""
        path = _wire.path("/v1/calls/{}", call_id)
        while not (call := await self.wait(path, accepted=accepted)).get("settlement"):
            accepted = True
            await sleep(_IDLE_PAUSE)
        return call

    async def progress(self, call_id: str, cursor: str | None, *, accepted: bool) -> Progress:
        """Return the first news of a call after `cursor`."""
        path = _wire.path("/v1/calls/{}/progress", call_id)
        while True:
            progress = Progress(await self.wait(path, accepted=accepted, cursor=cursor))
            if cursor is None or progress.cursor != cursor:
                return progress
            accepted = True
            await sleep(_IDLE_PAUSE)
