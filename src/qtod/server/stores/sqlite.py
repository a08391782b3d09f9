"""The store for one machine."""

import time

from qtod.server.database import Database

_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL);
CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
"""
_PURGE = "DELETE FROM entries WHERE expires <= ?"


class SqliteStore:
    def __init__(self, name: str, seconds: int) -> None:
        self._database, self._seconds = Database(name, _SCHEMA), seconds

    def get(self, key: str) -> str | None:
        with self._database.transaction() as sql:
            found = sql.execute("SELECT value FROM entries WHERE key = ? AND expires > ?", (key, time.time()))
            return next((value for (value,) in found.fetchall()), None)

    def swap(self, key: str, old: str | None, new: str) -> bool:
        now = time.time()
        values = {"key": key, "old": old, "new": new, "expires": now + self._seconds}
        change = "UPDATE entries SET value = :new, expires = :expires WHERE key = :key AND value = :old"
        add = "INSERT OR IGNORE INTO entries VALUES (:key, :new, :expires)"
        with self._database.transaction() as sql:
            sql.execute(_PURGE, (now,))
            return sql.execute(add if old is None else change, values).rowcount == 1

    def delete(self, key: str) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM entries WHERE key = ?", (key,))

    def count(self) -> int:
        with self._database.transaction() as sql:
            sql.execute(_PURGE, (time.time(),))
            return int(sql.execute("SELECT count(*) FROM entries").fetchone()[0])

    def trim(self, size: int) -> None:
        excess = max(0, self.count() - size)
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM entries WHERE key IN (SELECT key FROM entries ORDER BY expires LIMIT ?)", [excess])
