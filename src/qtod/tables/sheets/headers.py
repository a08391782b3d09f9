"""Headers that are safe to show, and unique."""

import re
from collections.abc import Iterable

from qtod.tables import limits
from qtod.tables.sheets.cleaning import plain_text
from qtod.text import fold


def tidy_headers(headers: list[str]) -> list[str]:
    for header in headers:
        limits.check_cell(len(header), "the header")
    # polars would take "*" or "^x$" as a pattern that picks other columns.
    return unique_names(re.sub(r"^\*$|^\^[\^ ]*+(?=.*\$$)", "", plain_text(header)) for header in headers)


def unique_names(names: Iterable[str], *, folded: bool = False) -> list[str]:
    """Empty names become "column 3", and repeats "price 2"."""
    key = fold if folded else str
    wanted = [name or f"column {place}" for place, name in enumerate(names, 1)]
    reserved, taken, result = set(map(key, wanted)), set[str](), []
    for name in wanted:
        choice, copy = name, 1
        while key(choice) in taken or (copy > 1 and key(choice) in reserved):
            copy += 1
            choice = f"{name} {copy}"
        taken.add(key(choice))
        result.append(choice)
    return result
