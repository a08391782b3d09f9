"""What visitors asked for and did not get."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from qtod.dialogue import Reply
from qtod.server.database import Database

MAX_ENTRIES = 10_000

GapKind = Literal["no match", "missing column"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS gaps (
    kind TEXT, table_name TEXT, wanted TEXT, times INTEGER, last REAL, message TEXT,
    PRIMARY KEY (kind, table_name, wanted)
);
CREATE INDEX IF NOT EXISTS by_age ON gaps (last);
"""
_NOTE = """
INSERT INTO gaps VALUES (?, ?, ?, 1, ?, ?)
ON CONFLICT DO UPDATE SET times = times + 1, last = excluded.last, message = excluded.message
"""
_TRIM = f"DELETE FROM gaps WHERE last <= (SELECT last FROM gaps ORDER BY last DESC LIMIT 1 OFFSET {MAX_ENTRIES})"
_READ = "SELECT table_name, wanted, times, last, message FROM gaps WHERE kind = ? ORDER BY 3 DESC, 4 DESC LIMIT ?"


@dataclass(frozen=True)
class Gap:
    table: str
    wanted: str  # the query, or the column
    times: int
    last_asked: datetime
    message: str | None  # the latest, where the owner stores messages


class Gaps:
    def __init__(self, name: str, store_messages: bool) -> None:
        self._database, self._store_messages = Database(name, _SCHEMA), store_messages

    def note(self, message: str, reply: Reply) -> None:
        if not (kind := gap_in(reply)):
            return
        kept = message if self._store_messages else None
        with self._database.transaction() as sql:
            sql.execute(_NOTE, (kind, reply.table, reply.missing_column or reply.query, time.time(), kept))
            sql.execute(_TRIM)

    def commonest(self, kind: GapKind, limit: int) -> list[Gap]:
        with self._database.transaction() as sql:
            rows = sql.execute(_READ, (kind, limit)).fetchall()
        return [Gap(table, wanted, n, datetime.fromtimestamp(last, UTC), said) for table, wanted, n, last, said in rows]

    def clear(self) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM gaps")


def gap_in(reply: Reply) -> GapKind | None:
    return "missing column" if reply.missing_column else "no match" if reply.total == 0 else None
