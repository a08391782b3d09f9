"""An entry is built under a lock in a side folder and renamed into place, so no reader ever sees half of one."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from qtod.cache.folder import OURS, disk_fault, make_private, name_for, root, unwritable, writing
from qtod.cache.hashes import forget_content_keys
from qtod.cache.locks import locked, remove_if_abandoned, remove_leftovers
from qtod.cache.manifest import is_intact, read_manifest, write_manifest
from qtod.errors import CacheError, ModelError


@dataclass(frozen=True)
class Entry:
    kind: str
    owner: str
    path: Path
    size: int
    """In bytes."""
    created: float
    """In seconds since the epoch."""


def build_once(kind: str, key: str, build: Callable[[Path], None], *, owner: str = "") -> Path:
    """The folder for `key`. Where it is absent or damaged, `build` is given an empty folder to fill.

    A new entry replaces the others of its kind that have the same non-empty `owner`.
    """
    path = root() / kind / name_for(key)
    if is_intact(path):
        return path
    with writing():
        make_private(path.parent)
    with locked(path):
        if not is_intact(path):
            remove_leftovers(path)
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
    for path in root().glob(f"*/{OURS}"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = read_manifest(path)
            size = sum(file["size"] for file in manifest["files"].values())
            found.append(Entry(path.parent.name, manifest["owner"], path, size, manifest["created"]))
    return sorted(found, key=lambda entry: entry.created)


def discard(path: Path) -> None:
    """Remove one entry, so that it is built again when it is next needed."""
    if path.parent.parent != root() or not path.match(OURS):
        raise CacheError(f"{path} is not an entry of the cache in {root()}")
    with locked(path), writing(), suppress(FileNotFoundError):
        shutil.rmtree(path)


def clear() -> list[Entry]:
    """Remove all that qtod has stored, and return the entries that went."""
    removed = entries()
    for path in list(root().glob(f"*/{OURS}")):
        discard(path)
    for partial in list(root().glob(f"*/{OURS}.*.partial")):
        remove_if_abandoned(partial)
    forget_content_keys()
    return removed


def _build(path: Path, build: Callable[[Path], None], owner: str) -> None:
    with writing():
        partial = Path(tempfile.mkdtemp(".partial", f"{path.name}.", path.parent))
    try:
        try:
            build(partial)
        except ModelError:  # a download may have filled another disk, and says so itself
            raise
        except Exception as error:
            if fault := disk_fault(error, path.parent):
                raise unwritable(os.strerror(fault)) from error
            raise
        with writing():
            write_manifest(partial, owner)
            shutil.rmtree(path, ignore_errors=True)
            partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
