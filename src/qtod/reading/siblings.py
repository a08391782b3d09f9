"""Columns whose labels differ by a word: "host id" and "host name", "visits" and "visits ytd"."""

from qtod.tables import Column, Table
from qtod.text import words

_PLAIN = frozenset(words("name total overall"))


def plainer(column: Column, table: Table) -> tuple[Column, set[str]] | None:
    """The sibling that has no qualifier, and the words of this column's."""
    own = set(words(column.label))
    bases = {other: set(words(other.label)) - _PLAIN for other in table.columns if other != column}
    options = [other for other, base in bases.items() if base and base < own - _PLAIN]
    best = max(options, key=lambda other: len(bases[other]), default=None)
    return (best, own - bases[best]) if best else None


def are_peers(one: Column, other: Column) -> bool:
    """Whether they hold the same sort of thing: "home team" and "away team", "type 1" and "type 2"."""
    these, those = words(one.label), words(other.label)
    differing = [pair for pair in zip(these, those, strict=False) if pair[0] != pair[1]]
    if len(these) != len(those) or len(these) < 2 or len(differing) != 1:
        return False
    return differing[0][0].isdigit() or (these[-1] == those[-1] and set(these[1:]) != {"name"})
