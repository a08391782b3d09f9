"""Where in the table a few words occur."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from qtod.reading.abbreviations import clipped_forms, codes_of, long_forms
from qtod.reading.columns import ANY_ROW, ColumnFinder
from qtod.reading.spelling import Speller, is_english
from qtod.reading.synonyms import other_words_for
from qtod.retrieval.lexicon import Lexicon
from qtod.retrieval.protocol import Contains, Equals, Retriever
from qtod.retrieval.terms import DENIED, is_text, key_of, parts_of, terms_of
from qtod.tables import Column, Kind, Table
from qtod.text import FILLER, stem, tokens, words

_MIN_COMPOUND_PART = 3
_CODE_LENGTH = 3
_FEW_ROWS, _OUTNUMBERING = 2, 5
_MANY_VALUES = 30
_IN_NAME = 4  # the rank of words that are part of a name
_PLURAL_CODE = re.compile(r"(?!(19|20)?\d0'?s).*\d'?s")  # "737s", but no decade
_UNDOING = frozenset({"free", "less", "proof", "resistant", "repellent", "safe", "like", "style", "effect", "look"})
_PARTS = frozenset({"back", "based", "made", "powered", "shaped", "sized", "type", "level", "range"})
SORTS = frozenset(words("flavour flavor style type kind range series brand genre variety theme themed"))
_COLOUR = re.compile(r"\bcolou?rs?\b")


@dataclass(frozen=True)
class Match:
    column: Column
    filter: Equals | Contains
    rows: int

    @property
    def whole(self) -> bool:
        return isinstance(self.filter, Equals)


class ValueFinder:
    def __init__(self, table: Table, lexicon: Lexicon, retriever: Retriever, columns: ColumnFinder) -> None:
        self._table, self.lexicon, self._retriever, self._columns = table, lexicon, retriever, columns
        self.naming = table.naming
        self.speller = Speller(lexicon)
        first_cells = (table.cells[c.header].head(20).drop_nulls() for c in table.columns if self._recurs(c))
        self._has_codes = any(len(cell) <= _CODE_LENGTH for cells in first_cells for cell in cells)
        self.literal = lru_cache(1 << 12)(self._literal)

    def find(self, text: str, column: Column | None = None) -> list[Match]:
        """Each column's match for a value, best first, by the strictest reading that finds any."""
        start, _, last = text.rpartition(" ")
        a_word = start[-1:].isalpha() and len(start) > _CODE_LENGTH  # "3 series" and "f type" are names
        if a_word and stem(last) in SORTS and not self.equal(key_of(text)) and (found := self.find(start, column)):
            return found  # "mint flavour" is mint
        for attempt in (self.literal, self._trimmed, self.misspelt, self._scattered, self._related, self._abbreviated):
            if matches := [match for match in attempt(text) if column in (None, match.column)]:
                return matches if column else self._widened(text, self.likelier(text, matches))
        return (self._by_initial(text, column) if column else []) or self._by_first_half(text, column)

    def likelier(self, text: str, matches: list[Match]) -> list[Match]:
        """A value that many rows share, put another way, before words that a few rows have in passing."""
        best = matches[0] if matches else None
        if best and best.whole and (best.rows > _FEW_ROWS or not self._recurs(best.column)):
            return matches
        least = _OUTNUMBERING * best.rows if best and self._rank(best) <= _IN_NAME else 0
        related = self._related(text)
        others = [*self.misspelt(text), *related, *self._coded(text), *self._unlabelled(text)]
        shared = [match for match in others if match.whole and self._recurs(match.column) and match.rows > least]
        if best and not shared and self._rank(best) > _IN_NAME:
            trimmed = self._trimmed(text) if FILLER.isdisjoint(tokens(text)) else []
            loose = [*trimmed, *related, *self._abbreviated(text)]
            shared = [match for match in loose if match.column.kind == Kind.CATEGORY and match.rows > _FEW_ROWS]
        return shared or matches

    def _widened(self, text: str, matches: list[Match]) -> list[Match]:
        """A search for "curry" is for every curry, though one row has no other name."""
        best = matches[0]
        in_names = self.containing(self.terms(text)) if best.whole and best.column == self.naming else []
        return [m for m in in_names if m.column == self.naming and m.rows > _OUTNUMBERING * best.rows] or matches

    def telling_words(self, text: str) -> list[str]:
        """The text's tokens, less filler and words for the rows themselves."""
        generic = ANY_ROW | self._columns.noun_words
        return [token for token in tokens(text) if token not in FILLER and stem(token) not in generic]

    def terms(self, text: str) -> tuple[str, ...]:
        """The table's terms for the text, typos mended."""
        mended = {stem(token): self.speller.mend(token) for token in tokens(text)}
        return tuple(mended.get(term, term) for term in terms_of(text))

    def containing(self, terms: tuple[str, ...], adjacent: bool = True) -> list[Match]:
        holders = [self.lexicon.with_term(term) for term in terms]
        matches = []
        for column in holders[0] if holders else ():
            if all(column in held for held in holders):
                filter = Contains(column.header, terms, adjacent)
                rows = self._retriever.select(filter, limit=0).total if len(terms) > 1 else holders[0][column]
                matches += [Match(column, filter, rows)] if rows else []
        return matches

    def equal(self, key: str) -> list[Match]:
        return [Match(column, Equals(column.header, key), rows) for column, rows in self.lexicon.with_key(key).items()]

    def spelling(self, match: Match) -> str:
        """The matched words as the table writes them."""
        cell: str = self._table.cells[self._retriever.select(match.filter, limit=1).rows[0], match.column.header]
        if isinstance(match.filter, Equals):
            parts = (part.strip("[]'\" ") for part in parts_of(cell))
            return next((part for part in (cell, *parts) if key_of(part) == match.filter.key), cell)
        terms = [term.removeprefix(DENIED) for term in match.filter.terms]
        written = dict.fromkeys(word for word in re.findall(r"[^\s,;:()/]+", cell) if set(words(word)) & set(terms))
        return "no " * match.filter.terms[0].startswith(DENIED) + " ".join(written)

    def misspelt(self, text: str) -> list[Match]:
        """A whole value that is a letter or two away, even if each typed word is a word."""
        keys = self.speller.near_keys(key_of(text), " ".join(tokens(text)))
        return self._ranked(match for key in keys for match in self.equal(key))

    def _literal(self, text: str) -> list[Match]:
        """The words as typed, side by side, but for plurals and typos."""
        whole = self.equal(key_of(text))
        if not whole and _PLURAL_CODE.fullmatch(text) and not self.containing(self.terms(text)):
            return self.literal(text[:-1])
        if not whole and not self.telling_words(text):
            return []
        terms = self.terms(text)
        whole = whole or self.equal(key_of(" ".join(map(self.speller.mend, tokens(text)))))
        partial = self.containing(terms)
        if terms != words(text):  # a name such as "No Country" denies nothing
            partial += [match for match in self.containing(words(text)) if match.column == self._table.naming]
        # Navy blue is blue, but West Virginia is not Virginia.
        shades = [m for m in partial if _COLOUR.search(m.column.label) and m.rows > sum(w.rows for w in whole)]
        whole = [match for match in whole if all(match.column != shade.column for shade in shades)]
        taken = {match.column for match in whole}
        return self._ranked([*whole, *(match for match in partial if match.column not in taken)])

    def _trimmed(self, text: str) -> list[Match]:
        return self.literal(" ".join(self.telling_words(text))) or self._unlabelled(text)

    def _unlabelled(self, text: str) -> list[Match]:
        """Without the words of labels: "ips panel"."""
        typed = self.telling_words(text)
        labels = {stem(token) for token in typed} & self._columns.label_words
        matches = self.literal(" ".join(token for token in typed if stem(token) not in labels))
        return [match for match in matches if match.whole or not labels.isdisjoint(words(match.column.label))]

    def _scattered(self, text: str) -> list[Match]:
        """In any order, or with a compound joined or split."""
        telling = self.telling_words(text)
        spread = self.containing(self.terms(" ".join(telling)), adjacent=False)
        if spread or not 0 < len(telling) <= 2:
            return self._ranked(spread)
        joined = "".join(telling)
        cuts = range(_MIN_COMPOUND_PART, len(joined) - _MIN_COMPOUND_PART + 1)
        forms = [(stem(joined),), *((stem(joined[:cut]), stem(joined[cut:])) for cut in cuts)]
        return self._ranked(match for terms in forms for match in self.containing(terms))

    def _related(self, text: str) -> list[Match]:
        """Another form of the word among a column's recurring values: "italian" for Italy."""
        telling = self.telling_words(text)
        forms = other_words_for(" ".join(telling))
        forms += self.speller.relatives(stem(telling[0])) if len(telling) == 1 else []
        found = (
            m
            for form in forms
            for m in (self.literal(form) or self._scattered(form))[:1]
            if m.whole or len(form) > _CODE_LENGTH
        )
        return self._ranked(match for match in found if self._recurs(match.column))

    def _abbreviated(self, text: str) -> list[Match]:
        bare = " ".join(self.telling_words(text)) or text
        longs = (bare, *other_words_for(bare))
        clipped = [
            form for long in longs for form in clipped_forms(long) if not is_english(form)
        ]  # "carpet" is not Car
        return self._coded(text) or self._coded(bare) or self._first_shared([*clipped, *long_forms(bare)])

    def _coded(self, text: str) -> list[Match]:
        names = (text, *other_words_for(text)) if self._has_codes else ()
        return self._first_shared(code for name in names for code in codes_of(name))

    def _first_shared(self, forms: Iterable[str]) -> list[Match]:
        found = ([match for match in self.equal(key_of(form)) if self._recurs(match.column)] for form in forms)
        return self._ranked(next(filter(None, found), []))

    def _by_initial(self, text: str, column: Column) -> list[Match]:
        """ "sex is female" finds F, among only a few values, and "size is large" finds L."""
        initials = "".join("x" if token == "extra" else token[0] for token in tokens(text) if token.isalpha())
        sized = re.fullmatch(r"(extra[ -])*(small|medium|large)", text)
        return [match for match in self.equal(initials) if match.column == column and (column.distinct <= 4 or sized)]

    def _by_first_half(self, text: str, column: Column | None) -> list[Match]:
        """ "closed-back" finds Closed, but "gluten-free" must not find Gluten."""
        first, _, second = text.partition("-")
        qualifies = second and second not in _UNDOING
        halves = self.equal(key_of(first)) if qualifies else []
        return [m for m in halves if (m.column == column if column else second in _PARTS and self._recurs(m.column))]

    def _recurs(self, column: Column) -> bool:
        plain = is_text(column) and column.kind not in (Kind.PROSE, Kind.LINK) and not column.identifier
        return plain and column != self._table.naming

    def _ranked(self, matches: Iterable[Match]) -> list[Match]:
        ranked = sorted(matches, key=lambda m: (self._rank(m), m.whole and m.column.kind == Kind.LIST, -m.rows))
        # A maker is in more names than in the cells that give its parts.
        varied = ranked and not ranked[0].whole and ranked[0].column.distinct > _MANY_VALUES
        in_names = [m for m in ranked if varied and m.column == self.naming and m.rows > ranked[0].rows]
        return list(dict.fromkeys([*in_names, *ranked]))

    def _rank(self, match: Match) -> int:
        """A value that rows share comes before a name, and a name before words in free text."""
        column = match.column
        if column == self._table.naming:
            return (1 if match.rows > _FEW_ROWS else 2) if match.whole else _IN_NAME
        if not self._recurs(column):
            return 3 if match.whole else 6 + column.identifier
        if match.whole:
            return 0
        if column.kind == Kind.TEXT and column.distinct > max(20, 0.9 * column.filled):
            return 5
        return 1 if match.rows > 1 else 3
