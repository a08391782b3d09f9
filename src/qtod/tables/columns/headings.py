"""What a header says about its column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from qtod.tables.parsing.quantities import CURRENCIES
from qtod.text import fold, label_of, stem
from qtod.units import unit_of


def vocabulary(text: str) -> frozenset[str]:
    """Words to look for in headers, in either number."""
    return frozenset(map(stem, text.split()))


_MONEY = vocabulary(
    "price cost fee fare salary wage rent revenue budget msrp rrp deposit tuition charge income premium profit "
    "spend payment subtotal prize fine preis prix precio prezzo"
)
_PRICES_AT_THE_END = frozenset({"retail", "wholesale", "ask", "bid"})  # but "bids" is a count
_NOT_MONEY_BEFORE_A_UNIT = vocabulary("charge fine")  # "charge_kw"
_NOT_MONEY = vocabulary(
    "rank rating score level tier band index count ratio time date year day code id type cycle term pct percent %"
)
_CODES = vocabulary(
    "id uid uuid guid sku isbn issn ean upc gtin asin mpn vin barcode code ref zip zipcode postcode postal plz phone "
    "telephone tel fax ext extension serial iban iso uri crn"
)
_NUMBERED = frozenset({"no", "nr", "num", "number", "#"})
_COUNTS = vocabulary(
    "count qty quantity n num number nr total stock inventory amount bed bedroom bath bathroom floor level score rank "
    "rating age unit seat goal children kid stop point star"
)
_FLAGS = vocabulary("is has can in allow allowed available flag")
_PERCENT = frozenset({"%", "pct", "percent", "percentage", "perc"})
_WORD = re.compile(r"[a-z][a-z\d]*|\d+[a-z]*|[%#$]")
_BRACKETED = re.compile(r"[(\[](?:in )?([^()\[\]]+)[)\]]")
_SIGN = re.compile(r"[$£€¥₹]")
# These are units only as a header's last word, and not beside a word that gives them another sense.
_RIVAL_SENSES = {
    "m": _MONEY
    | vocabulary("pop population size sal sale user view viewer stream gross cap visitor val value vol qty"),
    "min": _MONEY | vocabulary("age temp player order qty height weight guest people size ph score zone group pax"),
    "in": vocabulary("check checked sign plug built walk opt trade buy weigh stock qty sq cu"),
    "l": vocabulary("size dim stock qty"),
    "s": vocabulary("size stock qty"),
    "h": vocabulary("dim size"),
    "w": vocabulary("dim size seat"),
    "g": frozenset(),
    "v": frozenset(),
    "bar": vocabulary("has mini"),
    "mo": vocabulary("visit user sale"),
    "hr": vocabulary("rate resting max avg"),
    "mp": frozenset(),
    "ms": vocabulary("wind speed velocity"),
    "nm": vocabulary("torque dist distance range"),
}
# Alone before "g", these may mean a force: "max_g", but not "max_weight_g".
_G_FORCE = frozenset({"max", "min", "peak", "lateral", "vertical", "force", "accel", "acceleration", "shock"})
# A capital on its own is as often an initial or a side, as in "Head G" and "Mirror - L", so it needs one of these.
_INITIAL = re.compile(r"[ -][A-Z]$")
_MEASURES = vocabulary(
    "weight wt mass net fat protein carb carbohydrate sugar fibre fiber salt length height width depth diameter "
    "distance range reach altitude elevation volume vol capacity tank displacement engine time duration power output "
    "input wattage voltage"
)
_POINTS_IN_TIME = frozenset({"year", "yr", "month", "week", "wk", "day", "hour", "second"})


@dataclass(frozen=True)
class Heading:
    header: str
    words: tuple[str, ...]
    stems: frozenset[str]
    has_max_sibling: bool = False

    def says(self, vocabulary: frozenset[str]) -> bool:
        return not self.stems.isdisjoint(vocabulary)

    def ends_with(self, vocabulary: frozenset[str]) -> bool:
        return stem(self._last) in vocabulary

    @property
    def money(self) -> bool:
        own = self.stems - {stem(word) for word in self.words[len(self._before_per) :]}
        if unit_of(self._last):
            own -= _NOT_MONEY_BEFORE_A_UNIT
        priced = not own.isdisjoint(_MONEY) and not self.ends_with(_NOT_MONEY)
        return priced or bool(self.currency) or self._last in _PRICES_AT_THE_END

    @property
    def currency(self) -> str:
        if sign := _SIGN.search(self.header):
            return sign[0]
        codes = (word for word in self.words if len(word) > 2 and word in CURRENCIES)
        return next((CURRENCIES[code] for code in codes if not self.ends_with(_NOT_MONEY)), "")

    @property
    def code(self) -> bool:
        """Whether the cells are labels even when they are digits: "order_id", "ISBN13", "Part No"."""
        words = [word.rstrip("0123456789") for word in self.words if not word.isdigit()] or [""]
        numbered = words[-1] in _NUMBERED and words[0] not in ("atomic", "total", "max", "min")
        named = words[-1] in _CODES and (words[-1] != "iso" or self.words[-1] != "iso")  # "iso3", not a film speed
        return named or words[0] == "id" or (numbered and words != ["num"])

    @property
    def count(self) -> bool:
        counts = self.says(_COUNTS) or self._last in ("wins", "losses")  # but one "win" is a yes or no
        return self.money or bool(self.unit) or (counts and not self.flag)

    @property
    def flag(self) -> bool:
        return self.says(_FLAGS) or self.header.endswith("?")

    @property
    def unit(self) -> str:
        """The unit in "Height (cm)", "wt_kg", "ounces" or "km_driven", but not in "price per kg"."""
        if not _PERCENT.isdisjoint(self.words):
            return "%"
        if currency := self.currency:
            return currency
        for inside in _BRACKETED.findall(self.header):
            if (unit := unit_of(inside)) and not self.money:
                return unit
        words = self._before_per
        if self.money or not words:
            return ""
        if words[-1] in ("c", "f") and any(word.startswith("temp") for word in words):
            return "°" + words[-1]
        for phrase in ("/".join(words[-2:]), " ".join(words[-2:])) if len(words) > 1 else ():
            if unit := unit_of(phrase):
                return unit
        units = [unit for word in words if (unit := self._unit_word(word))]
        return units[0] if len(units) == 1 else ""  # two make a rate, such as "coverage m2/l"

    def _unit_word(self, word: str) -> str | None:
        unit = unit_of(word)
        if unit is None or word in _POINTS_IN_TIME:
            return None
        if word not in _RIVAL_SENSES:
            return unit
        rival = self.says(_RIVAL_SENSES[word]) or (word == "min" and self.has_max_sibling)
        rival |= bool(_INITIAL.search(self.header)) and not self.says(_MEASURES)
        rival |= word == "g" and _G_FORCE.issuperset(self.words[:-1])
        return unit if len(self.words) > 1 and word == self._last and not rival else None

    @property
    def _before_per(self) -> tuple[str, ...]:
        return self.words[: self.words.index("per")] if "per" in self.words else self.words

    @property
    def _last(self) -> str:
        return self._before_per[-1] if self._before_per else ""


def headings(headers: Sequence[str]) -> list[Heading]:
    worded = [tuple(_WORD.findall(fold(label_of(header)))) for header in headers]
    known = set(worded)
    return [
        Heading(header, words, frozenset(map(stem, words)), (*words[:-1], "max") in known)
        for header, words in zip(headers, worded, strict=True)
    ]
