"""The check of a query: each number and value must come from the dialogue or the table.

T5 miscopies digits and rare words, so one that is nearly what the user typed is put right rather than refused.
"""

import re
from dataclasses import replace

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from qtod.grounding.numbers import Number, digits, numbers_in
from qtod.reading.bounds import counts_millions, holds_fractions, unit_for
from qtod.request import Bound, Clause, Named, Request, Times, Top, Value
from qtod.tables import ORDERED_KINDS, Column, Kind, parse_quantity
from qtod.text import content_words, words
from qtod.understanding.context import Context
from qtod.units import convert

_DIGITS = re.compile(r"\d*\.\d+|\d+")
_DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_MISCOPY, _LOOSE_MISCOPY = 80, 60  # how alike, in percent


class Untraceable(Exception):
    pass


def traced(request: Request, context: Context) -> Request:
    """The request with its miscopies mended. Raises `Untraceable` if something in it came from nowhere."""
    values = {number.value for number in context.numbers}
    clauses = [c for c in request.clauses if not isinstance(c, Top) or c.count in values or c in context.carried]
    return request.with_clauses([c if c in context.carried else _traced(c, request, context) for c in clauses])


def _traced(clause: Clause, request: Request, context: Context) -> Clause:
    if isinstance(clause, Times) and clause.count not in {number.value for number in context.numbers}:
        raise Untraceable(clause)
    if isinstance(clause, Named):
        return Named(_traced_words(clause.name, context, paraphrase=False))
    if not isinstance(clause, Value | Bound):
        return clause
    columns = context.reader.columns.all(clause.column) if clause.column else []
    if isinstance(clause, Bound) or (columns and columns[0].kind in ORDERED_KINDS):
        text = _DIGITS.sub(lambda found: _traced_number(found[0], request, context), clause.text)
        return replace(clause, text=_with_typed_unit(text, columns[0], context) if columns else text)
    if clause.column and clause.text in ("yes", "no"):
        return clause
    sides = clause.text.split(" or ")
    return replace(clause, text=" or ".join(_traced_words(side, context, paraphrase=True) for side in sides))


def _traced_words(text: str, context: Context, paraphrase: bool) -> str:
    said = " ".join([context.message, *(number.digits for number in context.numbers), *map(str, context.carried)])
    if set(content_words(text)) <= set(words(said)):
        return text
    typed = [word.strip(",.?!\"'") for word in context.message.split()]
    size = len(text.split())
    spans = [" ".join(typed[at : at + n]) for n in range(max(1, size - 1), size + 2) for at in range(len(typed))]
    spans += [side for c in context.carried if isinstance(c, Value) for side in c.text.split(" or ")]
    span, likeness, _ = process.extractOne(text, spans, scorer=fuzz.ratio) or ("", 0, 0)
    in_table = context.reader.values.find(text)
    if likeness >= _MISCOPY and (not in_table or context.reader.values.find(span) or _DIGITS.search(text)):
        return span
    # "Dementia" for "Alzheimer's" is a fair reading, but a code or a name that was never said is not.
    if in_table and (paraphrase or likeness >= _LOOSE_MISCOPY) and not _DIGITS.search(text):
        return text
    if likeness >= _LOOSE_MISCOPY:
        return span
    raise Untraceable(text)


def _traced_number(written: str, request: Request, context: Context) -> str:
    typed = context.numbers + numbers_in(" , ".join(map(str, context.carried)))
    known = {0.0, 1.0, *(number.value for number in typed), *map(float, _DIGITS.findall(context.message))}
    parts = {float(part) for number in context.numbers for part in _DIGITS.findall(number.text)}
    scaled = parts - {number.value for number in typed}  # the 5 of "5k"
    known |= {number.value * 1e6 for number in typed if number.unit == "m"}
    known |= {number.value / 100 for number in typed if number.unit == "%"} | _decade_ends(context.message)
    known |= {rank for rank, word in enumerate(_ORDINALS, 1) if word in context.message}  # "third class"
    if float(written) in known - scaled:
        return written
    used = set(map(float, _DIGITS.findall(str(request))))
    spare = [number for number in context.numbers if number.value not in used]
    if not spare:
        raise Untraceable(written)
    closest = min(spare, key=lambda number: Levenshtein.distance(written, number.digits))
    if len(spare) > 1 and Levenshtein.distance(written, closest.digits) > 2:
        raise Untraceable(written)
    return closest.digits


def _decade_ends(message: str) -> set[float]:
    starts = [int(start) for start in re.findall(r"\b(\d{3}0|\d0)'?s\b", message)]
    starts += [20 + 10 * index for index, word in enumerate(_DECADES) if word in message]
    starts += [century + start for start in starts if start < 100 for century in (1900, 2000)]
    return {start + step for start in starts for step in (0, 9, 10)}


def _with_typed_unit(text: str, column: Column, context: Context) -> str:
    """A number takes the unit that the user gave it, wherever that changes its meaning."""
    if column.kind != Kind.NUMBER:
        return text
    pieces = []
    for piece in text.split(" and "):
        quantity = parse_quantity(piece)
        typed = next((n for n in context.numbers if quantity and n.value == quantity.value and n.unit), None)
        if quantity and typed and typed.unit != quantity.unit:
            piece = _spelt(typed, column)
        elif quantity and not quantity.unit and holds_fractions(column) and 1 < quantity.value <= 100:
            piece = f"{digits(quantity.value)}%"
        pieces.append(piece)
    return " and ".join(pieces)


def _spelt(number: Number, column: Column) -> str:
    if number.unit == "%":
        return f"{number.digits}%"
    if number.unit == "m" and counts_millions(column):
        return f"{number.digits}m"
    converted = convert(number.value, number.unit, unit_for(column, number.value, number.unit))
    return number.digits if converted in (None, number.value) else f"{number.digits} {number.unit}"
