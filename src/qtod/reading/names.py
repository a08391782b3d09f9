"""Which rows a name or a place in a list means."""

from collections.abc import Iterator

from qtod.dialogue import Shown
from qtod.reading.links import is_short_form
from qtod.reading.query import NoSuchReference
from qtod.reading.values import ValueFinder
from qtod.request import LAST, SAME, Reference
from qtod.retrieval.protocol import AllOf, AnyOf, Contains, Equals, Filter, Ids, Retriever
from qtod.retrieval.terms import SHORT_NAME, key_of
from qtod.tables import Kind, Table
from qtod.text import stem, tokens

_MAX_NAMESAKES = 50


def referred_to(reference: Reference, shown: Shown) -> list[Filter]:
    if reference.place == SAME and shown.focus:
        return [Ids((row,)) for row in shown.focus]
    if reference.place != SAME:
        # "The third" after a list of two means the list before it.
        for listing in reversed(shown.listings):
            place = len(listing) if reference.place == LAST else int(reference.place)
            if place <= len(listing):
                return [Ids((listing[place - 1],))]
    raise NoSuchReference


class NameFinder:
    def __init__(self, table: Table, retriever: Retriever, values: ValueFinder) -> None:
        self._table, self._retriever, self._values = table, retriever, values

    def find(self, name: str, shown: Shown) -> Filter | None:
        """The rows of that name; of several, those just shown."""
        recent = Ids((*shown.focus, *(shown.listings[-1] if shown.listings else ())))
        for filter in self._readings(name):
            if total := self._count(filter):
                among_recent = AllOf((filter, recent))
                return among_recent if total > 1 and self._count(among_recent) == 1 else filter
        return None

    def _readings(self, name: str) -> Iterator[Filter]:
        """From the strictest to the loosest."""
        naming, values = self._table.naming, self._values
        telling = values.telling_words(name)
        mended = [values.speller.mend(token) for token in tokens(name)]
        for key in dict.fromkeys(map(key_of, (name, " ".join(mended), " ".join(telling)))):
            yield Equals(naming.header, key)
            yield Equals(naming.header, SHORT_NAME + key)
        for match in values.literal(name):
            if match.whole:
                if not match.column.identifier and match.rows > 1:
                    return  # a maker or a town, not a name
                yield match.filter
        if not telling:
            return
        terms = tuple(map(values.speller.mend, telling))
        yield Contains(naming.header, tuple(mended))
        yield Contains(naming.header, terms, adjacent=False)
        for cut in range(1, len(telling)):  # a maker, and then a whole name
            for maker in values.equal(key_of(" ".join(telling[:cut]))):
                yield AllOf((maker.filter, Equals(naming.header, key_of(" ".join(telling[cut:])))))
        yield from (match.filter for match in values.find(name, naming))
        # Some of the words may be in other columns, as a maker is beside its model.
        places = [[m for m in values.containing((term,)) if m.column.kind != Kind.PROSE] for term in terms]
        in_name = [
            stem(term) for term, found in zip(terms, places, strict=True) if any(m.column == naming for m in found)
        ]
        if in_name and all(places):
            anywhere = AllOf(tuple(AnyOf(tuple(match.filter for match in found)) for found in places))
            yield AllOf((anywhere, AnyOf(tuple(Contains(naming.header, (term,)) for term in in_name))))
        yield from self._with_a_word_shortened(telling)

    def _with_a_word_shortened(self, typed: list[str]) -> Iterator[Filter]:
        """ "Intro to Logic" for "Introduction to Logic", and the other way round."""
        header = self._table.naming.header
        for at, word in enumerate(typed):
            others = tuple(map(stem, typed[:at] + typed[at + 1 :]))
            if others and word.isalpha():
                rows = self._retriever.select(Contains(header, others, adjacent=False), limit=_MAX_NAMESAKES).rows
                names = {self._table.ids[row]: tokens(self._table.cells[row, header]) for row in rows}
                yield Ids(tuple(id for id, name in names.items() if any(is_short_form(word, own) for own in name)))

    def _count(self, filter: Filter) -> int:
        return self._retriever.select(filter, limit=0).total
