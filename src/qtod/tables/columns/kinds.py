"""The kind of each column, decided from its header and its cells."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from qtod.tables.columns.cells import Cells, Reading
from qtod.tables.columns.dates import day_orders, read_dates, read_serials, read_times
from qtod.tables.columns.headings import vocabulary
from qtod.tables.columns.lists import read_lists
from qtod.tables.columns.numbers import decimal_marks, mixed_units, read_durations, read_numbers
from qtod.tables.table import Kind

_YES = {"yes", "y", "true", "t", "1", "1.0", "✓", "✔", "✅", "x", "ja", "oui", "si", "sí"}
_NO = {"no", "n", "false", "f", "0", "0.0", "✗", "✘", "❌", "nein", "non"}
_TICKS = {"✓", "✔", "✅", "x"}
_UNSURE = {"?", "na", "unknown", "tbc", "tbd"}
_LINK = re.compile(r"(?:https?://|www\.)\S++(?: https?://\S++)*|\S+\.(?:jpe?g|png|gif|webp|svg|pdf)", re.IGNORECASE)
_DIGIT_CODE = re.compile(r"0\d+|\d{16,}")
_PHONE = re.compile(r"\+\d[\d ().-]{7,}|\(?\d{2,5}\)?[ .-]\d{3,4}[ .-]\d{4}|0\d{2,4}[ -]\d[\d -]{4,}|\d{3}-\d{4}")
_CODE = re.compile(r"(?=.*\d)#?[A-Z0-9]+(?:[-_/.][A-Z0-9]+)*|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{24,}")
_ROW_NUMBERS = re.compile(r"index|idx|row(?: ?names?)?|unnamed 0|column 1")
_NUMBER, _SHORT_NUMBER = vocabulary("number"), re.compile(r"[1-9]\d{0,2}")
_POSTCODE = re.compile(r"\d{5}")
_PLACES = vocabulary("neighbourhood neighborhood district borough region location")
_CURRENCY = vocabulary("currency")
_PROSE = vocabulary("description desc note comment summary answer review bio detail body text overview instruction")


def read_columns(columns: Sequence[Cells], usual_point: str | None) -> list[Reading]:
    """A column that does not show its decimal mark, or its order of day and month, follows the others."""
    texts = [cells for cells in columns if not cells.native_number and not cells.heading.code]
    orders = {order for cells in texts for order in day_orders(cells.sample)}
    if usual_point is None or any("," in cell for cells in texts for cell in cells.sample):
        numeric = [cells for cells in texts if cells.share(lambda cell: cell.lstrip("-$£€ ")[:1].isdigit()) > 0.8]
        marks = {mark for cells in numeric for mark in decimal_marks(cells.sample)}
        usual_point = marks.pop() if len(marks) == 1 else None if marks else usual_point
    usual_order = orders.pop() if len(orders) == 1 else None
    readings = [_read_column(cells, usual_point, usual_order) for cells in columns]
    if header := next((cells.heading.header for cells in columns if _names_currencies(cells)), ""):
        note = f'its figures are compared only among rows of one "{header}"'
        return [
            replace(it, currency_header=header, note=it.note or note) if it.money and not it.unit else it
            for it in readings
        ]
    return readings


def _names_currencies(cells: Cells) -> bool:
    worded = cells.share(lambda cell: not any(map(str.isdigit, cell))) > 0.9
    return cells.heading.says(_CURRENCY) and worded and cells.distinct > 1


def _read_column(cells: Cells, usual_point: str | None, usual_order: bool | None) -> Reading:
    if not cells.filled:
        return Reading(Kind.TEXT)
    if cells.share(_LINK.fullmatch) >= 0.8:
        return Reading(Kind.LINK)
    if flags := _read_flags(cells):
        return flags
    if _holds_codes(cells):
        return Reading(Kind.TEXT, identifier=True)
    reading = (
        read_dates(cells, usual_order)
        or read_serials(cells)
        or read_durations(cells)
        or read_times(cells)
        or read_numbers(cells, usual_point)
        or read_lists(cells)
    )
    if reading is None:
        return replace(_read_text(cells), note=mixed_units(cells))
    if reading.values is not None and reading.kind != Kind.LIST and reading.values.count() < cells.filled:
        unread = cells.series.filter(reading.values.is_null()).drop_nulls()
        return replace(reading, note=f'{len(unread):,} of its cells, such as "{unread[0][:40]}", cannot be compared')
    return reading


def _read_flags(cells: Cells) -> Reading | None:
    found = {cell.lower() for cell in cells.sample} - _UNSURE
    if not found or not found <= _YES | _NO:
        return None
    digits = all(word[0].isdigit() for word in found)
    if digits and (cells.heading.count or cells.heading.code or (len(found) == 1 and not cells.heading.flag)):
        return None
    if found in ({"f"}, {"t"}, {"si"}, {"ja"}, {"x", "y"}):
        return None
    if not cells.whole and not {cell.lower() for cell in cells.series.drop_nulls().unique().head(50)} <= (
        _YES | _NO | _UNSURE
    ):
        return None
    (values,) = cells.parse(lambda cell: None if cell.lower() in _UNSURE else (float(cell.lower() in _YES),), 1)
    return Reading(Kind.FLAG, values.fill_null(0) if found <= _TICKS else values)


def _holds_codes(cells: Cells) -> bool:
    heading = cells.heading
    if heading.ends_with(_NUMBER) and cells.distinct < cells.filled and cells.share(_SHORT_NUMBER.fullmatch) == 1:
        return False  # of a course or a shirt: it picks out no row, and people ask for "over 300"
    if heading.code:
        has_digits = cells.share(lambda cell: any(map(str.isdigit, cell))) >= 0.5
        return cells.mean_words <= 4 and (has_digits or cells.distinct == cells.filled)
    if _ROW_NUMBERS.fullmatch(" ".join(heading.words)):
        return cells.distinct == len(cells.series) and cells.share(str.isdecimal) == 1 and _counts_rows(cells)
    if heading.ends_with(_PLACES) and cells.share(_POSTCODE.fullmatch) == 1:
        return True
    if cells.native_number or heading.money or heading.unit:
        return False
    padded = any(map(_DIGIT_CODE.fullmatch, cells.sample)) and cells.share(str.isdecimal) >= 0.8
    bands = cells.share(lambda cell: cell.endswith("00") and cell[0] not in "0+(")  # "500-1000" is no phone number
    return padded or (cells.share(_PHONE.fullmatch) >= 0.8 and bands < 0.5)


def _counts_rows(cells: Cells) -> bool:
    return cells.series.cast(pl.Int64, strict=False).min() in (0, 1)


def _read_text(cells: Cells) -> Reading:
    sentences = cells.share(lambda cell: cell.endswith((".", "!")) and cell.count(" ") >= 3)
    if cells.mean_words >= 12 or sentences >= 0.6 or (cells.mean_words >= 6 and cells.heading.says(_PROSE)):
        return Reading(Kind.PROSE)
    if cells.distinct == cells.filled > 2 and cells.share(_CODE.fullmatch) == 1:
        return Reading(Kind.TEXT, identifier=True)
    repeats = cells.distinct <= (0.8 if cells.filled <= 50 else 0.5) * cells.filled
    return Reading(Kind.CATEGORY if repeats else Kind.TEXT)
