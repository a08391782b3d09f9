"""How cells become the terms and keys that every back end indexes."""

import hashlib
import re
from collections.abc import Iterator

import polars as pl

from qtod.tables import ORDERED_KINDS, Column, Kind, Table
from qtod.text import FILLER, WEEKDAYS, fold, words

BATCH_ROWS = 100_000
DENIED = "!"  # marks a word that its cell denies, so that "nuts" does not find "no nuts"
SHORT_NAME = "~"  # marks the key of a name without its subtitle
FILLED = "*"  # the key of every cell that says something
_MAX_KEY = 200
_MAX_ID = 1000

_SEPARATOR = re.compile(r"[;|\n]|(?<!\d)[,/]|[,/](?!\d)")
_SUBTITLE = re.compile(r"\s*(?:[(\[]|: | - ).*")
_DENIAL = re.compile(
    r"\b(?:not|non)[ -](?P<twice>[a-z]+)[ -]free\b"
    r"|\b(?:no|non|not|without|free (?:from|of))[ -]+(?:added )?(?P<after>[a-z]{2,}(?: n?or [a-z]+)*)"
    r"|\b(?P<before>[a-z]{3,})[ -]free\b"
)
_DAY_RANGE = re.compile(r"\b({0})[a-z]* ?(?:-+|to) ?({0})".format("|".join(day[:3] for day in WEEKDAYS)))
_NOTHING = re.compile(r"(none|nil|0)$|(no|not)( [a-z]+){0,2}$", re.IGNORECASE)


def is_text(column: Column) -> bool:
    return column.kind not in ORDERED_KINDS and column.kind != Kind.FLAG


def key_of(text: str) -> str:
    """What two spellings of one value share: "The Guest Houses" and "guesthouse"."""
    stems = words(text)
    if len(text) <= 4 and (text.endswith(("+", "-", "*")) or not stems):
        return fold(text)  # "A+" is not "A-"
    if len(stems) > 1 and stems[0] == "the":
        stems = stems[1:]
    return "".join(f"{stem}_" if stem[0].isdigit() else stem for stem in stems)[:_MAX_KEY]


def id_key(row_id: str) -> str:
    """A row's id as it is indexed. tantivy drops a term of over 65,530 bytes, and Lucene refuses half of that."""
    return row_id if len(row_id) <= _MAX_ID else hashlib.sha256(row_id.encode()).hexdigest()


def terms_of(text: str) -> tuple[str, ...]:
    """A text's stems; "no nuts" and "nut-free" both give the one term "!nut"."""
    folded, position = fold(text), 0
    terms: list[str] = []
    for denial in _DENIAL.finditer(folded):
        denied = denial["after"] or denial["before"]
        if denial["twice"]:
            terms += words(f"{folded[position : denial.start()]} {denial['twice']}")
            position = denial.end()
        elif denied not in FILLER:
            terms += words(folded[position : denial.start()])
            terms += [DENIED + word for word in words(denied) if word not in ("or", "nor")]
            position = denial.end()
    return (*terms, *words(folded[position:]))


def parts_of(cell: str) -> list[str]:
    """The values in a cell such as "nuts, dairy", "Pop/Rock" or "Mon-Wed"."""
    parts = [part.strip() for part in _SEPARATOR.split(cell)]
    if "-" in cell or " to " in cell:
        for span in _DAY_RANGE.finditer(fold(cell)):
            first, last = ([day[:3] for day in WEEKDAYS].index(day) for day in span.groups())
            parts += [WEEKDAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]
    return [part for part in parts if part]


def analyse(cell: str, column: Column, naming: bool) -> tuple[list[str], list[str]]:
    """A cell's runs of terms, and its keys."""
    filled = [] if _NOTHING.match(cell) else [FILLED]
    if column.kind in (Kind.PROSE, Kind.LINK) and not naming:
        return [" ".join(terms_of(cell))] if column.kind == Kind.PROSE else [], filled
    if naming:
        short = _SUBTITLE.sub("", cell)
        return [" ".join(words(cell))], [
            key_of(cell),
            *([SHORT_NAME + key_of(short)] if short != cell else []),
            *filled,
        ]
    parts = parts_of(cell)
    return [" ".join(terms_of(part)) for part in parts], [*map(key_of, dict.fromkeys([cell, *parts])), *filled]


def fields_of(table: Table) -> Iterator[str]:
    """The fields of `documents`, but for `row` and `id`."""
    for index, column in enumerate(table.columns):
        letters = "tk" * (is_text(column) or column == table.naming) + "v" * (not is_text(column)) + "u" * column.ranged
        yield from (f"{letter}{index}" for letter in letters)


def numbers_of(table: Table, start: int = 0, rows: int | None = None) -> Iterator[tuple[str, pl.Series]]:
    """The `v` and `u` fields of `documents`, with their values."""
    for index, column in enumerate(table.columns):
        if not is_text(column):
            values = table.values[column.header].slice(start, rows)
            yield f"v{index}", values
            if column.ranged:
                yield f"u{index}", table.uppers[column.header].slice(start, rows).fill_null(values)


def documents(table: Table) -> Iterator[pl.DataFrame]:
    """Batches of rows to index, each with its `row` and `id`.

    Column N has the lists `tN` (runs of terms) and `kN` (keys), or `vN` (its value) and `uN` (a band's upper end).
    """
    strings = pl.List(pl.String)
    for start in range(0, len(table), BATCH_ROWS):
        ids = table.ids.slice(start, BATCH_ROWS)
        if (ids.str.len_chars() > _MAX_ID).any():
            ids = pl.Series([id_key(row_id) for row_id in ids])
        fields = {"row": pl.int_range(start, start + len(ids), eager=True), "id": ids}
        for index, column in enumerate(table.columns):
            if is_text(column) or column == table.naming:
                cells = table.cells[column.header].slice(start, BATCH_ROWS).fill_null("")
                distinct = cells.unique().sort()
                analysed = [analyse(cell, column, column == table.naming) if cell else ([], []) for cell in distinct]
                places = distinct.search_sorted(cells)
                for name, lists in zip("tk", zip(*analysed, strict=True), strict=True):
                    # Splitting one string is far quicker than building a Series from Python lists.
                    joined = pl.Series(["\0".join(filter(None, items)) or None for items in lists], dtype=pl.String)
                    fields[f"{name}{index}"] = joined.str.split("\0").fill_null(pl.lit([], strings)).gather(places)
        yield pl.DataFrame(fields | dict(numbers_of(table, start, BATCH_ROWS)))
