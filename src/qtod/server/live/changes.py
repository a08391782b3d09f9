"""Telling that a file has changed, and whether its writer has finished."""

import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from qtod.errors import TableError
from qtod.tables import read_table, split_source

QUIET_SECONDS = 0.25
_DELIMITED = frozenset({".csv", ".tsv", ".txt"})


class Stamp(NamedTuple):
    size: int = 0
    modified: int = 0
    changed: int = 0
    inode: int = 0


def stamp(path: Path) -> Stamp:
    """The same for an absent file as for an empty one, since SQLite's readers make and remove an empty log."""
    try:
        status = path.stat()
    except OSError:
        return Stamp()
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino) if status.st_size else Stamp()


def wait_for_quiet(stamps: Sequence[Stamp]) -> None:
    age = time.time() - max(stamp.changed for stamp in stamps) / 1e9
    time.sleep(min(QUIET_SECONDS, max(0, QUIET_SECONDS - age)))


def is_text(path: Path) -> bool:
    return path.suffix.lower() in {*_DELIMITED, ".jsonl", ".ndjson"}


def is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Elsewhere, or for another user's file, there is no telling."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would send SIGIO, which kills
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@dataclass(frozen=True)
class Outline:
    """Enough of a file, before anything is hidden or indexed, to judge it by."""

    headers: list[str]
    rows: int
    last_cell: str
    ends_in_mid_line: bool

    def check_follows(self, good: "Outline") -> None:
        """Raises where this reads as a table, but is more likely a broken copy of the last good one."""
        if 2 * len(set(self.headers) & set(good.headers)) < len(good.headers):
            raise TableError("most of its columns are gone; if that is meant, restart the server")
        if self.ends_in_mid_line and not good.ends_in_mid_line:
            shortened = self.last_cell != good.last_cell and good.last_cell.startswith(self.last_cell)
            if self.rows < good.rows or not self.last_cell or shortened:
                raise TableError("it stops in the middle of a line; if it is complete, end it with a line break")


def outline(source: str) -> Outline:
    seen: list[Outline] = []

    def note(cells: pl.DataFrame) -> pl.DataFrame:
        seen.append(Outline(cells.columns, cells.height, cells[-1, -1] or "", _ends_in_mid_line(source)))
        return cells.head(1)  # which spares typing the rest

    read_table(source, hide=note)
    return seen[0]


def _ends_in_mid_line(source: str) -> bool:
    path = split_source(source)[0]
    if path.suffix.lower() not in _DELIMITED:
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 has a zero after the line break
