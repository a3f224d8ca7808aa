"""What the sync client does differently from the async one."""

import threading
import time
from contextlib import AbstractContextManager, nullcontext

from onceward._calls import OnProgress
from onceward.types import Progress


def sleep(seconds: float) -> None:
    """Pause this thread."""
    time.sleep(seconds)


def time_left() -> float | None:
    """Return None, since a thread has no deadline."""
    return None


def new_lock() -> threading.Lock:
    """Return a lock."""
    return threading.Lock()


def shielded() -> AbstractContextManager[object]:
    """Do nothing, since an interrupt is raised only once."""
    return nullcontext()


def notify(callback: OnProgress, progress: Progress) -> None:
    """Call a function."""
    callback(progress)
