"""Rows as a source gave them, before any typing."""

from dataclasses import dataclass, field

import polars as pl


@dataclass
class Sheet:
    cells: dict[str, pl.Series]  # strings
    # What `Table.records` gives where that is not the string. A Binary series holds JSON, for values of mixed types.
    originals: dict[str, pl.Series] = field(default_factory=dict)
    lists: dict[str, pl.Series] = field(default_factory=dict)  # the members of cells that the source has as lists
    numbers: set[str] = field(default_factory=set)  # columns that the source has as numbers
    usual_point: str | None = "."  # the decimal mark, or None where the kind of file leaves it open
    notes: list[str] = field(default_factory=list)
