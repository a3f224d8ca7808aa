"""Run an agent's tool calls on a person's computer, at most once.

Start with `Onceward` or `AsyncOnceward`. What they return is defined in `onceward.types`.
"""

from onceward._async.client import AsyncOnceward
from onceward._async.turn import AsyncTurn
from onceward._calls import CallFilter, CallOptions, OnProgress, SettledCall
from onceward._errors import OncewardError, OutcomeUnknownError, RefusedError, UnreachableError, WebhookError
from onceward._events import Event, OtherEvent, verify_webhook
from onceward._model import Model
from onceward._sync.client import Onceward
from onceward._sync.turn import Turn

__all__ = [
    "AsyncOnceward",
    "AsyncTurn",
    "CallFilter",
    "CallOptions",
    "Event",
    "Model",
    "OnProgress",
    "Onceward",
    "OncewardError",
    "OtherEvent",
    "OutcomeUnknownError",
    "RefusedError",
    "SettledCall",
    "Turn",
    "UnreachableError",
    "WebhookError",
    "verify_webhook",
]
