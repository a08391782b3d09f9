"""Columns with several values in a cell, told apart from text that only has commas in it."""

import re
from collections import Counter

import polars as pl

from qtod.tables.columns.cells import Cells, Reading
from qtod.tables.columns.headings import vocabulary
from qtod.tables.table import Kind

_SEVERAL = vocabulary(
    "tag keyword allergen ingredient amenity feature genre category skill language author cast actor facility topic "
    "colour color size day contain include option topping platform port"
)
_SINGLE = vocabulary(
    "name title address addr location street place city venue description desc note comment summary question answer "
    "review headline bio birthplace hometown headquarter hq remark"
)
_BRACKETS = re.compile(r"\([^()]*\)")
_SUFFIX = re.compile(r"(?:inc|llc|ltd|co|corp|plc|gmbh|jr|sr|ii|iii|phd|md|the|s\.?a|l\.?p)\.?", re.IGNORECASE)
_LITERAL = re.compile(r"\[.*\]")
_COORDINATES = re.compile(r"-?\d{1,3}\.\d{3,}, ?-?\d{1,3}\.\d{3,}")
_SEPARATORS = ("|", ";", ",", " / ", "/")


def read_lists(cells: Cells) -> Reading | None:
    if cells.share(_LITERAL.fullmatch) == 1:  # a list that Python or JSON wrote into a text file
        items = cells.series.str.extract_all(r""""[^"]*"|'[^']*'|[^\[\],\s][^\[\],]*""")
        return Reading(Kind.LIST, _trimmed(items, "\"' "))
    if cells.share(_COORDINATES.fullmatch) >= 0.8:
        return None
    for separator in _SEPARATORS:
        if any(separator in cell for cell in cells.sample):
            member = _member_pattern(cells, separator)
            if _separates(cells, separator, re.compile(member)):
                return Reading(Kind.LIST, _trimmed(cells.series.str.extract_all(member), " "))
    return None


def _member_pattern(cells: Cells, separator: str) -> str:
    """Brackets keep their separators. So does "1,000", and "1,2-diol" where the list's own commas have a space."""
    whole = r"\([^()]*\)"
    if separator == ",":
        whole += r"|\d,\d" if any(", " in cell for cell in cells.sample) else r"|\d(?:,\d{3}\b)+"
    elif separator == " / ":
        whole += r"|[^ ]/"
    return f"(?:{whole}|[^{separator.strip()}])+"


def _trimmed(items: pl.Series, padding: str) -> pl.Series:
    item = pl.element().str.strip_chars(padding)
    return items.list.eval(item.filter(item != ""))


def _separates(cells: Cells, separator: str, member: re.Pattern[str]) -> bool:
    heading = cells.heading
    split = {cell: [_BRACKETS.sub("", part).strip() for part in member.findall(cell)] or [""] for cell in cells.sample}
    several = [parts for parts in split.values() if len(parts) > 1]
    if not several or any(_SUFFIX.fullmatch(parts[-1]) for parts in several) and not _plural(cells):
        return False
    parts = [part for parts in several for part in parts]
    if sum(len(part.split()) for part in parts) > 3.5 * len(parts) or heading.says(_SINGLE) and not _plural(cells):
        return False
    share = cells.share(lambda cell: len(split[cell]) > 1)
    announced = heading.says(_SEVERAL) or _plural(cells)
    if separator in "|;":
        return announced or share >= 0.1
    firsts = {parts[0].lower() for parts in split.values()}
    uses = Counter(part.lower() for parts in several for part in parts[1:])
    # Members of a list turn up in any position. The parts of "Austin, TX" and "Smith, John" keep to their own.
    mixed = sum(count for part, count in uses.items() if part in firsts) / uses.total()
    if "/" in separator:
        worded = all(len(part) > 1 and not any(map(str.isdigit, part)) for part in parts)
        return worded and announced and (mixed >= 0.3 or _plural(cells)) and share >= 0.1
    pairs = all(len(parts) == 2 for parts in several)
    surnames_first = pairs and all(
        parts[0].istitle() and " " not in parts[0] and parts[1][:1].isupper() for parts in several
    )
    if announced:
        return mixed > 0.1 or not (surnames_first and share > 0.8)
    alone = {parts[0].lower() for parts in split.values() if len(parts) == 1}
    if len(several) >= 3 and sum(part.lower() in alone for part in parts) >= 0.8 * len(parts):
        return True  # however rare "cow, goat" is, "cow" and "goat" are cells of their own
    lower_case = all(part[:1].islower() for part in parts) and cells.mean_words < 8
    return share >= 0.1 and (mixed >= 0.25 or (lower_case and not pairs))


def _plural(cells: Cells) -> bool:
    last = cells.heading.words[-1] if cells.heading.words else ""
    return last.endswith("s") and not last.endswith(("ss", "us", "is", "series")) and not cells.heading.says(_SINGLE)
