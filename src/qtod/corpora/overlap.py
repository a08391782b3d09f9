"""The default retriever for the corpora: word overlap between each clause of the query and a row's cells."""

import heapq
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from qtod.corpora.corpus import CONTACT_COLUMNS, Row, name_of
from qtod.corpora.ties import precedence

NOTHING = "[NOTHING]"
_NAME_WEIGHT, _KIND_WEIGHT = 8, 3
_SAME = 0.7  # the overlap of a phrase with a cell that has all its words and not many more
_SAME_NAME = 0.6  # names are shortened further


class Query(NamedTuple):
    """`find KIND; WISH; named NAME`. Free text, such as the authors' annotations, is all kind."""

    kind: str
    wishes: list[str]
    names: list[str]

    @classmethod
    def parse(cls, text: str) -> "Query":
        head, *clauses = (part.strip() for part in text.lower().split(";"))
        names = [clause.removeprefix("named ") for clause in clauses if clause.startswith("named ")]
        wishes = [clause for clause in clauses if clause and not clause.startswith("named ")]
        return cls(head.removeprefix("find").strip(), wishes, names)

    def __str__(self) -> str:
        return "; ".join([f"find {self.kind}", *self.wishes, *(f"named {name}" for name in self.names)])

    def names_row(self, row: Row) -> bool:
        return any(_overlap(name, name_of(row)) >= _SAME_NAME for name in self.names)

    def is_of_kind(self, row: Row) -> bool:
        return _overlap(self.kind, row.get("poi type", "")) >= _SAME

    def is_met_by(self, row: Row) -> bool:
        return all(_best_cell(wish, row) >= _SAME for wish in self.wishes)

    def fit(self, row: Row) -> float:
        of_kind = _overlap(self.kind, row.get("poi type") or row.get("domain", ""))
        score = _KIND_WEIGHT * of_kind
        score += _NAME_WEIGHT * max((_overlap(name, name_of(row)) ** 2 for name in self.names), default=0)
        # Of rows that each miss one wish, those that meet the later wish come first.
        score += sum((1 + order / 100) * _best_cell(wish, row) ** 2 for order, wish in enumerate(self.wishes))
        if not self.wishes and not self.names and of_kind < 1 and len(words(self.kind)) > 2:  # free text
            score += sum(_overlap(cell, self.kind) ** 2 for cell in row.values())
        return score


@lru_cache(maxsize=100_000)
def words(text: str) -> frozenset[str]:
    found = re.findall(r"[^\W_]+", re.sub(r"['.]", "", text.lower()))
    return frozenset(word.removesuffix("s") for word in found) - {"the", ""}


def _overlap(phrase: str, cell: str) -> float:
    """1 for the same words, and less for each word that only one side has."""
    asked, held = words(phrase), words(cell)
    common = len(asked & held)
    return common / len(asked) * (1 + common / len(held)) / 2 if common else 0.0


def _best_cell(wish: str, row: Row) -> float:
    # "north" in an address, or "chinese" in a name, is not the row's area or food.
    cells = (cell for column, cell in row.items() if column not in (*CONTACT_COLUMNS, "name"))
    return max((_overlap(wish, cell) for cell in cells), default=0.0)


class OverlapRetriever:
    """Of rows that fit equally the nearer or sooner comes first, and then the earlier in the table."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows

    def rank(self, query_text: str, n: int) -> list[int]:
        query, rows = Query.parse(query_text), self._rows
        return heapq.nsmallest(n, range(len(rows)), key=lambda at: (-query.fit(rows[at]), precedence(rows[at])))
