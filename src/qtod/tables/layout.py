"""Finds the table in a grid of cells: its header under any titles, and its rows without totals or footnotes."""

import re
from collections.abc import Sequence

import polars as pl

from qtod.errors import TableError
from qtod.tables.cleaning import tidy_headers
from qtod.tables.quantities import CURRENCIES, read_amount
from qtod.tables.sheet import Sheet
from qtod.units import unit_of

Row = Sequence[str | None]

HEAD_ROWS = 60
_FIGURE = re.compile(r"[-+(]?[$£€¥₹]? ?\d[\d.,/: -]*[%$£€)]?")
_WHOLE = re.compile(r"\d+")
_TOTAL = r"(?i)^(?:(?:grand |sub[ -]?)?totals?(?: \(.*\)| for .*)?|sum|average|summe|gesamt|totaal|totale):?$"
_FOOTNOTE = re.compile(
    r"[*©`]|# |(?:source|note)s?:|(?:generated|exported|printed|page \d|end of)\b|\(?\d+ (?:row|record)", re.I
)


def sheet_of_grid(grid: pl.DataFrame, *, spills: bool = False) -> Sheet:
    """`spills` says that a separator inside a cell could have pushed the rest of its row to the right."""
    cell = pl.all().str.strip_chars()
    grid = grid.select(pl.when(cell != "").then(cell))
    grid = grid[[series.name for series in grid if series.null_count() < grid.height]]
    if grid.is_empty():
        raise TableError("it is empty")
    lines = _filled_rows(grid)
    grid = grid if len(lines) == grid.height else grid[lines]
    head = grid.head(HEAD_ROWS).rows()
    place = _header_place(head)
    header, notes = list(head[place]), []
    if _is_data(header, head[place + 1 :]):
        header, place = [f"column {n}" for n in range(1, grid.width + 1)], place - 1
        notes.append("The first row looks like data, so the columns have no names.")
    elif place and lines[place] - lines[place - 1] == 1:
        header = _under_groups(head[place - 1], header)
    if place >= 0 and _gives_units(head[place + 1 :]):
        place += 1
        header = [
            f"{name} ({unit.strip('()[]')})" if name and _is_unit(unit) and unit else name
            for name, unit in zip(header, head[place], strict=True)
        ]
    body, lines = grid.slice(place + 1), lines.slice(place + 1)

    width = len(header)
    while width > 1 and header[width - 1] is None and body[:, width - 1].count() <= body.height / 2:
        width -= 1
    if width < len(header) and len(strays := _filled_rows(body[:, width:])):
        if spills:
            _refuse_shifted_rows(body, width, strays, lines)
        notes.append(f"Cells beyond the last header are left out, starting in row {lines[strays[0]] + 1}.")
    kept = [n for n in range(width) if header[n] or body[:, n].count()]
    body, header = body[:, kept], [header[n] for n in kept]

    if extras := _extra_rows(body, header, lines):
        notes.append(f"Totals, footnotes or repeated headers are left out, starting in row {lines[min(extras)] + 1}.")
        body = body.filter(~pl.int_range(pl.len()).is_in(list(extras)))
    return Sheet(dict(zip(tidy_headers([name or "" for name in header]), body, strict=True)), notes=notes)


def _filled(row: Row) -> int:
    return len(row) - row.count(None)


def _filled_rows(frame: pl.DataFrame) -> pl.Series:
    return frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()


def _is_figure(cell: str | None) -> bool:
    return cell is not None and _FIGURE.fullmatch(cell) is not None


def _figure_columns(rows: Sequence[Row]) -> list[int]:
    return [n for n, cells in enumerate(zip(*rows, strict=True)) if sum(map(_is_figure, cells)) > 0.6 * _filled(cells)]


def _header_place(head: Sequence[Row]) -> int:
    """The first row that is about as wide as the rows below it, unless the next one is plainly the better header."""
    widths = sorted(map(_filled, head))
    usual = widths[len(widths) * 3 // 4 - (len(widths) in (3, 4))]
    for place, row in enumerate(head[:-1]):
        first = next(cell for cell in row if cell)
        if _filled(row) < usual and (_filled(row) <= max(1, usual / 2) or first.endswith(":") or first[0] == "#"):
            continue
        below = head[place + 1]
        figures = _figure_columns(head[place + 2 :])
        names_figures = bool(figures) and all(below[n] and not _is_figure(below[n]) for n in figures)
        uncovered = any(name and not above for above, name in zip(row, below, strict=True))
        merged = len(set(row)) < len(row) and (None in below or below[0] == row[0] or len(set(below)) < len(below))
        if not (names_figures and (uncovered or merged) and not any(map(_is_figure, below))):
            return place
    return 0


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whole numbers can be headers, such as years or sizes. Prices and decimals cannot."""
    figures = [row[n] or "" for n in _figure_columns(below)]
    amounts = [
        cell for cell in figures if not _WHOLE.fullmatch(cell) and (found := read_amount(cell)) and found[0] == found[1]
    ]
    return bool(amounts) and all(map(_is_figure, figures))


def _is_unit(cell: str | None) -> bool:
    word = (cell or "").strip("()[]").lower()
    return word == "%" or word in CURRENCIES or unit_of(word) is not None


def _gives_units(rows: Sequence[Row]) -> bool:
    """Whether the first of these rows has units over columns of figures, and no name of its own."""
    if len(rows) < 2 or any(map(_is_figure, rows[0])):
        return False
    figures = _figure_columns(rows[1:])
    others = [cell for n, cell in enumerate(rows[0]) if cell and n not in figures and cell[0] not in "([-"]
    return not others and any(_is_unit(rows[0][n]) for n in figures)


def _under_groups(above: Row, header: list[str | None]) -> list[str | None]:
    """Join a row of merged headers to the row under it: "Price" over "Adult" and "Child"."""
    groups = [cell for cell in above if cell]
    if (
        len(set(groups)) == 1
        and above[0]
        and header[0]
        or any(_is_figure(c) and len(c) != 4 or c.endswith(":") for c in groups)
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


def _refuse_shifted_rows(body: pl.DataFrame, width: int, strays: pl.Series, lines: pl.Series) -> None:
    """An extra cell is harmless only if the cells before it are still in their columns."""
    sound = [row[:width] for row in body.head(HEAD_ROWS).rows() if not any(row[width:])]
    figures = _figure_columns(sound)
    worded = [n for n in range(width) if sound and not any(_is_figure(row[n]) for row in sound)]
    for place, row in zip(strays, body[strays].iter_rows(), strict=True):
        moved = any(row[n] and not re.search(r"\d", row[n]) for n in figures) or any(_is_figure(row[n]) for n in worded)
        if moved or (figures and _is_figure(row[width]) and width - 1 in figures):
            raise TableError(
                f"row {lines[place] + 1} has more cells than the header; quote any cell that holds a separator"
            )


def _extra_rows(body: pl.DataFrame, header: Row, lines: pl.Series) -> set[int]:
    if body.width < 2 or body.height < 2:
        return set()
    same = (pl.nth(n).eq_missing(pl.lit(name, pl.String)) for n, name in enumerate(header))
    extras = set(body.select(pl.all_horizontal(same)).to_series().arg_true())
    end = body.height
    while end > max(1, body.height - 10) and _filled(body.row(end - 1)) == 1 and body.item(end - 1, 0):
        end -= 1
    for place in range(end, body.height):
        if (body.width > 2 and lines[place] - lines[place - 1] > 1) or _FOOTNOTE.match(body.item(place, 0)):
            extras.update(range(place, body.height))
    last = max(n for n in range(max(0, end - 10), body.height) if n not in extras or n < end)
    head = body.head(min(HEAD_ROWS, last)).rows()
    figures = _figure_columns(head)
    worded = [
        n for n, cells in enumerate(zip(*head, strict=True)) if n not in figures and _filled(cells) > len(cells) / 2
    ]
    labelled = body.select(pl.coalesce(pl.all()).str.contains(_TOTAL)).to_series().arg_true()
    for place in {*labelled.tail(1000), last}:
        row = body.row(place)
        words = sum(1 for cell in row if cell and not re.search(r"\d", cell))
        if place in labelled:
            bare = words == 1 and (len(worded) > 1 or _filled(row) < min(map(_filled, head), default=0))
            if bare or (words == 1 and place == last and lines[place] - lines[place - 1] > 1) or _sums(body, place):
                extras.add(place)
        elif worded and not words and place > 2 and _sums(body, place):
            extras.add(place)
    return extras


def _sums(body: pl.DataFrame, place: int) -> bool:
    """Whether some cell of this row is the sum of those above it. Long columns are not worth the reading."""
    if place > 100_000:
        return place == body.height - 1
    for series in body:
        for point in ".,":
            if series[place] and (total := read_amount(series[place], point)) and total.low:
                amounts = (read_amount(cell, point) for cell in series.head(place).drop_nulls())
                if abs(sum(amount.low for amount in amounts if amount) - total.low) < 0.011:
                    return True
    return False
