"""The parts of a request and an answer that need no I/O."""

import json
import os
import random
import re
import time
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import httpx2

from onceward._errors import RefusedError
from onceward._model import camel_case

# How long the server holds a wait. It is under the idle timeout of common proxies.
LONG_POLL_MS = 25_000
# The read timeout covers a wait, the server's own queue, and the gap between heartbeats.
TIMEOUT = httpx2.Timeout(60, connect=10)
# Each call that is waited for holds a connection, so a limit would make a Stop queue behind them.
LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=32)
TEMPORARY_STATUSES = frozenset({408, 429, 502, 503, 504})
# Errors that prove that the server heard nothing.
UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)

_LOCAL_SERVER = "http://127.0.0.1:7420"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 5.0


def server_url(server: str | None) -> str:
    """Return the server's URL with no slash at its end."""
    url = ((os.environ.get("ONCEWARD_SERVER") or _LOCAL_SERVER) if server is None else server).strip()
    if not re.fullmatch(r"(?i)https?://[^/?#\s]+(/[^?#\s]*)?", url):
        raise ValueError("give the server's URL, such as https://broker.example, as `server` or ONCEWARD_SERVER")
    return url.rstrip("/")


def headers(key: str | None) -> dict[str, str]:
    """Return the headers of every request."""
    key = (os.environ.get("ONCEWARD_KEY", "") if key is None else key).strip().removeprefix("\ufeff")
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError("give a key, as `key` or ONCEWARD_KEY; `onceward keys create --role backend` makes one")
    return {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}


def path(template: str, *ids: str) -> str:
    """Fill in a path, so that no id can lead to another route."""
    if not all(ids):
        raise ValueError(f"an id is empty in {template}")
    return template.format(*(quote(id, safe="") if id.strip(".") else "%2E" * len(id) for id in ids))


def fields(values: Mapping[str, object] | None = None, /, **more: object) -> dict[str, Any]:
    """Return a body or a query in the API's spelling, without what is None."""
    return {camel_case(name): value for name, value in {**(values or {}), **more}.items() if value is not None}


def millis(seconds: float | None) -> int | None:
    """Convert a duration, rounding none that is above zero down to it."""
    return None if seconds is None else max(round(seconds * 1000), int(seconds > 0))


def encode(value: object) -> bytes:
    """Return JSON in UTF-8. A lone surrogate is escaped, and NaN is a ValueError."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def decode(body: bytes) -> Any:  # noqa: ANN401 - it is JSON
    """Parse an answer. Nothing that a tool put in its result is a reason to fail."""
    text = body.decode(errors="replace")
    try:
        return json.loads(text)
    except ValueError:  # Python refuses an integer of more than 4,300 digits
        return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) <= 640 else Decimal(digits))


def refusal(response: httpx2.Response, *, repeated: bool) -> RefusedError:
    """Return the error of an answer that is no success."""
    try:
        problem = decode(response.content)
        return RefusedError(problem["detail"], response.status_code, problem["code"], repeated)
    except (ValueError, KeyError, TypeError):
        detail = f"{response.url.host} did not answer as an Onceward server does; check the URL and any proxy"
        return RefusedError(detail, response.status_code, None, repeated)


class Pauses:
    """The growing, jittered pauses between the attempts at one request."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._end: float | None = None
        self._longest = _FIRST_PAUSE

    def next(self, retry_after: str = "") -> float | None:
        """Return the seconds to wait, or None if the time is up. It runs from the first failure, which can be slow."""
        if self._end is None:
            self._end = time.monotonic() + self._limit
        pause = self._longest * random.uniform(0.5, 1) + (int(retry_after) if retry_after.isdecimal() else 0)
        self._longest = min(self._longest * 2, _LONGEST_PAUSE)
        return pause if time.monotonic() + pause < self._end else None
