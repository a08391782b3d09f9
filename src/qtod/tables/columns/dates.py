"""Columns of dates and of clock times."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from qtod.tables.columns.cells import Cells, Reading, bands
from qtod.tables.columns.headings import vocabulary
from qtod.tables.parsing.moments import Moment, read_date, read_hours
from qtod.tables.table import Kind

_DATE_LIKE = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d{4}-\d\d$|\d/\d{4}|[A-Za-z]{3}.{0,20}\d\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])\d\d?[-/]\d\d?[-/]\d\d")
_CLOCK_LIKE = re.compile(r"\d:\d\d|\dh\d\d$|\d ?[ap]\.?m|noon|midnight", re.IGNORECASE)
_ISO = r"^\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z| ?[-+]\d\d:?\d\d)?)?$"
_NOT_CLOCKS = vocabulary("ratio aspect scale score odd verse mix dilution result")
_DATES = vocabulary("date dob added created updated modified released published joined expires expiry deadline")
_SERIAL = re.compile(r"[2-5]\d{4}(?:\.\d+)?")  # days since 1900, from 1954 to 2064
_NOT_DATES = vocabulary("version season")


def day_orders(sample: Iterable[str]) -> set[bool]:
    """True if some cell can only have its day first, and False if some cell can only have its month first."""
    orders: set[bool] = set()
    for cell in filter(_DAY_AND_MONTH.search, sample):
        fitting = [order for order in (True, False) if read_date(cell, order)]
        orders.update(fitting if len(fitting) == 1 else ())
    return orders


def read_dates(cells: Cells, usual_order: bool | None) -> Reading | None:
    """`usual_order` is whether the table's other columns put the day first."""
    if cells.heading.says(_NOT_DATES) or not _mostly(cells, _DATE_LIKE, _any_date):
        return None
    orders = day_orders(cells.sample)
    if not orders and not cells.whole and any(map(_DAY_AND_MONTH.search, cells.sample)):
        orders = day_orders(cells.series.str.extract(r"(\d+[-/]\d+[-/]\d+)").drop_nulls().unique())
    order = next(iter(orders)) if len(orders) == 1 else None if orders else usual_order

    def read(cell: str) -> Moment | None:
        if order is not None or not _DAY_AND_MONTH.search(cell):
            return read_date(cell, bool(order))
        first, second = read_date(cell, True), read_date(cell, False)
        return None if first and second and first != second else first or second

    if order is None and (unclear := next((c for c in cells.sample if not read(c) and _any_date(c)), None)):
        return Reading(Kind.TEXT, note=f'"{unclear}" could have the day or the month first')
    firsts, lasts, clocks = cells.parse(read, 3, _read_iso)
    return Reading(Kind.DATE, firsts, bands(firsts, lasts), clocks if clocks.max() else None)


def read_serials(cells: Cells) -> Reading | None:
    """Dates that lost their format stay text: replies would show the digits, and workbooks count from two years."""
    if not cells.heading.ends_with(_DATES) or cells.heading.count or cells.share(_SERIAL.fullmatch) < 1:
        return None
    cell = next(iter(cells.sample))
    return Reading(Kind.TEXT, note=f'"{cell}" looks like a spreadsheet\'s number for a date; format it as a date')


def read_times(cells: Cells) -> Reading | None:
    if cells.heading.says(_NOT_CLOCKS) or not _mostly(cells, _CLOCK_LIKE, read_hours):
        return None
    if any(re.fullmatch(r"\d+:\d", cell) for cell in cells.sample):  # "16:9" shows that "16:10" is a ratio too
        return None
    firsts, lasts = cells.parse(read_hours, 2)
    return Reading(Kind.TIME, firsts, bands(firsts, lasts))


def _any_date(cell: str) -> Moment | None:
    return read_date(cell, True) or read_date(cell, False)


def _mostly(cells: Cells, looks: re.Pattern[str], read: Callable[[str], object]) -> bool:
    """Whether the cells can be read, but for a few words such as "closed" or "TBC"."""
    if cells.share(looks.search) < 0.4:
        return False
    others = [cell for cell in cells.sample if not read(cell)]
    few_words = len(others) <= 3 and not any(map(looks.search, others))
    return sum(cells.sample[cell] for cell in others) <= (0.6 if few_words else 0.2) * cells.size


def _read_iso(series: pl.Series) -> list[pl.Series]:
    cell = pl.first()
    days = cell.str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False).cast(pl.Int32).cast(pl.Float64)
    hour, minute, second = (cell.str.slice(start, 2).cast(pl.Float64, strict=False) for start in (11, 14, 17))
    second = pl.when(cell.str.slice(16, 1) == ":").then(second).otherwise(0)
    iso = cell.str.contains(_ISO) & days.is_not_null()
    frame = series.to_frame().select(
        day=pl.when(iso).then(days), clock=pl.when(iso).then(hour * 60 + minute + second / 60)
    )
    return [frame["day"], frame["day"], frame["clock"]]
