"""Which column a few words mean. A column that is only similar is no match."""

from qtod.reading.query import AmbiguousColumn, MissingColumn
from qtod.reading.spelling import is_typo
from qtod.tables import Column, Table
from qtod.text import fold, label_of, words
from qtod.units import unit_of

ANY_ROW = frozenset(words("item product entry record row result option one thing"))
_GLUE = frozenset(words("the of a in is has have with usd eur gbp"))
_NAME = frozenset(words("name title"))
_PRICE = frozenset(words("price cost"))


class ColumnFinder:
    def __init__(self, table: Table) -> None:
        self._table = table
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
            or [column for column in columns if column.money and set(core) <= _PRICE]
            or ([self._table.naming] if set(core) <= _NAME | self.noun_words else [])
        )

    def _core(self, label: str) -> tuple[str, ...]:
        every = words(label)
        return tuple(w for w in every if w not in _GLUE and w not in self.noun_words and not unit_of(w)) or every


def _within(these: tuple[str, ...], those: tuple[str, ...]) -> bool:
    return bool(these) and all(any(a == b or is_typo(a, b) for b in those) for a in these)
