"""Spans of days as a user names them, relative to today."""

import re
from datetime import date

from qtod.tables.parsing.moments import MONTHS, WEEKDAYS, day_number, month_span, read_date

_FILLER = re.compile(r"\b(?:the|on|in|during|within|of|for)\b")
_NEAR_DAYS = {"today": 0, "now": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "day after tomorrow": 2}
_STEPS = {"this": 0, "coming": 1, "next": 1, "last": -1, "past": -1, "previous": -1}
_COUNT_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: n for n, word in enumerate(_COUNT_WORDS.split(), 1)} | {"a": 1, "couple": 2, "few": 3}
_RUN = re.compile(r"(?:(next|coming|last|past|previous) )?(\d{1,3}|[a-z]+) (day|week|month|year)s?( ago)?")


def parse_period(text: str, today: date) -> tuple[int, int] | None:
    """The first and last day, counted from 1970, of "15 march", "next friday", "last year" and the like.

    A date with no year is in this year, and a bare weekday is the next such day, counting today. Weeks start on Monday.
    "03/04/2027" could be either of two days, and gives None.
    """
    ahead = re.match(r"\s*(in|within)\b", text.lower())
    text = " ".join(_FILLER.sub(" ", text.lower()).split())
    now = day_number(today)
    if text in _NEAR_DAYS:
        return now + _NEAR_DAYS[text], now + _NEAR_DAYS[text]
    if re.fullmatch(r"[12]\d{3}", text):
        return _year_span(int(text))
    if (match := _RUN.fullmatch(text)) and (count := int(match[2]) if match[2].isdecimal() else _COUNTS.get(match[2])):
        if not (match[1] or match[4] or ahead):
            return None
        other = _shifted(today, count * (-1 if match[4] else _STEPS[match[1] or "next"]), match[3])
        one_day = match[4] or (ahead and ahead[1] == "in" and not match[1])
        return (other, other) if one_day else (min(now, other), max(now, other))
    if text in ("week", "month", "year"):
        return None
    step, _, name = text.partition(" ")
    if span := _named(name, _STEPS[step], today) if step in _STEPS else _named(text, 0, today):
        return span
    readings = {moment[:2] for order in (True, False) if (moment := read_date(text, order, today.year))}
    return readings.pop() if len(readings) == 1 else None


def _named(name: str, step: int, today: date) -> tuple[int, int] | None:
    now, weekday = day_number(today), today.weekday()
    monday = now - weekday + 7 * step
    if name in WEEKDAYS:
        ahead = (WEEKDAYS[name] - weekday) % 7
        day = now + {0: ahead, 1: ahead or 7, -1: ahead - 7}[step]
        return day, day
    if name in MONTHS:
        passed = step != 0 and (MONTHS[name] - today.month) * step <= 0
        return month_span(today.year + step * passed, MONTHS[name])
    return {
        "week": (monday, monday + 6),
        "weekend": (monday + 5, monday + 6),
        "month": month_span(today.year, today.month + step),
        "year": _year_span(today.year + step),
    }.get(name)


def _year_span(year: int) -> tuple[int, int]:
    return month_span(year, 1)[0], month_span(year, 12)[1]


def _shifted(today: date, count: int, unit: str) -> int:
    if unit in ("day", "week"):
        return day_number(today) + count * (7 if unit == "week" else 1)
    first, last = month_span(today.year, today.month + count * (12 if unit == "year" else 1))
    return min(first + today.day - 1, last)
