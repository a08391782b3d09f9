"""One condition on one column: the words for it, and its clause."""

import re
from random import Random
from typing import Literal, NamedTuple

from qtod.catalog import Catalog
from qtod.generation.prompts import plain
from qtod.request import Bound, Value
from qtod.tables import Kind
from qtod.text import content_words
from qtod.training.selfplay.amounts import amounts, period
from qtod.training.selfplay.facets import Facet
from qtod.training.selfplay.phrasing import COLUMNS, Unsayable, pick, say, weighted

# "red bikes", "bikes in red", or on its own: "red".
Position = Literal["before", "after", "alone"]

_SAYABLE = re.compile(r"[a-z0-9][a-z0-9 .'&+/-]{0,30}(?<![ .])")
_NEGATED, _EITHER, _NAMES_COLUMN, _DECADE, _FREE = 0.15, 0.15, 0.2, 0.15, 0.5


class Wish(NamedTuple):
    facet: Facet
    clause: Value | Bound
    words: str

    @property
    def is_plain_value(self) -> bool:
        return self.facet.family in ("value", "list") and isinstance(self.clause, Value) and not self.clause.negated


class Wishes:
    """Most wishes are met by the row that they are drawn from, so that a long search still finds something."""

    def __init__(self, catalog: Catalog, rng: Random) -> None:
        self._catalog, self._table, self._rng = catalog, catalog.table, rng

    def any_row(self) -> int:
        return self._rng.randrange(len(self._table))

    def draw(self, facet: Facet, row: int, position: Position) -> Wish:
        if facet.family in ("value", "list"):
            return self._value(facet, row, position)
        if facet.family == "other" or (value := self._table.values[row, facet.column.header]) is None:
            raise Unsayable
        if facet.column.kind == Kind.FLAG:
            return self.flag(facet, bool(value), position)
        if value == 0 and facet.has("priced") and self._rng.random() < _FREE:
            return Wish(facet, Value("0", facet.label), facet.say(f"free_{position}", self._rng))
        if position == "before":
            raise Unsayable
        return self._bound(facet, value, position)

    def flag(self, facet: Facet, wanted: bool, position: Position) -> Wish:
        answer = "yes" if wanted else "no"
        return Wish(facet, Value(answer, facet.label), facet.say(f"{answer}_{position}", self._rng))

    def text(self, facet: Facet, row: int, unlike: str = "") -> str:
        """The cell, or one value of its list, if it is short and cannot be taken for a part of the sentence."""
        frame = self._table.values if facet.column.kind == Kind.LIST else self._table.cells
        cell = frame[row, facet.column.header]
        text = plain(cell if isinstance(cell, str) else pick([] if cell is None else list(cell), self._rng))
        if not _SAYABLE.fullmatch(text) or re.search(COLUMNS["words"]["not_values"], text):
            raise Unsayable
        if text in unlike.split(" or ") or (facet.column.kind == Kind.TEXT and text.count(" ") > 1):
            raise Unsayable
        return text

    def stands_alone(self, facet: Facet, text: str) -> bool:
        """Whether the value is clear without its column's name."""
        reader = self._catalog.reader
        homes = {match.column for match in reader.values.literal(text) if match.whole}
        wordy = bool(re.search("[a-z]{3}", text) and content_words(text)) and text not in COLUMNS["words"]["vague"]
        return wordy and homes == {facet.column} and not reader.columns.all(text)

    def _value(self, facet: Facet, row: int, position: Position) -> Wish:
        rng = self._rng
        negated = position != "before" and rng.random() < _NEGATED
        texts = [self.text(facet, row)]
        if negated:
            texts = [self.text(facet, self.any_row(), unlike=texts[0])]
        if rng.random() < _EITHER:
            texts.insert(rng.randrange(2), self.text(facet, self.any_row(), unlike=texts[0]))
        text, key = " or ".join(texts), "not_" * negated + position
        clear = all(self.stands_alone(facet, each) for each in texts) and facet.has(key)
        if clear and (position == "before" or rng.random() > _NAMES_COLUMN):
            return Wish(facet, Value(text, "", negated), facet.say(key, rng, value=text))
        return Wish(facet, Value(text, facet.label, negated), facet.say(f"named_{key}", rng, value=text))

    def _bound(self, facet: Facet, value: float, position: Position) -> Wish:
        rng, idioms = self._rng, COLUMNS["idioms"][COLUMNS[facet.family]["idioms"]]
        operator = "is" if facet.column.ranged else weighted(idioms["weights"], rng)
        clause: Value | Bound
        if facet.family == "year" and rng.random() < _DECADE:
            start = int(value) // 10 * 10
            bound = say(idioms["decade"], rng, long=str(start), short=str(start)[2:] if 1930 <= start < 2000 else "")
            clause = Bound(facet.label, "between", f"{start} and {start + 9}")
        elif facet.family == "date" and operator == "is":
            bound, written = period(value, rng)
            clause = Value(written, facet.label)
        else:
            ends = amounts(facet, value, operator, rng)
            written, slots = " and ".join(end.written for end in ends), {"n": ends[0].said, "m": ends[-1].said}
            clause = Value(written, facet.label) if operator == "is" else Bound(facet.label, operator, written)
            if facet.has(key := operator.replace(" ", "_")) and rng.random() < 0.4:
                return Wish(facet, clause, facet.say(key, rng, **slots))  # "no heavier than 5 kg"
            bound = say(idioms[key], rng, **slots)
        return Wish(facet, clause, facet.say(position, rng, bound=bound))
