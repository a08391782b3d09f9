"""Which of several rows that fit a query equally should be offered first."""

import re

from qtod.corpora.corpus import Row
from qtod.corpora.forecast import WEEKDAYS

_TRAFFIC = {"no traffic": 0, "moderate traffic": 1, "heavy traffic": 3}
_OTHER_TRAFFIC = 2  # a road block or a collision
_NEAR_DAYS = ("today", "tomorrow", *WEEKDAYS)


def precedence(row: Row) -> tuple[int, int, int]:
    """The nearer place, then the clearer road; the sooner event."""
    date = row.get("date", "")
    day = _NEAR_DAYS.index(date) if date in _NEAR_DAYS else len(_NEAR_DAYS) + _number(date)
    return _number(row.get("distance", "")), congestion(row), day


def congestion(row: Row) -> int:
    return _TRAFFIC.get(row.get("traffic info", ""), _OTHER_TRAFFIC)


def _number(cell: str) -> int:
    digits = re.search(r"\d+", cell)
    return int(digits[0]) if digits else 0
