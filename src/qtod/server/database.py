"""SQLite files in the data folder."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from qtod.server.disk import data_folder, using


class Database:
    """A SQLite file that threads and processes share.

    Every commit survives the death of the process; a `durable` one survives a power cut too, at the cost of an fsync.
    """

    def __init__(self, name: str, schema: str, durable: bool = False) -> None:
        self.path = data_folder() / f"{name}.sqlite"
        self._lock = threading.Lock()
        with using(self.path), FileLock(self.path.with_suffix(".lock")):
            if not self.path.exists():
                self.path.touch(0o600)
            self._connection = sqlite3.connect(self.path, timeout=10, check_same_thread=False)
            pragmas = f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {'FULL' if durable else 'NORMAL'};"
            self._connection.executescript(pragmas + schema)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, using(self.path), self._connection:
            yield self._connection
