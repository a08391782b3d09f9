"""Which column a few words mean. A column that is only similar is no match."""

import re

from qtod.reading.links import means
from qtod.reading.query import AmbiguousColumn, MissingColumn
from qtod.reading.spelling import is_typo
from qtod.retrieval.lexicon import Lexicon
from qtod.tables import Column, Kind, Table
from qtod.text import fold, label_of, stem, tokens, words
from qtod.units import unit_of

STOCK_LABEL = re.compile(r"(in |units in )?stock( count| level| qty| quantity)?|inventory( qty| quantity)?|on hand")
ANY_ROW = frozenset(words("item product entry record row result option one thing place"))
_GLUE = frozenset(words("the of a in is has have with usd eur gbp name"))
_MEASURES = frozenset(words("size level amount value score content figure"))
_GRADES = _MEASURES | frozenset(words("category rating band"))  # "noise level" is noise
_NAME = frozenset(words("name title"))
_PLAIN = (Kind.TEXT, Kind.CATEGORY)
_PRICE = frozenset(words("price cost"))


class ColumnFinder:
    def __init__(self, table: Table, lexicon: Lexicon) -> None:
        self._table, self._lexicon = table, lexicon
        self._exact = {fold(column.label): column for column in table.columns}
        self.noun_words = frozenset(words(label_of(table.name)))
        self.label_words = frozenset(word for column in table.columns for word in words(column.label))
        self._cores = {column: self._core(column.label) for column in table.columns}

    def one(self, text: str) -> Column:
        found = self.all(text)
        if len(found) > 1:
            raise AmbiguousColumn(text, found)
        if not found:
            raise MissingColumn(text)
        return found[0]

    def all(self, text: str) -> list[Column]:
        """The columns that the words may mean: "price" is both "adult price" and "child price"."""
        if column := self._exact.get(fold(text)):
            return [column]
        typed, core = "".join(words(text)), self._core(text)
        if not typed:
            return []
        columns, cores = self._table.columns, self._cores
        return (
            [column for column in columns if "".join(words(column.label)) == typed]
            or [column for column in columns if _within(core, cores[column]) and _within(cores[column], core)]
            # English puts the head noun last, so "size" is a "screen size" but "screen" is not.
            or [column for column in columns if _within(core, cores[column]) and _within(cores[column][-1:], core)]
            or [column for column in columns if "".join(words(column.label)[-2:]) == typed]  # "free wi fi"
            or [column for column in columns if _spelt_out(column, text)]
            or [column for column in columns if cores[column][:-1] == core and cores[column][-1] in _GRADES]
            or [column for column in columns if len(typed) == 3 and re.fullmatch(rf"{typed}[a-z]{{5,}}", column.label)]
            or [column for column in columns if column.money and set(core) <= _PRICE]
            or ([self._table.naming] if set(core) <= _NAME | self.noun_words else [])
            or (self.called(core[0]) if len(core) == 1 else [])
        )

    def called(self, word: str) -> list[Column]:
        """A column whose cells nearly all say what they are: "park" for the one that holds "Acadia National Park"."""
        holders = {} if word in self.noun_words else self._lexicon.with_term(word)
        return [c for c, rows in holders.items() if rows >= 0.6 * c.filled and c.distinct > 2 and c.kind in _PLAIN][:1]

    def _core(self, label: str) -> tuple[str, ...]:
        every = words(re.sub(r"(?<=\S) ?[(\[].*[)\]]$", "", label))  # "area (sq ft)" is area
        return tuple(w for w in every if w not in _GLUE and w not in self.noun_words and not unit_of(w)) or every


def _spelt_out(column: Column, text: str) -> bool:
    """ "graduation rate" is grad rate, and "sugar content" is sugar."""
    label, typed = [w for w in tokens(column.label) if w not in _GLUE], [w for w in tokens(text) if w not in _GLUE]
    spare = [word for word in typed if not any(means(short, word) for short in label)]
    whole_label = all(any(means(short, word) for word in typed) or unit_of(short) == column.unit for short in label)
    return len(spare) < len(typed) and whole_label and all(stem(word) in _MEASURES | ANY_ROW for word in spare)


def _within(these: tuple[str, ...], those: tuple[str, ...]) -> bool:
    return bool(these) and all(any(a == b or is_typo(a, b) for b in those) for a in these)
