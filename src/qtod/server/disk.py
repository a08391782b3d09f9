"""The data folder. Unlike the cache, it holds things that cannot be built again."""

import hashlib
import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from qtod.server.errors import ServerError

MIN_TOKEN_CHARACTERS = 16


def data_folder() -> Path:
    folder = Path(os.environ.get("QTOD_DATA") or user_data_path("qtod", appauthor=False)).expanduser().absolute()
    with _using(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def absolute(source: str) -> str:
    """Links are not followed, so a table stays the same table when a deployment repoints one."""
    return os.path.abspath(os.path.expanduser(source))  # noqa: PTH100, PTH111


def owner_token() -> tuple[str, str]:
    """The token for writes and reports, and where the owner can find it."""
    token, place = os.environ.get("QTOD_TOKEN"), "$QTOD_TOKEN"
    if not token:
        path = data_folder() / "token"
        with _using(path), FileLock(path.with_suffix(".lock")):
            path.touch(0o600)
            if not path.stat().st_size:
                path.write_text(secrets.token_urlsafe(32), "utf-8")
            token, place = path.read_text("utf-8").strip(), str(path)
    if len(token) < MIN_TOKEN_CHARACTERS:
        raise ServerError(f"the token in {place} needs at least {MIN_TOKEN_CHARACTERS} characters")
    return token, place


class Database:
    """A SQLite file that threads and processes share.

    Every commit survives the death of the process; a `durable` one survives a power cut too, at the cost of an fsync.
    """

    def __init__(self, name: str, schema: str, durable: bool = False) -> None:
        self.path = data_folder() / f"{name}.sqlite"
        self._lock = threading.Lock()
        with _using(self.path), FileLock(self.path.with_suffix(".lock")):
            if not self.path.exists():
                self.path.touch(0o600)
            self._connection = sqlite3.connect(self.path, timeout=10, check_same_thread=False)
            pragmas = f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {'FULL' if durable else 'NORMAL'};"
            self._connection.executescript(pragmas + schema)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, _using(self.path), self._connection:
            yield self._connection


@contextmanager
def _using(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ServerError(f"cannot use {path}: {reason}; QTOD_DATA names another data folder") from error
