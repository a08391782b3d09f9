"""Progress on standard error: bars on a terminal, and plain lines anywhere else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from qtod.cli.output import notify, printable
from qtod.progress import Advance

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 3


class Lines:
    """Names a task once it has run long enough for someone to wonder."""

    @contextmanager
    def task(self, description: str, total: float | None, /) -> Iterator[Advance]:
        timer = threading.Timer(_QUIET_SECONDS, notify, [f"{description}..."])
        timer.daemon = True
        timer.start()
        try:
            yield lambda amount=1: None
        finally:
            timer.cancel()

    def notice(self, text: str, /) -> None:
        notify(text)


class Bars:
    """One bar for each running task. They leave no trace."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    @cached_property
    def _bars(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        return progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True, markup=False, emoji=False, highlight=False),
            transient=True,
            redirect_stdout=False,  # results stay on standard output
        )

    @contextmanager
    def task(self, description: str, total: float | None, /) -> Iterator[Advance]:
        with self._lock:
            bar = self._bars.add_task(printable(description), total=total)
            self._bars.start()
        try:
            yield lambda amount=1: self._bars.advance(bar, amount)
        finally:
            with self._lock:
                if len(self._bars.tasks) == 1:
                    self._bars.stop()
                self._bars.remove_task(bar)

    def notice(self, text: str, /) -> None:
        notify(text)  # while bars are up, rich takes over standard error and prints this above them
