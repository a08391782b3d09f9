"""Requests that the server turns down."""

from qtod.errors import QtodError


class Refusal(QtodError):
    def __init__(self, status: int, message: str, retry_seconds: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_seconds = status, retry_seconds


class ServerError(QtodError):
    """The server cannot listen, or cannot reach what it stores."""
