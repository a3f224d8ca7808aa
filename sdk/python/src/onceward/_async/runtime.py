"""What the async client does differently from the sync one."""

import inspect
from contextlib import AbstractContextManager

import anyio

from onceward._calls import OnProgress
from onceward.types import Progress

# The longest budget that the server takes, and the shortest, in seconds.
_LONGEST_BUDGET, _SHORTEST_BUDGET = 24 * 60 * 60, 0.001


async def sleep(seconds: float) -> None:
    """Pause this task."""
    await anyio.sleep(seconds)


def time_left() -> float | None:
    """Return the seconds to the deadline of an enclosing anyio scope. `asyncio.timeout` shows none."""
    left = anyio.current_effective_deadline() - anyio.current_time()
    return max(left, _SHORTEST_BUDGET) if left < _LONGEST_BUDGET else None


def new_lock() -> anyio.Lock:
    """Return a lock that serves tasks in the order in which they ask."""
    return anyio.Lock()


def shielded() -> AbstractContextManager[object]:
    """Let a task that is being cancelled make a last request."""
    return anyio.CancelScope(shield=True)


async def notify(callback: OnProgress, progress: Progress) -> None:
    """Call a function that may be async."""
    if inspect.isawaitable(result := callback(progress)):
        await result
