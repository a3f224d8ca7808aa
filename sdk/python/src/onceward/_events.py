"""Events, from the stream and from webhooks."""

import base64
import hmac
import re
import time
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeAlias, cast

from onceward import _wire
from onceward._errors import WebhookError
from onceward._model import Decoder, Model, decoder
from onceward.types import LogEvent

# How far, in seconds, a webhook's time may be from ours. It bounds how long a captured request can be replayed.
_TOLERANCE = 5 * 60
# The server refuses a shorter secret too.
_LEAST_SECRET_BYTES = 24


class OtherEvent(Model):
    """An event of a type that is newer than this package."""

    id: str
    position: int
    stream: str
    type: str
    time: datetime
    user: str | None
    data: dict[str, Any]


Event: TypeAlias = LogEvent | OtherEvent


@cache
def _event_decoder() -> Decoder:
    return decoder(LogEvent, otherwise=OtherEvent)


def parse_event(body: bytes) -> Event:
    """Return an event as the class of its type."""
    return cast(Event, _event_decoder()(_wire.decode(body)))


def verify_webhook(body: bytes, headers: Mapping[str, str], secret: str) -> Event:
    """Return the event of a webhook's request, or raise WebhookError. `body` must be the bytes as they came.

    An event can come more than once: drop repeats by its `id`.
    """
    try:
        key = base64.b64decode(secret.strip().removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if len(key) < _LEAST_SECRET_BYTES:
        raise ValueError("the secret must be the server's --webhook-secret: whsec_, then at least 24 bytes in base64")
    named = {name.lower(): value for name, value in headers.items()}
    message, sent, signatures = (named.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    if not re.fullmatch(r"[0-9]{1,12}", sent) or abs(time.time() - int(sent)) > _TOLERANCE:
        raise WebhookError("webhook-timestamp is missing, or more than five minutes from now")
    signed = f"{message}.{sent}.".encode(errors="replace") + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256"))
    if not any(hmac.compare_digest(expected, given) for given in signatures.encode(errors="replace").split()):
        raise WebhookError("webhook-signature is not that of this body under this secret")
    return parse_event(body)
