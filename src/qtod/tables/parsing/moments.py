"""Dates and clock times as cells and people spell them."""

import calendar
import re
from datetime import date
from typing import NamedTuple

from qtod.text import WEEKDAYS as DAY_NAMES

EPOCH = date(1970, 1, 1)
DAY_MINUTES = 24 * 60

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:n]: i for i, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 9)} | {"sept": 9}
WEEKDAYS = {name[:n]: i for i, name in enumerate(DAY_NAMES) for n in (3, 9)} | {"tues": 1, "thurs": 3}

_CLOCK = re.compile(r"(\d{1,2})(?:([:.h])(\d\d)(?::([0-5]\d)(?:\.\d+)?)?)? ?(?:([ap])\.?m\.?|(o'?clock))?")
_NAMED_CLOCKS = {"noon": 720.0, "midday": 720.0, "12 noon": 720.0, "midnight": 0.0}
_DAY_PARTS = {
    "morning": (300, 719),
    "lunchtime": (690, 840),
    "afternoon": (720, 1019),
    "daytime": (360, 1079),
    "evening": (1020, 1439),
    "tonight": (1020, 1439),
    "night": (1200, 1439),
}
_SPAN = re.compile(r" ?[-–—] ?| to | until ")
_DATE_SPAN = re.compile(r" [-–—] |[–—]| to | until ")
_TRAILING_CLOCK = re.compile(
    r"(?:,? at |,? |(?<=\d)t)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?|\d\d? ?[ap]m)"
    r" ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)")
_YEAR_MONTH = re.compile(r"((?:19|20)\d\d)-(\d\d)|(\d\d?)/((?:19|20)\d\d)")
_DATE_PARTS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")
_LONGEST = 64


class Moment(NamedTuple):
    """The first and last day that a text covers, in days since 1970, and its time of day in minutes."""

    first: int
    last: int
    clock: float | None = None


def day_number(day: date) -> int:
    return (day - EPOCH).days


def month_span(year: int, month: int) -> tuple[int, int]:
    """The first and last day of a month, which may lie outside 1 to 12."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    first = day_number(date(year, month, 1))
    return first, first + calendar.monthrange(year, month)[1] - 1


def parse_clock(text: str) -> float | None:
    """Minutes since midnight for "6pm", "18:30" or "noon". A bare number is not a time."""
    text = text.strip().lower()
    match = _CLOCK.fullmatch(text)
    if match is None:
        return _NAMED_CLOCKS.get(text)
    hour, minute, half = int(match[1]), int(match[3] or 0), match[5]
    if minute > 59 or not (half or match[6] or match[2] in (":", "h")):
        return None
    if half:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if half == "p" else 0)
    minutes = hour * 60 + minute + int(match[4] or 0) / 60
    return minutes if minutes <= DAY_MINUTES else None


def parse_day_part(text: str) -> tuple[int, int] | None:
    """The first and last minute of "morning", "in the evening" and the like."""
    return _DAY_PARTS.get(re.sub(r"^(?:(?:in|at|during|the|this) )*|s$", "", text.strip().lower()))


def read_hours(text: str) -> tuple[float, float] | None:
    """A time, or a band such as "9-5pm". A band that passes midnight ends above 1440; equal ends span a day."""
    ends = _SPAN.split(text.lower()) if len(text) <= _LONGEST else []
    if len(ends) not in (1, 2) or (last := parse_clock(ends[-1])) is None:
        return None
    first = parse_clock(ends[0])
    if ends[-1].endswith("pm") and not ends[0].endswith("m"):
        halves = [parse_clock(ends[0] + half) for half in ("pm", "am")]
        first = next((minutes for minutes in halves if minutes is not None and minutes <= last), first)
    elif first is None and ends[-1].endswith("am"):
        first = parse_clock(ends[0] + "am")
    if first is None:
        return None
    return first, last if last > first or len(ends) == 1 else last + DAY_MINUTES


def read_date(text: str, day_first: bool, year: int | None = None) -> Moment | None:
    """A day, a month or a span of days. `year` stands in where the text has none."""
    if len(text) > _LONGEST:
        return None
    start, *ends = _DATE_SPAN.split(text.strip().lower())
    if not ends:
        return _one_date(start, day_first, year)
    last = _one_date(ends[-1], day_first, year)
    if last is None or len(ends) > 1:
        return None
    first = _one_date(start, day_first, date.fromordinal(EPOCH.toordinal() + last.last).year)
    return first._replace(last=last.last) if first and first.first <= last.last else None


def _one_date(text: str, day_first: bool, usual_year: int | None) -> Moment | None:
    clock = None
    if match := _TRAILING_CLOCK.search(text):
        text, clock = text[: match.start()], parse_clock(match[1])
    try:
        year, month, day = _numeric_date(text, day_first) or _worded_date(text, usual_year)
        if day is None:
            return Moment(*month_span(year, date(year, month, 1).month))
        number = day_number(date(year, month, day))
    except (ValueError, OverflowError):
        return None
    return Moment(number, number, clock)


def _numeric_date(text: str, day_first: bool) -> tuple[int, int, int | None] | None:
    first_word, _, rest = text.partition(" ")
    text = rest if first_word.rstrip(",.") in WEEKDAYS else text
    if match := _YEAR_MONTH.fullmatch(text):
        return int(match[1] or match[4]), int(match[2] or match[3]), None
    if (match := _NUMERIC_DATE.fullmatch(text)) is None:
        return None
    first, mark, second, last = match.groups()
    if len(first) == 4:
        return int(first), int(second), int(last)
    if mark == "." and len(last) == 2 and len(first + second) < 4:
        raise ValueError("a version number")
    day, month = (first, second) if day_first or mark == "." else (second, first)
    return _year(last), int(month), int(day)


def _worded_date(text: str, usual_year: int | None) -> tuple[int, int, int | None]:
    parts = _DATE_PARTS.findall(text)
    numbers = [number for number, _ in parts if number]
    (month,) = [word for _, word in parts if word and word not in WEEKDAYS and word not in ("of", "the")]
    if month in MONTHS:
        if len(numbers) == 2:
            day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
            return _year(year), MONTHS[month], int(day)
        if len(numbers) == 1 and len(numbers[0]) == 4:
            return int(numbers[0]), MONTHS[month], None
        if len(numbers) < 2 and usual_year is not None:
            return usual_year, MONTHS[month], int(numbers[0]) if numbers else None
    raise ValueError("not a date")


def _year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError("not a year")
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 50 else 1900)
