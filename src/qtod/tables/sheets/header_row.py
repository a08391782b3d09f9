"""Finds the header of a grid: under any titles, joined to a row of groups above it or of units below."""

import re
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from qtod.tables.parsing.quantities import CURRENCIES, read_amount
from qtod.tables.sheets.rows import Row, figure_columns, filled, is_figure
from qtod.units import unit_of

_WHOLE = re.compile(r"\d+")


def find_header(head: Sequence[Row], lines: pl.Series) -> tuple[list[str | None] | None, int]:
    """The header among a grid's first rows, if any, and the place of the first row of data."""
    place = _header_place(head)
    header = list(head[place])
    if _is_data(header, head[place + 1 :]):
        return None, place
    if place and lines[place] - lines[place - 1] == 1:
        header = _under_groups(head[place - 1], header)
    if _gives_units(head[place + 1 :]):
        place += 1
        header = [
            f"{name} ({unit.strip('()[]')})" if name and unit and _is_unit(unit) else name
            for name, unit in zip(header, head[place], strict=True)
        ]
    return header, place + 1


def _header_place(head: Sequence[Row]) -> int:
    """The first row that is about as wide as the rows below it, unless the next one is plainly the better header."""
    widths = sorted(map(filled, head))
    usual = widths[len(widths) * 3 // 4 - (len(widths) in (3, 4))]
    for place, row in enumerate(head[:-1]):
        first = next(cell for cell in row if cell)
        if filled(row) < usual and (filled(row) <= max(1, usual / 2) or first.endswith(":") or first[0] == "#"):
            continue
        below = head[place + 1]
        if filled(row) > 2 and set(row) <= {first, None} and not any(map(is_figure, below)):
            continue  # a title, spread over the cells that it was merged across
        figures = [n for n in figure_columns(head[place + 2 :]) if row[n] or below[n]]  # not jottings in the margin
        names_figures = bool(figures) and all(below[n] and not is_figure(below[n]) for n in figures)
        uncovered = any(name and not above for above, name in zip(row, below, strict=True))
        merged = any(left == right for left, right in pairwise(row))
        if not (names_figures and (uncovered or merged) and not any(map(is_figure, below))):
            return place
    return 0


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whole numbers can be headers, such as years or sizes. Prices and decimals cannot."""
    figures = [row[n] or "" for n in figure_columns(below)]
    amounts = [
        cell for cell in figures if not _WHOLE.fullmatch(cell) and (found := read_amount(cell)) and found[0] == found[1]
    ]
    return bool(amounts) and all(map(is_figure, figures))


def _is_unit(cell: str | None) -> bool:
    word = (cell or "").strip("()[]").lower()
    return word == "%" or word in CURRENCIES or unit_of(word) is not None


def _gives_units(rows: Sequence[Row]) -> bool:
    """Whether the first of these rows has units over columns of figures, and no name of its own."""
    if len(rows) < 2 or any(map(is_figure, rows[0])):
        return False
    figures = figure_columns(rows[1:])
    others = [cell for n, cell in enumerate(rows[0]) if cell and n not in figures and cell[0] not in "([-"]
    return not others and any(_is_unit(rows[0][n]) for n in figures)


def _under_groups(above: Row, header: list[str | None]) -> list[str | None]:
    """Join a row of merged headers to the row under it: "Price" over "Adult" and "Child"."""
    groups = [cell for cell in above if cell]
    if (
        len(set(groups)) == 1
        and above[0]
        and header[0]
        or any(is_figure(c) and len(c) != 4 or c.endswith(":") for c in groups)
    ):
        return header
    if above[0] and header[0] and len(set(header)) == len(header) and len(set(groups)) == len(groups):
        return header
    merged = len(set(groups)) < len(groups)  # a workbook has already spread each group over its columns
    names: list[str | None] = []
    group = None
    for upper, lower in zip(above, header, strict=True):
        group = upper if upper or merged else group
        names.append(" ".join(dict.fromkeys(filter(None, (group, lower)))) if lower else upper)
        group = group if lower else None
    return names
