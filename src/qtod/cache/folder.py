"""Where the cache is, what its files are called, and the error when it cannot be written."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from qtod.errors import CacheError

# QTOD_CACHE may name a folder that holds other things, so only names of this shape are ever deleted.
OURS = "qtod-" + "[0-9a-f]" * 32
DISK_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG}
_FULL_DISK_BYTES = 1 << 20


def root() -> Path:
    return Path(os.environ.get("QTOD_CACHE") or user_cache_path("qtod", appauthor=False)).expanduser().absolute()


def name_for(key: str) -> str:
    return "qtod-" + hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def make_private(folder: Path) -> None:
    """Indexes hold the user's data, so nobody else may read them."""
    root().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unwritable(error) from error


def unwritable(cause: object) -> CacheError:
    reason = getattr(cause, "strerror", None) or cause
    return CacheError(f"Cannot write to the cache in {root()}: {reason}. Set QTOD_CACHE to use another folder.")


def disk_fault(error: Exception, folder: Path) -> int | None:
    """Native libraries give a fault only as text, or in their own words, so look at the disk too."""
    for fault in DISK_FAULTS:
        if getattr(error, "errno", None) == fault or os.strerror(fault) in str(error):
            return fault
    return errno.ENOSPC if shutil.disk_usage(folder).free < _FULL_DISK_BYTES else None
