"""Cells that mean "no value" in some files and are real values in others."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl


class _Signs(NamedTuple):
    """Tests of the other cells in a placeholder's column."""

    out_of_place: Callable[[pl.Series], bool]
    may_be_real: Callable[[pl.Series], bool]


def _are_codes(cells: pl.Series) -> bool:
    """Among codes, "NA" is Namibia or North America."""
    return cells.str.contains(r"^[A-Z]{2,5}$").all() and not cells.is_in(["TRUE", "FALSE", "YES", "NO"]).all()


_NEGATIVE = _Signs(lambda cells: cells.str.contains(r"^\pL").all(), lambda cells: cells.str.starts_with("-").any())
_PLACEHOLDERS = dict.fromkeys(("-1", "-9", "-99", "-999", "-9999"), _NEGATIVE) | {
    "NA": _Signs(lambda cells: cells.str.contains(r"^-?\d").all(), _are_codes)
}


def without_placeholders(frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """A "-1" among words or an "NA" among numbers shows what it means in the whole file. Also gives notes."""
    notes = []
    for placeholder, signs in _PLACEHOLDERS.items():
        counts = frame.select((pl.all() == placeholder).sum()).row(0, named=True)
        others = {header: frame[header].filter(frame[header] != placeholder) for header in counts if counts[header]}
        if any(counts[header] > 1 and len(cells) and signs.out_of_place(cells) for header, cells in others.items()):
            headers = [header for header, cells in others.items() if cells.is_empty() or not signs.may_be_real(cells)]
            frame = frame.with_columns(pl.col(headers).replace(placeholder, None))
            notes.append(f'"{placeholder}" is taken for an empty cell in: {", ".join(headers)}.')
    return frame, notes
