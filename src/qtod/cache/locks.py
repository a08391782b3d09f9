"""One builder for each entry. A half-built folder whose lock is free was left by a run that died."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qtod import progress
from qtod.cache.folder import OURS, writing


@contextmanager
def locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and a warm start takes no lock

    lock = FileLock(_lock_path(path))
    with writing():
        try:
            lock.acquire(blocking=False)
        except Timeout:
            with progress.task("Waiting for another qtod process"):
                lock.acquire()
    try:
        yield
    finally:
        lock.release()


def remove_leftovers(held: Path) -> None:
    for partial in list(held.parent.glob(f"{OURS}.*.partial")):
        if partial.name.startswith(held.name):
            shutil.rmtree(partial, ignore_errors=True)
        else:
            remove_if_abandoned(partial)


def remove_if_abandoned(partial: Path) -> None:
    from filelock import FileLock

    with suppress(OSError), FileLock(_lock_path(partial), blocking=False):  # a held lock raises TimeoutError
        shutil.rmtree(partial)


def _lock_path(path: Path) -> Path:
    return path.with_name(path.name.partition(".")[0] + ".lock")
