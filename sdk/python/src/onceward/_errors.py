"""What the package raises. A call that failed, or did not start, is no error: read its settlement."""

from onceward.types import Code


class OncewardError(Exception):
    """The base of the package's errors."""


class RefusedError(OncewardError):
    """The server's last word on a request."""

    def __init__(self, detail: str, status: int, code: Code | None, repeated: bool) -> None:
        super().__init__(detail, status, code, repeated)
        self.detail = detail
        self.status = status
        self.code = code
        """Match on this. It is None if the answer was not the server's, but a proxy's."""
        self.repeated = repeated
        """An earlier attempt got no answer, and may have been carried out."""

    def __str__(self) -> str:
        return f"{self.detail} ({self.code or self.status})"


class UnreachableError(OncewardError):
    """No answer came in time, so the request may or may not have been carried out."""

    def __init__(self, message: str, sent: bool = True) -> None:
        super().__init__(message)
        self.sent = sent
        """False if no attempt reached the server."""


class OutcomeUnknownError(OncewardError):
    """A call may have run, and the server cannot account for it, as after a restore from a backup."""


class WebhookError(OncewardError):
    """A request that is not shown to be the server's. Answer it with 401."""
