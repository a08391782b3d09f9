"""What the file system tells of a file: that it has changed, and that its writer may not have finished."""

import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_QUIET_SECONDS = 0.25
_WRITERS_PAUSE_SECONDS = 5


class Stamp(NamedTuple):
    size: int = 0
    modified: int = 0
    changed: int = 0
    inode: int = 0


def stamp_of(path: Path) -> Stamp:
    """The same for an absent file as for an empty one, since SQLite's readers make and remove an empty log."""
    try:
        status = path.stat()
    except OSError:
        return Stamp()
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino) if status.st_size else Stamp()


def wait_for_quiet(stamps: Sequence[Stamp]) -> None:
    age = time.time() - max(stamp.changed for stamp in stamps) / 1e9
    time.sleep(min(_QUIET_SECONDS, max(0, _QUIET_SECONDS - age)))


def may_be_between_writes(now: Stamp, before: Stamp) -> bool:
    """A file that was rewritten in place a moment ago. One that was renamed into place is whole."""
    return now.inode == before.inode and abs(time.time() - now.modified / 1e9) < _WRITERS_PAUSE_SECONDS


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
