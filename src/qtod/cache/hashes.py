"""Digests of files."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from qtod.cache.folder import OURS, make_private, name_for, root, writing

_COARSEST_FILE_CLOCK_NS = 2_000_000_000


def content_key(path: str | Path) -> str:
    """The SHA-256 of a file. It is remembered, so an unchanged file is not read again."""
    path = Path(path).resolve()
    status = path.stat()
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    memo = root() / "hashes" / f"{name_for(str(path))}.json"
    with suppress(OSError, ValueError, TypeError):
        remembered_stamp, remembered = json.loads(memo.read_bytes())
        if remembered_stamp == stamp:
            return str(remembered)
    # A file that was written a moment ago could change again with no change to its stamp.
    settled = time.time_ns() - status.st_ctime_ns > _COARSEST_FILE_CLOCK_NS
    digest = file_digest(path)
    if settled:
        with suppress(OSError):
            make_private(memo.parent)
            memo.write_text(json.dumps([stamp, digest]))
    return digest


def forget_content_keys() -> None:
    with writing():
        for memo in list(root().glob(f"hashes/{OURS}.json")):
            memo.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
