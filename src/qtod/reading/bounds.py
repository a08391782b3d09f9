"""Conditions on numbers, dates and times."""

import math
import re
from datetime import date, timedelta

from qtod.retrieval.protocol import AnyOf, Between, Filter
from qtod.tables import Column, Kind, parse_clock, parse_day_part, parse_period, parse_quantity
from qtod.tables.parsing.moments import EPOCH
from qtod.text import WEEKDAYS, fold
from qtod.units import UNITS, convert

_MAX_YEARS = 10  # of a date column, searched for "on a friday" or "in march"
_ABOUT = {Kind.DATE: 3, Kind.TIME: 30}  # days, minutes
_ABOUT_SHARE, _ABOUT_YEARS = 0.1, 2
_CONVERSION_SLACK = 0.01
_DAY = 24 * 60
_USUAL_UNITS = ("m", "cm", "mm", "km", "kg", "g", "l", "ml", "min", "s")
_MOST_HOURS = 100
_NARROW = 10  # figures within this factor of each other fit only one of the usual units

Span = tuple[float, float]


def read_bound(column: Column, operator: str, text: str, today: date) -> Filter | None:
    """None where the text is no value of the column's kind."""
    if column.kind == Kind.DATE and operator == "is" and (days := _recurring_days(column, text)):
        return AnyOf(tuple(Between(column.header, *span) for span in days))
    pieces = re.split(r" (?:and|to) ", text, maxsplit=1) if operator == "between" else [text]
    if column.kind == Kind.NUMBER and (span_of := re.fullmatch(r"([\d.]+) ?(?:-|to) ?(\d.*)", text)):
        pieces = list(span_of.groups())
    if column.kind == Kind.TIME and (times := _clock_range(column, operator, pieces)):
        return times
    if column.kind == Kind.DATE and len(pieces) == 2 and len(first := pieces[0].split()) < len(pieces[1].split()):
        if re.match(r"\d\d?(?!\d)", pieces[0]) and pieces[1][0].isdigit():  # "13 and 18 december"
            pieces[0] = " ".join([*first, *pieces[1].split()[len(first) :]])
    elif len(pieces) == 2 and (unit := re.fullmatch(r"[\d.:]+( ?[^\d\s]+)", pieces[1])) and pieces[0][-1].isdigit():
        pieces[0] += unit[1]  # "1 and 2 m"
    spans = [span for piece in pieces if (span := _span(column, piece, today, operator == "is"))]
    if len(spans) < len(pieces):
        return None
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    if operator == "about":
        slack = _ABOUT.get(column.kind) or (_ABOUT_YEARS if holds_years(column) else abs(low) * _ABOUT_SHARE)
        low, high = low - slack, high + slack
    low, high = {
        "under": (-math.inf, math.nextafter(low, -math.inf)),
        "over": (math.nextafter(high, math.inf), math.inf),
        "at most": (-math.inf, high),
        "at least": (low, math.inf),
    }.get(operator, (low, high))
    return Between(column.header, low, high)


def holds_years(column: Column) -> bool:
    named = re.search(r"\b(year|yr|founded|built|released?|born|established|opened)\b", column.label)
    return bool(named) and 1500 < (column.highest or 0) < 2200


def holds_fractions(column: Column) -> bool:
    return not column.unit and 0 <= (column.lowest or 0) < (column.highest or 0) <= 1


def counts_millions(column: Column) -> bool:
    """Whether "2m" means two million here, not two metres."""
    return column.unit not in UNITS and (column.highest or 0) > 1e5


def unit_for(column: Column, value: float, typed: str) -> str:
    """A column's unit. Where it states none, its figures may show it: heights from 1.2 to 2.2 are not centimetres."""
    lowest, highest = column.lowest or 0, column.highest or 0
    if column.unit or typed not in UNITS:
        return column.unit
    if typed == "h" and highest > _MOST_HOURS and re.search(r"time|duration|length", column.label):
        return "min"
    if 0 < highest < _NARROW * lowest and not lowest / 2 < value < highest * 2:
        fitting = (unit for unit in _USUAL_UNITS if lowest <= (convert(value, typed, unit) or 0) <= highest)
        return next(fitting, "")
    return ""


def day_names(text: str, today: date) -> list[str]:
    """The weekdays that "fridays", "weekend" or "tomorrow" stand for."""
    text = re.sub(r"^(on |at )?(a |the |any )?|s$", "", text)
    groups = {"weekend": WEEKDAYS[5:], "weekday": WEEKDAYS[:5], **{day: (day,) for day in WEEKDAYS}}
    ahead = {"today": 0, "tonight": 0, "tomorrow": 1}
    return [WEEKDAYS[(today.weekday() + ahead[text]) % 7]] if text in ahead else list(groups.get(text, ()))


def _clock(text: str) -> float | None:
    """A bare hour is the one that people usually mean: "6" is the evening, "9" the morning."""
    if text.isdecimal() and len(text) <= 2:
        text += "pm" if int(text) in (12, *range(1, 8)) else ":00"
    return parse_clock(text)


def _clock_range(column: Column, operator: str, pieces: list[str]) -> Filter | None:
    """A stretch of the day may pass midnight, and so may a cell's band, which then ends past `_DAY`."""
    clocks = [clock for piece in pieces if (clock := _clock(piece)) is not None]
    if operator not in ("is", "between") or len(clocks) < len(pieces):
        return None
    first, last = clocks[0], clocks[-1]
    if pieces[0].isdecimal() and last - first - _DAY / 2 >= 0:
        first += _DAY / 2  # "8 and 10pm"
    last += _DAY * (last < first)
    return AnyOf(tuple(Between(column.header, first + shift, last + shift) for shift in (-_DAY, 0, _DAY)))


def _span(column: Column, text: str, today: date, exact: bool) -> Span | None:
    if column.kind == Kind.DATE:
        return parse_period(text, today)
    if column.kind == Kind.TIME:
        clock = _clock(text)
        return parse_day_part(text) if clock is None else (clock, clock)
    if holds_years(column):
        if decade := re.fullmatch(r"(\d{3}0)'?s", text):
            return int(decade[1]), int(decade[1]) + 9
        if text in (years := ("last year", "this year", "next year")):
            year = today.year + years.index(text) - 1
            return year, year
    quantity = parse_quantity(text)
    if quantity is None:
        return None
    if quantity.unit == "%" and holds_fractions(column):
        value = float(f"{quantity.value / 100:.12g}")
        return value, value
    if quantity.unit == "m" and counts_millions(column):
        return quantity.value * 1e6, quantity.value * 1e6
    converted = convert(quantity.value, quantity.unit, unit_for(column, quantity.value, quantity.unit))
    if converted is None or converted == quantity.value:
        return quantity.value, quantity.value
    slack = abs(converted) * _CONVERSION_SLACK if exact else 0
    return converted - slack, converted + slack


def _recurring_days(column: Column, text: str) -> list[Span]:
    """Every Friday, or every March, among a column's dates."""
    if column.lowest is None or column.highest is None:
        return []
    last = int(column.highest)
    first = max(int(column.lowest), last - 366 * _MAX_YEARS)
    if not re.search("to(day|night|morrow)", text) and (names := day_names(text, EPOCH)):
        weekdays = {WEEKDAYS.index(name) for name in names}
        return [(day, day) for day in range(first, last + 1) if (EPOCH.weekday() + day) % 7 in weekdays]
    if re.search(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", fold(text)) and not re.search(r"\d{4}", text):
        years = range((EPOCH + timedelta(column.lowest)).year, (EPOCH + timedelta(last)).year + 1)
        return [span for year in years if (span := parse_period(f"{text} {year}", EPOCH))]
    return []
