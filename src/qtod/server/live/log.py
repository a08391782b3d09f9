"""The durable record of the edits made through the API, one for each row."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from filelock import FileLock

from qtod.server.database import Database
from qtod.server.disk import absolute, digest

Cells = dict[str, Any]

_SCHEMA = "CREATE TABLE IF NOT EXISTS edits (id TEXT PRIMARY KEY, edit TEXT NOT NULL);"
_UPSERT = "INSERT INTO edits VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET edit = excluded.edit"


@dataclass(frozen=True)
class Edit:
    action: Literal["add", "change", "delete"]
    cells: Cells = field(default_factory=dict)
    in_file: dict[str, str | None] = field(default_factory=dict)  # what the file had in each changed cell at the time


Edits = dict[str, Edit]  # by row id


class EditLog:
    def __init__(self, source: str) -> None:
        self._database = Database(f"edits-{digest(absolute(source))}", _SCHEMA, durable=True)
        self.path = self._database.path
        # Held from a read to its write, by any server that shares the data folder.
        self.lock = FileLock(self.path.with_suffix(".writing"))

    def version(self) -> int:
        with self._database.transaction() as sql:
            return int(sql.execute("PRAGMA user_version").fetchone()[0])

    def read(self) -> Edits:
        with self._database.transaction() as sql:
            rows = sql.execute("SELECT id, edit FROM edits ORDER BY rowid").fetchall()
        return {row_id: Edit(**json.loads(edit)) for row_id, edit in rows}

    def write(self, old: Edits, new: Edits) -> None:
        """When this returns, the difference is on the disk."""
        if old == new:
            return
        version = self.version() + 1
        changed = [(row_id, json.dumps(asdict(edit))) for row_id, edit in new.items() if old.get(row_id) != edit]
        with self._database.transaction() as sql:
            sql.execute("BEGIN IMMEDIATE")
            sql.executemany("DELETE FROM edits WHERE id = ?", [(row_id,) for row_id in old.keys() - new.keys()])
            sql.executemany(_UPSERT, changed)
            sql.execute(f"PRAGMA user_version = {version}")
