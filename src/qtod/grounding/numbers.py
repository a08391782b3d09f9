"""The numbers that a message holds, however they are written."""

import re
from itertools import zip_longest
from typing import NamedTuple

from qtod.units import unit_of

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SMALL = {word: value for value, word in enumerate(_ONES)} | {word: 20 + 10 * i for i, word in enumerate(_TENS)}
_WORDS = _SMALL | {"half": 0.5, "quarter": 0.25, "couple": 2, "pair": 2, "twice": 2, "fiver": 5, "tenner": 10}
_SCALES = {"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "grand": 1e3, "mil": 1e6, "million": 1e6}
_SCALES |= {"bn": 1e9, "billion": 1e9}
_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+"
_SPELT = "|".join(sorted([*_WORDS, *_SCALES.keys() - {"k", "bn", "mil"}], key=len, reverse=True))
_SCALE = "|".join(_SCALES.keys() - {"k"})
# After digits only a scale goes on the number: "top 3 two seaters" has two numbers.
_NEXT_WORD = rf"(?<!\d)(?: and a| and| of a| a| point)?[ -]?(?:{_SPELT})|(?: and a half)?[ -]?(?:{_SCALE})| and a half"
_THOUSANDS = r"k|(?<!\d{4}) k"  # "3000 k" is a temperature
_RUN = re.compile(rf"(?:{_DIGITS}|\b(?:{_SPELT})\b)(?:(?:{_NEXT_WORD}|{_THOUSANDS})\b)*")
_UNIT = re.compile(r"\+?[ -]?(%|percent|per cent|\"|[a-z/]+\b)")


class Number(NamedTuple):
    text: str
    value: float
    unit: str  # a key of UNITS, "%" or ""

    @property
    def digits(self) -> str:
        return digits(self.value)


def digits(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def numbers_in(message: str) -> list[Number]:
    """Of a folded message: "5k" gives 5000, and "two and a half grand" 2500."""
    found = []
    message = re.sub(r"(\$[\d.]+) ?m\b", r"\1 million", message)
    message = re.sub(r"(?<!half )(?<!of )(?<!miles )\ban (?=hour\b)", "one ", message)
    for run in _RUN.finditer(message):
        after = _UNIT.match(message, run.end())
        word = after[1] if after else ""
        unit = "%" if word in ("%", "percent", "per cent") else unit_of(word) or ""
        # "Between five and ten" is two numbers; "a hundred and ten" is one.
        parts = re.split(r"(?<!hundred)(?<!thousand) and (?!a )", run[0])
        found += [Number(part, _value(part), "" if word == "in" else unit) for part in parts]
    return [_sharing_scale(number, following, message) for number, following in zip_longest(found, found[1:])]


def _sharing_scale(number: Number, following: Number | None, message: str) -> Number:
    """The 2 of "2 to 3 thousand" is 2000."""
    scale = re.search(r"(?<![a-z])(k|thousand|grand|mil|million)$", following.text) if following else None
    if not following or not scale or (scaled := number.value * _SCALES[scale[0]]) >= following.value:
        return number
    a_range = re.search(rf"{re.escape(number.text)} ?(and|to|-) ?\$?{re.escape(following.text)}", message)
    return number._replace(value=scaled) if a_range else number


def _value(run: str) -> float:
    whole, _, decimals = run.partition(" point ")
    pieces = re.findall(rf"{_DIGITS}|[a-z]+", whole)
    pieces += (
        ["." + "".join(str(_SMALL[word]) for word in decimals.split() if word in _SMALL)]
        if decimals.partition(" ")[0] in _SMALL
        else []
    )
    pieces += [word for word in decimals.split() if word in _SCALES]
    total, current, last_scale = 0.0, 0.0, 1.0
    for piece in pieces:
        if piece in _SCALES:
            current, last_scale = (current or 1) * _SCALES[piece], _SCALES[piece]
            if last_scale >= 1e3:
                total, current = total + current, 0.0
        elif piece == "half" and not current:
            current = 0.5 * last_scale  # "a million and a half"
        elif piece in _WORDS or not piece.isalpha():
            current += _WORDS[piece] if piece in _WORDS else float(piece.replace(",", ""))
    return total + current
