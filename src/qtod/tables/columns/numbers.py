"""Columns of numbers: their decimal mark, their unit, and the cells that are only words."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import polars as pl

from qtod.tables.columns.cells import Cells, Reading, bands
from qtod.tables.columns.headings import vocabulary
from qtod.tables.parsing.quantities import FREE, MONEY_UNITS, Amount, read_amount
from qtod.tables.table import Kind
from qtod.units import convert, ratio, unit_of

_DIGIT = re.compile(r"\d")
_MARKED = re.compile(r"\d[.,]\d")
_PLAIN = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_AGES = re.compile(r"^ages?:?[ _]", re.IGNORECASE)
_SCORE = re.compile(r"(\d{1,3}) ?[-–] ?(\d{1,3})")
_AFFIXED = re.compile(r"(\D*)\d[\d.,]*(\D*)")
_USUAL_DIGITS = {".": r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?", ",": r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?"}
_NOTHING = FREE | {"included", "incl", "nil", "zero"}
_HARMLESS_NOTES = frozenset({"", "st", "nd", "rd", "th", "each", "ea", "approx", "old", "only"})
_SIZED_NAMES = vocabulary("name title address street model product item description resolution version")
_ELAPSED = re.compile(r"(\d+):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:\.\d+)?))?")
_STRAY_SHARE = 0.05  # of cells: so few like "1/4" do not make a column text
_TIMES = vocabulary("time duration runtime wait")
_DURATIONS = vocabulary("duration length runtime pace lap elapsed record best pb dur len split")


def decimal_marks(sample: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    marks = set()
    for cell in filter(_MARKED.search, sample):
        if _PLAIN.fullmatch(cell) and cell[-4:-3] != ".":
            marks.add(".")
        elif len(fitting := [point for point in ".," if read_amount(cell, point)]) == 1:
            marks.add(fitting[0])
    return marks


def read_numbers(cells: Cells, usual_point: str | None) -> Reading | None:
    """`usual_point` is the decimal mark for a column that does not show its own; None if the file leaves it open."""
    if cells.native_number:
        values = cells.series.cast(pl.Float64, strict=False)
        return _reading(cells, values, values, cells.heading.unit)
    if cells.share(lambda cell: _DIGIT.search(cell) or cell.lower() in _NOTHING) < 0.4 or _holds_scores(cells):
        return None
    point = _decimal_mark(cells, usual_point)
    amounts = {cell: amount for cell in cells.sample if (amount := _amount(cell, point))}
    if point is None and (unclear := [c for c in cells.sample if c not in amounts and read_amount(c)]):
        return Reading(Kind.TEXT, note=f'"{unclear[0]}" could have a decimal mark or a thousands separator')
    if not _mostly_numbers(cells, amounts):
        return None
    note = _commonest(cells, {cell: _note(amount) for cell, amount in amounts.items()})
    written = {cell: amount.unit for cell, amount in amounts.items()}
    timed = cells.heading.says(_TIMES) or any(ratio(unit, "min") for unit in {cells.heading.unit, *written.values()})
    senses = {"m": "min"} if timed else {}
    unit = _commonest(cells, {cell: senses.get(unit, unit) for cell, unit in written.items()})
    if not unit or ratio(cells.heading.unit, unit):  # a bare number is in the header's unit
        unit = cells.heading.unit
    if note and not unit and not _counts_things(cells, amounts, note):
        noted = cells.share(lambda cell: cell in amounts and _note(amounts[cell]))
        if noted > _STRAY_SHARE or not note.startswith("/"):
            return None
        note = ""

    def read(cell: str) -> tuple[float, float] | None:
        if cell.lower() in (_NOTHING if _is_money(cells, unit) else FREE):
            return 0.0, 0.0
        amount = amounts.get(cell) or _amount(cell, point)
        if amount is None or _note(amount) not in ("", note):
            return None
        own = senses.get(amount.unit, amount.unit) or unit
        low, high = convert(amount.low, own, unit), convert(amount.high, own, unit)
        return None if low is None or high is None else (low, high)

    misfits = [cell for cell in amounts if read(cell) is None]
    if sum(cells.sample[cell] for cell in misfits) > 0.1 * cells.size:
        reason = f'"{misfits[0]}" is not in the currency or on the terms of the other prices'
        return Reading(Kind.TEXT, note=reason) if _is_money(cells, unit) else None
    lows, highs = cells.parse(read, 2, lambda series: [_read_usual(series, cells, point, read)] * 2)
    return _reading(cells, lows, highs, unit)


def mixed_units(cells: Cells) -> str:
    """A note for a column of figures that stayed text because their units do not convert, or else ""."""
    amounts = {cell: amount for cell in cells.sample if (amount := read_amount(cell)) and amount.unit}
    if cells.share(amounts.__contains__) < 0.8:
        return ""
    usual = _commonest(cells, {cell: amount.unit for cell, amount in amounts.items()})
    example = next(cell for cell, amount in amounts.items() if amount.unit == usual)
    odd = (cell for cell, amount in amounts.items() if convert(1, amount.unit, usual) is None)
    return next((f'"{example}" and "{cell}" are in units that cannot be compared' for cell in odd), "")


def _holds_scores(cells: Cells) -> bool:
    """A "5-4" shows that "3-4" is no band either."""
    pairs = [pair for cell in cells.sample if (pair := _SCORE.fullmatch(cell))]
    return cells.share(_SCORE.fullmatch) >= 0.8 and sum(int(pair[1]) > int(pair[2]) for pair in pairs) > len(pairs) / 10


def _decimal_mark(cells: Cells, usual_point: str | None) -> str | None:
    if marks := decimal_marks(cells.sample):
        return marks.pop() if len(marks) == 1 else None
    if usual_point == "." and any("€" in cell and "." in cell for cell in cells.sample):
        return None  # "€1.250" is over a thousand in much of Europe
    if usual_point == "," and any("," in cell and ("$" in cell or "£" in cell) for cell in cells.sample):
        return None  # and so is "$2,450" wherever dollars or pounds are spent
    return usual_point


def _is_money(cells: Cells, unit: str) -> bool:
    return unit in MONEY_UNITS or (not unit and cells.heading.money)


def read_durations(cells: Cells) -> Reading | None:
    """Lengths of time such as "3:45". Nothing says whether two parts are hours or minutes, so they get no unit."""
    if not cells.heading.says(_DURATIONS) or cells.share(_ELAPSED.fullmatch) < 0.8:
        return None
    has_hours = any(cell.count(":") == 2 for cell in cells.sample)

    def read(cell: str) -> tuple[float] | None:
        if (match := _ELAPSED.fullmatch(cell)) is None:
            return None
        value = int(match[1]) + float(match[2]) / 60
        return (value * 60 + float(match[3]) / 60 if match[3] else value,)

    (values,) = cells.parse(read, 1)
    return Reading(Kind.NUMBER, values, unit="min" if has_hours else "")


def _amount(cell: str, point: str | None) -> Amount | None:
    """With no known decimal mark, only a cell that has one reading is a number."""
    cell = _AGES.sub("", cell)
    if point == "." and _PLAIN.fullmatch(cell):
        return Amount(float(cell), float(cell))
    if point:
        return read_amount(cell, point)
    first, second = read_amount(cell, "."), read_amount(cell, ",")
    return None if first and second and first != second else first or second


def _mostly_numbers(cells: Cells, amounts: dict[str, Amount]) -> bool:
    """A few words such as "POA" are allowed, but few cells with digits that are no number."""
    others = [cell for cell in cells.sample if cell not in amounts and cell.lower() not in _NOTHING]
    garbled = sum(cells.sample[cell] for cell in others if _DIGIT.search(cell))
    words = [cell for cell in others if not _DIGIT.search(cell)]
    measured = cells.heading.money or cells.heading.unit or any(amount.unit for amount in amounts.values())
    worded = sum(cells.sample[cell] for cell in words) / cells.size
    allowed = 0.6 if measured and len(words) <= 3 else 0.35 if len(words) <= 2 else 0.1
    return bool(amounts) and garbled <= (0.2 if cells.heading.money else 0.1) * cells.size and worded <= allowed


def _note(amount: Amount) -> str:
    """What follows a number, in one spelling: "/mo" and "per month" agree."""
    note = re.sub(r"^(?:/ ?|per |an? |out of )", "/", amount.note)
    if note in _HARMLESS_NOTES:
        return ""
    return "/" + (unit_of(note[1:]) or note[1:]) if note.startswith("/") else note.removesuffix("s")


def _counts_things(cells: Cells, amounts: dict[str, Amount], note: str) -> bool:
    """Whether the words after the numbers are a unit of their own ("4 seats"), and not a name ("12 High St")."""
    notes = {_note(amount) for amount in amounts.values()}
    if cells.heading.money:
        return True
    return notes <= {"", note} and len(note) > 1 and " " not in note and not cells.heading.says(_SIZED_NAMES)


def _commonest(cells: Cells, found: dict[str, str]) -> str:
    counts = Counter[str]()
    for cell, key in found.items():
        counts[key] += cells.sample[cell]
    del counts[""]
    return min(counts, key=lambda key: (-counts[key], key), default="")


def _read_usual(series: pl.Series, cells: Cells, point: str | None, read: Callable[[str], object]) -> pl.Series:
    """Read in polars the cells that are digits between the column's usual prefix and suffix."""
    affixes = Counter(match.groups() for cell in cells.sample if (match := _AFFIXED.fullmatch(cell)))
    prefix, suffix = next((pair for pair, _ in affixes.most_common() if read("7".join(pair)) == (7, 7)), ("", ""))
    digits = _USUAL_DIGITS[point] if point else r"\d+"
    pattern = f"^{pl.escape_regex(prefix)}{'' if prefix else '-?'}{digits}{pl.escape_regex(suffix)}$"
    cell = pl.first()
    bare = cell.str.strip_prefix(prefix).str.strip_suffix(suffix)
    bare = bare.str.replace_all("." if point == "," else ",", "", literal=True)
    bare = bare.str.replace(",", ".", literal=True) if point == "," else bare
    value = bare.cast(pl.Float64, strict=False)
    return series.to_frame().select(pl.when(cell.str.contains(pattern) & value.is_finite()).then(value)).to_series()


def _reading(cells: Cells, lows: pl.Series, highs: pl.Series, unit: str) -> Reading:
    if unit == "%" and "%" not in cells.heading.header + "".join(cells.sample) and _are_fractions(lows):
        unit = ""  # a "win_pct" of 0.62 must not be called 0.62%
    return Reading(Kind.NUMBER, lows, bands(lows, highs), unit=unit, money=_is_money(cells, unit))


def _are_fractions(values: pl.Series) -> bool:
    return (values.abs() <= 1).sum() >= 0.95 * values.count()
