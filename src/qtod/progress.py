"""Progress and notices from long work. The library is silent until an interface installs a sink."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol


class Advance(Protocol):
    def __call__(self, amount: float = 1, /) -> None:
        """Count `amount` more of the task's total as done."""


class Sink(Protocol):
    """Shows progress. Tasks may nest, and may run on several threads."""

    def task(self, description: str, total: float | None, /) -> AbstractContextManager[Advance]: ...

    def notice(self, text: str, /) -> None: ...


_sink: Sink | None = None


def report_to(sink: Sink | None) -> None:
    """Send all later progress of this process to `sink`, or nowhere."""
    global _sink
    _sink = sink


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show a piece of work while it runs; `total` is None when its size is unknown."""
    if _sink is None:
        yield lambda amount=1: None
    else:
        with _sink.task(description, total) as advance:
            yield advance


def notice(text: str) -> None:
    if _sink is not None:
        _sink.notice(text)
