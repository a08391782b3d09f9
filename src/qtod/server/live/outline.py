"""Enough of a file, before anything is hidden or indexed, to judge whether it is whole."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from qtod.errors import TableError
from qtod.tables import read_table, split_source

_DELIMITED = frozenset({".csv", ".tsv", ".txt"})
LINE_BY_LINE = _DELIMITED | {".jsonl", ".ndjson"}  # the first half of such a file reads as a table


@dataclass(frozen=True)
class Outline:
    headers: list[str]
    row_hashes: pl.Series
    last_cell: str
    ends_in_mid_line: bool

    @classmethod
    def read(cls, source: str) -> Outline:
        seen: list[Outline] = []

        def note(cells: pl.DataFrame) -> pl.DataFrame:
            mid_line = _ends_in_mid_line(split_source(source)[0])
            seen.append(cls(cells.columns, cells.hash_rows(), cells[-1, -1] or "", mid_line))
            return cells.head(1)  # which spares typing the rest

        read_table(source, hide=note)
        return seen[0]

    def is_shorter_than(self, good: Outline) -> bool:
        return len(self.row_hashes) < len(good.row_hashes)

    def lacks_the_end_of(self, good: Outline) -> bool:
        return not (self.row_hashes == good.row_hashes[-1]).any()

    def check_follows(self, good: Outline) -> None:
        """Raises where this reads as a table, but is more likely a broken copy of the last good one."""
        if 2 * len(set(self.headers) & set(good.headers)) < len(good.headers):
            raise TableError("most of its columns are gone; if that is meant, restart the server")
        if self.ends_in_mid_line and not good.ends_in_mid_line:
            shortened = self.last_cell != good.last_cell and good.last_cell.startswith(self.last_cell)
            if self.is_shorter_than(good) or not self.last_cell or shortened:
                raise TableError("it stops in the middle of a line; if it is complete, end it with a line break")


def _ends_in_mid_line(path: Path) -> bool:
    if path.suffix.lower() not in _DELIMITED:
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 has a zero after the line break
