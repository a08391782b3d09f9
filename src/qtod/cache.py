"""Folders that are costly to build, such as models and indexes, kept between runs.

An entry is built under a lock in a side folder and renamed into place, so no reader ever sees half of one.
"""

import errno
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from qtod import progress
from qtod.errors import CacheError

MANIFEST = ".qtod-manifest.json"
# QTOD_CACHE may name a folder that holds other things, so only names of this shape are ever deleted.
_OURS = "qtod-" + "[0-9a-f]" * 32
DISK_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG}
_FULL_DISK_BYTES = 1 << 20
_COARSEST_FILE_CLOCK_NS = 2_000_000_000


@dataclass(frozen=True)
class Entry:
    kind: str
    owner: str
    path: Path
    size: int
    """In bytes."""
    created: float
    """In seconds since the epoch."""


def root() -> Path:
    return Path(os.environ.get("QTOD_CACHE") or user_cache_path("qtod", appauthor=False)).expanduser().absolute()


def build_once(kind: str, key: str, build: Callable[[Path], None], *, owner: str = "") -> Path:
    """The folder for `key`. Where it is absent or damaged, `build` is given an empty folder to fill.

    A new entry replaces the others of its kind that have the same non-empty `owner`.
    """
    path = root() / kind / _name(key)
    if _is_intact(path):
        return path
    with _writing():
        _make_private(path.parent)
    with _locked(path):
        if not _is_intact(path):
            _remove_leftovers(path)
            _build(path, build, owner)
    if owner:
        for entry in entries():
            if (entry.kind, entry.owner) == (kind, owner) and entry.path != path:
                with suppress(CacheError):  # Windows will not remove what another process has open
                    discard(entry.path)
    return path


def entries() -> list[Entry]:
    """The finished entries, oldest first."""
    found = []
    for path in root().glob(f"*/{_OURS}"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = _read_json(path / MANIFEST)
            size = sum(file["size"] for file in manifest["files"].values())
            found.append(Entry(path.parent.name, manifest["owner"], path, size, manifest["created"]))
    return sorted(found, key=lambda entry: entry.created)


def discard(path: Path) -> None:
    """Remove one entry, so that it is built again when it is next needed."""
    if path.parent.parent != root() or not path.match(_OURS):
        raise CacheError(f"{path} is not an entry of the cache in {root()}")
    with _locked(path), _writing(), suppress(FileNotFoundError):
        shutil.rmtree(path)


def clear() -> list[Entry]:
    """Remove all that qtod has stored, and return the entries that went."""
    removed = entries()
    for path in list(root().glob(f"*/{_OURS}")):
        discard(path)
    for partial in list(root().glob(f"*/{_OURS}.*.partial")):
        _remove_if_abandoned(partial)
    with _writing():
        for memo in list(root().glob(f"hashes/{_OURS}.json")):
            memo.unlink(missing_ok=True)
    return removed


def content_key(path: str | Path) -> str:
    """The SHA-256 of a file. It is remembered, so an unchanged file is not read again."""
    path = Path(path).resolve()
    status = path.stat()
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    memo = root() / "hashes" / f"{_name(str(path))}.json"
    with suppress(OSError, ValueError, TypeError):
        remembered_stamp, remembered = _read_json(memo)
        if remembered_stamp == stamp:
            return str(remembered)
    # A file that was written a moment ago could change again with no change to its stamp.
    settled = time.time_ns() - status.st_ctime_ns > _COARSEST_FILE_CLOCK_NS
    digest = _digest(path)
    if settled:
        with suppress(OSError):
            _make_private(memo.parent)
            memo.write_text(json.dumps([stamp, digest]))
    return digest


def _build(path: Path, build: Callable[[Path], None], owner: str) -> None:
    with _writing():
        partial = Path(tempfile.mkdtemp(".partial", f"{path.name}.", path.parent))
    try:
        try:
            build(partial)
        except Exception as error:
            if fault := _disk_fault(error, path.parent):
                raise _unwritable(os.strerror(fault)) from error
            raise
        with _writing():
            _write_manifest(partial, owner)
            shutil.rmtree(path, ignore_errors=True)
            partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _disk_fault(error: Exception, folder: Path) -> int | None:
    """Native libraries give a fault only as text, or in their own words, so look at the disk too."""
    for fault in DISK_FAULTS:
        if getattr(error, "errno", None) == fault or os.strerror(fault) in str(error):
            return fault
    return errno.ENOSPC if shutil.disk_usage(folder).free < _FULL_DISK_BYTES else None


def _write_manifest(folder: Path, owner: str) -> None:
    files = {}
    for file in folder.rglob("*"):
        status = file.stat()
        if file.is_file() and status.st_size:  # empty files are the locks of libraries, which come and go
            record = {"size": status.st_size, "modified": status.st_mtime_ns, "sha256": _digest(file)}
            files[file.relative_to(folder).as_posix()] = record
    (folder / MANIFEST).write_text(json.dumps({"owner": owner, "created": time.time(), "files": files}))


def _is_intact(folder: Path) -> bool:
    """Whether each file is as it was built. Only a file whose time has changed is read."""
    try:
        for name, record in _read_json(folder / MANIFEST)["files"].items():
            status = (folder / name).stat()
            if status.st_size != record["size"]:
                return False
            if status.st_mtime_ns != record["modified"] and content_key(folder / name) != record["sha256"]:
                return False
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    return True


def _remove_leftovers(locked: Path) -> None:
    for partial in list(locked.parent.glob(f"{_OURS}.*.partial")):
        if partial.name.startswith(locked.name):
            shutil.rmtree(partial, ignore_errors=True)
        else:
            _remove_if_abandoned(partial)


def _remove_if_abandoned(partial: Path) -> None:
    from filelock import FileLock

    with suppress(OSError), FileLock(_lock_path(partial), blocking=False):  # a held lock raises TimeoutError
        shutil.rmtree(partial)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and a warm start takes no lock

    lock = FileLock(_lock_path(path))
    with _writing():
        try:
            lock.acquire(blocking=False)
        except Timeout:
            with progress.task("Waiting for another qtod process"):
                lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _lock_path(path: Path) -> Path:
    return path.with_name(path.name.partition(".")[0] + ".lock")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _unwritable(error) from error


def _unwritable(cause: object) -> CacheError:
    reason = getattr(cause, "strerror", None) or cause
    return CacheError(f"Cannot write to the cache in {root()}: {reason}. Set QTOD_CACHE to use another folder.")


def _make_private(folder: Path) -> None:
    """Indexes hold the user's data, so nobody else may read them."""
    root().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)


def _name(key: str) -> str:
    return "qtod-" + hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
