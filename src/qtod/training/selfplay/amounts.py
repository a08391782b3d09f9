"""Round numbers, dates and times near a cell's value, as a visitor writes them and as the query does."""

import calendar
import math
from datetime import timedelta
from random import Random
from typing import NamedTuple

from qtod.grounding.numbers import digits
from qtod.tables.parsing.moments import EPOCH
from qtod.text import fold
from qtod.training.selfplay.facets import Facet, is_everyday, names_unit
from qtod.training.selfplay.phrasing import COLUMNS, Unsayable, say
from qtod.units import UNITS, convert, unit_of

_AMOUNTS = COLUMNS["amounts"]
_DIRECTIONS = {"under": 1, "at most": 1, "over": -1, "at least": -1}


class Amount(NamedTuple):
    said: str
    written: str


def amounts(facet: Facet, value: float, operator: str, rng: Random) -> list[Amount]:
    """One amount that lets `value` pass the operator, or two for "between"."""
    if not math.isfinite(value):
        raise Unsayable
    directions = (-1, 1) if operator == "between" else (_DIRECTIONS.get(operator, 0),)
    style = rng.random()  # both ends of a range are written alike
    if facet.family == "date":
        with_year = rng.random() < 0.5 or operator == "between"
        return [_day(value + way * rng.randint(1, 20), with_year, Random(style)) for way in directions]
    if facet.family == "time":
        return [_clock(_stepped(value, rng.choice((30, 60, 60)), way), Random(style)) for way in directions]
    if facet.family == "year":
        return [Amount(*[digits(_stepped(value, rng.choice((1, 1, 5)) if way else 1, way))] * 2) for way in directions]
    unit = facet.column.unit
    if operator != "is" and facet.family == "number" and unit in _AMOUNTS["other_unit"] and rng.random() < 0.25:
        other = _AMOUNTS["other_unit"][unit]
        if 1 <= (converted := convert(value, unit, other) or 0) < 5000:
            value, unit = converted, other
    step = _step(value, facet, rng)
    numbers = [value if operator == "is" else _stepped(value, step, way) for way in directions]
    if operator == "is" and (value != int(value) or not 0 < value <= 20) or min(numbers) <= 0 <= value:
        raise Unsayable
    return [_quantity(facet, number, unit, Random(style)) for number in numbers]


def _step(value: float, facet: Facet, rng: Random) -> float:
    size = 10.0 ** math.floor(math.log10(abs(value) or 1))
    spread = (facet.column.highest or 0) - (facet.column.lowest or 0)
    step = size * (0.1 if spread < size else rng.choice((1, 1, 0.5, 0.5, 0.1)))
    return max(1, math.floor(step)) if value == int(value) else step


def _stepped(value: float, step: float, direction: int) -> float:
    """The next multiple of the step that way, or the nearest for direction 0."""
    steps = round(value / step, 6)
    return step * (round(steps), math.floor(steps) + 1, math.ceil(steps) - 1)[direction]


def _quantity(facet: Facet, value: float, unit: str, rng: Random) -> Amount:
    written = digits(value)
    if unit == "%":
        return Amount(say(_AMOUNTS["percent"], rng, n=written), f"{written}%")
    if unit != facet.column.unit:
        said = say(_AMOUNTS["units"].get(unit, unit), rng)
        return Amount(f"{written} {said}", f"{written} {said}")
    number = _number(value, rng) if is_everyday(facet.noun) else written
    if facet.column.money and is_everyday(facet.noun) and value > 0:
        currency = unit or "$£€"[facet.column.filled % 3]  # the same one in every message
        numeral = number if number[0].isdigit() else ""
        phrasings = _AMOUNTS["currencies"].get(currency, f"{{any}} {fold(currency)}")
        number = say(phrasings, rng, n=numeral, any=number) if facet.has("priced") or rng.random() < 0.6 else number
    elif unit in UNITS and not names_unit(facet.noun, unit):
        name = say(_AMOUNTS["units"].get(unit, unit), rng)
        if value == 1 and len(name) > 3 and unit_of(name[:-1]) == unit:
            name = name[:-1]
        number += ("" if len(name) <= 3 and number[-1].isdigit() and rng.random() < 0.5 else " ") + name
    return Amount(number, written)


def _number(value: float, rng: Random) -> str:
    names = _AMOUNTS["spelt"]
    options = [digits(value)] * 4 + [f"{value:,.0f}"] * 2 * (value >= 1000 and value == int(value))
    options += [names[digits(value)]] if digits(value) in names else []
    for scale in _AMOUNTS["scales"]:
        times = value / scale["size"]
        if 1 <= times < scale["below"] and times == round(times, 1):
            options += [say(scale["digits"], rng, n=digits(times))] * 3 if "digits" in scale else []
            options += [f"{names[digits(times)]} {scale['name']}"] if digits(times) in names else []
    return str(rng.choice(options))


def _day(days: float, with_year: bool, rng: Random) -> Amount:
    try:
        day = EPOCH + timedelta(days)
    except OverflowError as error:
        raise Unsayable from error
    month = calendar.month_name[day.month].lower()
    slots = {"day": str(day.day), "month": month, "mon": month[:3], "year": str(day.year), "iso": day.isoformat()}
    text = say(_AMOUNTS["dates_with_year" if with_year else "dates"], rng, **slots)
    return Amount(text, text)


def _clock(minutes: float, rng: Random) -> Amount:
    if not 0 < minutes < 24 * 60:
        raise Unsayable
    hour, minute = divmod(int(minutes), 60)
    twelve = f"{hour % 12 or 12}{f':{minute}' if minute else ''}"
    text = say(_AMOUNTS["clocks"], rng, twelve=twelve, half="am" if hour < 12 else "pm", full=f"{hour:02}:{minute:02}")
    return Amount(text, text)


def period(value: float, rng: Random) -> Amount:
    """A month that holds the date, or a span such as "next week"."""
    if rng.random() < 0.5:
        text = say(_AMOUNTS["periods"], rng)
        return Amount(text, text)
    day = EPOCH + timedelta(value)
    text = say(_AMOUNTS["months"], rng, month=calendar.month_name[day.month].lower(), year=str(day.year))
    return Amount(f"in {text}", text)
