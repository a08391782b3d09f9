"""Finds the rows of a grid that are not data: totals, footnotes and repeats of the header."""

import re
from collections.abc import Iterator

import polars as pl

from qtod.tables.parsing.quantities import read_amount
from qtod.tables.sheets.rows import HEAD_ROWS, Row, figure_columns, filled

_TOTAL = r"(?i)^(?:(?:grand |sub[ -]?)?totals?(?: \(.*\)| for .*)?|sum|average|summe|gesamt|totaal|totale):?$"
_FOOTNOTE = re.compile(
    r"[*©`]|# |(?:source|note)s?:|(?:generated|exported|printed|page \d|end of)\b|\(?\d+ (?:row|record)", re.I
)


def extra_rows(body: pl.DataFrame, header: Row, lines: pl.Series) -> set[int]:
    """`lines` has each row's line in the file, which shows where blank lines were."""
    if body.width < 2 or body.height < 2:
        return set()
    # A repeat may put the title of its section where the header is blank.
    same = (
        pl.nth(n).eq_missing(pl.lit(name, pl.String)) for n, name in enumerate(header) if name or filled(header) < 2
    )
    extras = set(body.select(pl.all_horizontal(same)).to_series().arg_true())
    extras.update(range(_footnotes_start(body, lines), body.height))
    last = next((place for place in reversed(range(body.height)) if place not in extras), 0)
    return extras | set(_totals(body, lines, last))


def _footnotes_start(body: pl.DataFrame, lines: pl.Series) -> int:
    """Of the last rows that have only a first cell, the first that follows a gap or reads like a note."""
    end = body.height
    while end > max(1, body.height - 10) and filled(body.row(end - 1)) == 1 and body.item(end - 1, 0):
        end -= 1
    for place in range(end, body.height):
        if (body.width > 2 and lines[place] - lines[place - 1] > 1) or _FOOTNOTE.match(body.item(place, 0)):
            return place
    return body.height


def _totals(body: pl.DataFrame, lines: pl.Series, last: int) -> Iterator[int]:
    """A label such as "Total" is not enough, since a product may be called that."""
    head = body.head(min(HEAD_ROWS, last)).rows()
    figures = figure_columns(head)
    worded = [
        n for n, cells in enumerate(zip(*head, strict=True)) if n not in figures and filled(cells) > len(cells) / 2
    ]
    labelled = body.select(pl.coalesce(pl.all()).str.contains(_TOTAL)).to_series().arg_true()
    for place in {*labelled.tail(1000), last}:
        row = body.row(place)
        words = sum(1 for cell in row if cell and not re.search(r"\d", cell))
        if place in labelled:
            bare = words == 1 and (len(worded) > 1 or filled(row) < min(map(filled, head), default=0))
            if bare or (words == 1 and place == last and lines[place] - lines[place - 1] > 1) or _sums(body, place):
                yield place
        elif worded and not words and place > 2 and _sums(body, place):
            yield place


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
