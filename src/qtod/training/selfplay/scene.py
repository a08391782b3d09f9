"""A simulated conversation so far, and one step of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from qtod.catalog import Catalog
from qtod.dialogue import State
from qtod.request import Head, Request
from qtod.tables import ORDERED_KINDS
from qtod.training.selfplay.facets import Facet
from qtod.training.selfplay.phrasing import MESSAGES, Section, Unsayable, pick, say
from qtod.training.selfplay.wishes import Position, Wish, Wishes


class Move(NamedTuple):
    message: str
    request: Request
    wishes: list[Wish] | None = None  # the search's conditions from now on; None where the search is untouched


@dataclass
class Scene:
    catalog: Catalog
    facets: list[Facet]
    things: str
    habits: Section
    rng: Random
    row: int = 0  # the one that the visitor has in mind
    wishes: list[Wish] = field(default_factory=list)
    search: Request | None = None
    state: State = State()
    listed: int = 0  # how many rows "the second one" may choose from
    matches: int = 0

    @property
    def source(self) -> Wishes:
        return Wishes(self.catalog, self.rng)

    def say(self, key: str, **slots: str) -> str:
        return say(MESSAGES["say"][key], self.rng, things=self.things, **slots)

    def facet(self, facets: Sequence[Facet]) -> Facet:
        weights = [it.weight * (self.habits["bounds"] if it.column.kind in ORDERED_KINDS else 1) for it in facets]
        return pick(list(facets), self.rng, weights)

    def unused(self, wishes: Sequence[Wish]) -> list[Facet]:
        return [facet for facet in self.facets if all(wish.facet != facet for wish in wishes)]

    def more_wishes(self, known: Sequence[Wish], positions: Sequence[Position]) -> list[Wish]:
        """One on another column for each position."""
        wishes = list(known)
        for position in positions:
            facets = [it for it in self.unused(wishes) if it.family != "other"]
            facets = [it for it in facets if position != "before" or it.has("before") or it.has("yes_before")]
            wishes.append(self.source.draw(self.facet(facets), self.row, position))
        return wishes[len(known) :]

    def listing(self) -> list[Wish]:
        """The conditions of a plain listing. After a figure or a superlative, "only red ones" could mean two things."""
        if not self.search or self.search.head not in (Head.FIND, Head.MORE) or not self.wishes:
            raise Unsayable
        if len(self.search.clauses) > len(self.wishes):
            raise Unsayable
        return self.wishes

    def those(self) -> list[Wish]:
        """The conditions of a listing that was just shown, and that has several rows."""
        if self.matches < 2 or self.state.request != self.search:
            raise Unsayable
        return self.listing()
