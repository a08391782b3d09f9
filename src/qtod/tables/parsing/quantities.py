"""Numbers as people write them: with money, units, scales and bands."""

import math
import re
from typing import NamedTuple

from qtod.units import convert, unit_of

_CODES = "usd eur gbp jpy inr cad aud nzd chf cny rmb sek nok dkk pln czk huf brl mxn zar sgd hkd aed krw kr zł rs"
CURRENCIES = (
    {code: code.upper() for code in _CODES.split()}
    | {sign: sign for sign in "$£€¥₹₩₽₺₪₱₦฿"}
    | {sign: sign.upper() for sign in ("r$", "a$", "c$", "au$", "ca$", "nz$", "hk$", "s$")}
    | {"usd": "$", "us$": "$", "dollar": "$", "dollars": "$", "bucks": "$", "gbp": "£", "quid": "£"}
    | {"eur": "€", "euro": "€", "euros": "€", "jpy": "¥", "yen": "¥", "inr": "₹", "rupees": "₹"}
)
MONEY_UNITS = frozenset(CURRENCIES.values())
FREE = frozenset({"free", "free of charge", "no charge", "no cost", "no fee", "gratis", "complimentary"})

_SCALES = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "million": 1e6, "mn": 1e6, "mil": 1e6, "billion": 1e9, "bn": 1e9}
_MONEY_SCALES = _SCALES | {"m": 1e6, "b": 1e9}
_CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
_DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:e[-+]?\d{1,3}\b)?|\.\d+"
_SINGLE = re.compile(rf"([-+]?)(?:({_CURRENCY})\.? ?)?(-?)({_DIGITS})(?:[.,]-)? ?(.*)", re.IGNORECASE)
_FRACTION = re.compile(r"(?:(\d+) )?(\d)/(2|3|4|8|16)(?= ?[a-z\"])")
_VULGAR = re.compile(r"(\d*) ?([¼½¾])")
_TAIL = re.compile(r"([^\W\d_]+[23]?|[%°\"'″′”’$£€¥₹][cf]?)\.? ?(.*)")
_NOTE = re.compile(r"(?:(?:/ ?|out of )\d+)?[a-z/ .()]*")
_BRACKETED = re.compile(r"\(([^()]+)\)")
_NOT_GROUPED = re.compile(r"[ '’]")
_SPELLINGS = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?(?:e[-+]?\d+)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?(?:e[-+]?\d+)?"),
}
_ROUGHLY = re.compile(r"^(?:~|≈|approx\.?|approximately|about|around|circa|ca?\.|from(?!.* to )) ?", re.IGNORECASE)
_AT_LEAST = re.compile(
    r"(?:over|above|at least|>=?|≥) ?(.+)|(.+?)(?:\+| (?:and|or|&) (?:over|up|above|more))(.*)", re.I
)
_AT_MOST = re.compile(r"(?:under|below|up to|less than|<=?|≤) ?(.+)|(.+) (?:and|or|&) (?:under|less|below)", re.I)
_BAND = re.compile(r"(?:from )?(.*?\d.*?)(?: ?- ?| to )(.*\d.*)", re.IGNORECASE)
_PLAIN_FORMS = str.maketrans("−–—\xa0\u202f\u2009０１２３４５６７８９．，％＄￥", "---   0123456789.,%$¥")
_LONGEST = 48


class Quantity(NamedTuple):
    value: float
    unit: str = ""  # a key of `units.UNITS`, "%", or one of `MONEY_UNITS`


class Amount(NamedTuple):
    """A cell's number. `low` and `high` differ for a band, and `note` is what follows the unit: "per night"."""

    low: float
    high: float
    unit: str = ""
    note: str = ""
    scale: float = 1.0


def parse_quantity(text: str) -> Quantity | None:
    """One number with its unit, as a user or the model writes it: "$1,299", "6%", "2 m", "5k" or "free"."""
    if text.strip().lower() in FREE:
        return Quantity(0.0)
    amount = read_amount(text, ".") or read_amount(text, ",")
    if amount is None or amount.low != amount.high or (amount.note and not amount.unit):
        return None
    return Quantity(amount.low, amount.unit)


def read_amount(text: str, point: str = ".") -> Amount | None:
    """A number or a band whose decimal mark is `point`."""
    if len(text) > _LONGEST:
        return None
    text = _ROUGHLY.sub("", text.translate(_PLAIN_FORMS).strip())
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    if (match := _AT_LEAST.fullmatch(text)) and (end := _single(match[1] or match[2] + match[3], point)):
        return end._replace(high=math.inf)
    if (match := _AT_MOST.fullmatch(text)) and (end := _single(match[1] or match[2], point)):
        return end._replace(low=0.0 if end.low > 0 else -math.inf)
    if (match := _BAND.fullmatch(text)) and (band := _band(_single(match[1], point), _single(match[2], point))):
        return band
    return _single(text, point)


def _band(first: Amount | None, last: Amount | None) -> Amount | None:
    if first is None or last is None or first.note not in ("", last.note):
        return None
    unit = last.unit or first.unit
    low = convert(first.low, first.unit or unit, unit)
    if low is None or low > last.high:
        return None
    if first.scale == 1 and low * last.scale <= last.high:  # "40-50k"
        low *= last.scale
    return Amount(low, last.high, unit, last.note)


def _single(text: str, point: str) -> Amount | None:
    text = _VULGAR.sub(lambda m: f"{m[1] or 0}{point}{25 * ('¼½¾'.index(m[2]) + 1)}", text)
    if (part := _FRACTION.match(text)) and int(part[2]) < int(part[3]):
        text = f"{int(part[1] or 0) + int(part[2]) / int(part[3]):f}".replace(".", point) + text[part.end() :]
    match = _SINGLE.fullmatch(text)
    if match is None:
        return None
    sign, currency, inner_sign, digits, written = match.groups()
    digits = _NOT_GROUPED.sub("", digits.lower())
    if not _SPELLINGS[point].fullmatch(digits):
        return None
    value = float(digits.replace("," if point == "." else ".", "").replace(",", "."))
    unit = CURRENCIES.get(currency.lower(), "") if currency else ""
    rest, scale = written.lower(), 1.0
    scales = _MONEY_SCALES if unit or (written == "M" and " " not in text) else _SCALES
    if (tail := _TAIL.fullmatch(rest)) and tail[1] in scales and not tail[2].startswith(("/s", "/h ")):
        rest, scale = tail[2], scales[tail[1]]
        value = float(f"{value * scale:.15g}")
    if not unit and written != "G":  # 5G is a network
        unit, rest = _leading_unit(rest)
    elif (tail := _TAIL.fullmatch(rest)) and tail[1] in CURRENCIES:  # "$5 CAD"
        unit, rest = CURRENCIES[tail[1]], tail[2]
    if unit and rest[:1].isdigit() and (smaller := _smaller_part(rest, unit, point)) is not None:
        value, rest = value + smaller, ""
    if unit and (aside := _BRACKETED.fullmatch(rest)) and (other := _single(aside[1], point)) and other.unit:
        rest = ""  # "2 kg (4.4 lb)"
    if not math.isfinite(value) or not _NOTE.fullmatch(rest):
        return None
    value = -value if "-" in (sign, inner_sign) else value
    return Amount(value, value, unit, rest.strip(" ."), scale)


def _leading_unit(text: str) -> tuple[str, str]:
    if unit := unit_of(text):
        return unit, ""
    if tail := _TAIL.fullmatch(text):
        word = tail[1]
        if unit := "%" if word in ("%", "percent", "pct") else CURRENCIES.get(word) or unit_of(word):
            return unit, tail[2]
    return "", text


def _smaller_part(text: str, unit: str, point: str) -> float | None:
    """The second half of "1h 30m", "5'11" or "2 lb 4 oz", in the unit of the first."""
    part = _single(text, point)
    if part is None or part.note:
        return None
    implied = {"h": "min", "ft": "in", "min": "s"}.get(unit, "")
    smaller = implied if not part.unit or (unit, part.unit) == ("h", "m") else part.unit
    return convert(part.low, smaller, unit) if smaller != unit else None
