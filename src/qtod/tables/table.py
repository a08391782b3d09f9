"""A table as the rest of qtod sees it: typed columns over cells that keep their spelling."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import polars as pl


class Kind(StrEnum):
    TEXT = "text"
    CATEGORY = "category"
    PROSE = "prose"
    LINK = "link"
    LIST = "list"
    NUMBER = "number"
    FLAG = "yes/no"
    DATE = "date"
    TIME = "time"


ORDERED_KINDS = frozenset({Kind.NUMBER, Kind.DATE, Kind.TIME})


@dataclass(frozen=True)
class Column:
    header: str  # as the file spells it; unique in its table
    label: str  # `text.label_of(header)`; unique in its table, also when folded
    kind: Kind
    unit: str = ""  # a key of `units.UNITS`, "%", or a currency sign or code
    money: bool = False
    identifier: bool = False  # a code or row number: never a quantity
    filled: int = 0  # cells that are not empty
    distinct: int = 0
    lowest: float | None = None
    highest: float | None = None
    ranged: bool = False  # some cell is a band, such as "3-5 years"
    native_number: bool = False  # the source has numbers here, not strings
    currency_header: str = ""  # of the column that gives each row's currency, where the rows differ in it
    note: str = ""  # for the owner: why the column stayed text, or which cells cannot be compared


@dataclass(frozen=True, eq=False)
class Table:
    """Every frame has one row for each row of the table, and names its columns by header.

    `cells` holds what is shown: strings spelt as in the file, null where empty.
    `values` holds what is compared, for the columns that have more than text: Float64 for a number (in the column's
    unit), a yes/no (1 or 0), a date (days since 1970) or a time (minutes since midnight), and List(String) for a list.
    Where a cell is a band, `values` has its lower end and `uppers` its upper end (infinite for "65+"); `uppers` has
    only the ranged columns.
    """

    name: str
    columns: tuple[Column, ...]
    naming: Column
    cells: pl.DataFrame
    values: pl.DataFrame
    uppers: pl.DataFrame
    ids: pl.Series  # unique strings that survive reordering, and edits to other rows
    clocks: pl.DataFrame = field(default_factory=pl.DataFrame)  # minutes since midnight, for dates that have a time
    originals: pl.DataFrame = field(default_factory=pl.DataFrame)  # lists, booleans and markup; Binary holds JSON
    notes: tuple[str, ...] = ()  # for the owner: what was left out of the file

    def __len__(self) -> int:
        return self.cells.height

    def column(self, header: str) -> Column:
        return next(column for column in self.columns if column.header == header)

    def records(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """These rows as JSON-ready dicts, keyed by the file's headers, with values of the types that the file has."""
        picks = pl.Series(list(rows), dtype=pl.Int64)
        records = self.cells[picks].to_dicts()
        originals = self.originals[picks].to_dicts() if self.originals.width else [{}] * len(records)
        numbers = [column.header for column in self.columns if column.native_number]
        for record, original in zip(records, originals, strict=True):
            record.update({header: json.loads(record[header]) for header in numbers if record[header] is not None})
            for header, value in original.items():
                if record[header] is not None:
                    record[header] = json.loads(value) if isinstance(value, bytes) else value
        return records
