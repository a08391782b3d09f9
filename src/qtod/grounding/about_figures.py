"""Statements of counts, averages, totals and groups."""

from qtod.grounding import phrases
from qtod.grounding.slots import Piece, Role, Sentence, Slot, joined, listed, say
from qtod.grounding.writer import TIE, Writer, end_word, label_slot, text_slot
from qtod.request import Head
from qtod.tables import Column


class FigureWriter(Writer):
    def sentences(self) -> list[Sentence]:
        return [self._count()] if self._query.head == Head.COUNT and not self._query.group else self._figures()

    def _count(self) -> Sentence:
        if not self._found.total:
            return say("zero", "There are no ", self._things(), self._scope(), ".")
        if self._found.total == 1:
            return say("count one", "There is ", self._total(), " ", self._things(), self._scope(), ".")
        return say("count", "There are ", self._total(), " ", self._things(), self._scope(), ".")

    def _figures(self) -> list[Sentence]:
        found, query = self._found, self._query
        column = query.targets[0] if query.targets else None
        if found.tallies:
            return self._values(query.targets[0]) if query.head == Head.VALUES else self._groups(column)
        if found.figure is None or column is None:
            return [self._no_figures(column or query.group or self._table.naming)]
        kind, figure = query.head.split()[0], Slot(Role.FIGURE, phrases.figure(found.figure, column))
        if query.times:
            times = Slot(Role.COUNT, str(query.times))
            sentence = say("times", "For ", times, ", the total ", label_slot(column), " comes to ", figure, ".")
        else:
            rows: list[Piece] = [self._total(), " ", self._things(), self._scope()]
            sentence = say(kind, f"The {kind} ", label_slot(column), " of the ", rows, " is ", figure, ".")
        return [sentence, *[say("gaps", "That leaves out those with an empty cell.")] * found.gaps]

    def _values(self, column: Column) -> list[Sentence]:
        found, label = self._found, label_slot(column)
        values = text_slot(listed([tally.value for tally in found.tallies]))
        if found.groups == 1:
            return [say("one value", "The only ", label, " is ", values, ".")]
        opening: list[Piece] = ["There are ", Slot(Role.COUNT, phrases.figure(found.groups)), " options for ", label]
        if found.groups > len(found.tallies):
            return [say("some values", opening, ", including ", values, ".")]
        return [say("values", opening, ": ", values, ".")]

    def _groups(self, column: Column | None) -> list[Sentence]:
        found, query = self._found, self._query
        assert query.group
        measure = self._measure(column)
        group, end = label_slot(query.group), end_word(not query.fewest_first)
        if query.top == 1:
            value, figure = found.tallies[0]
            winner: list[Piece] = [text_slot(value), ", at ", Slot(Role.FIGURE, phrases.figure(figure, column))]
            tie = [TIE] * found.tied
            return [
                say(f"{end} group", "The ", group, f" with the {end} ", text_slot(measure), " is ", winner, "."),
                *tie,
            ]
        tallies = text_slot(listed([f"{value} ({phrases.figure(figure, column)})" for value, figure in found.tallies]))
        rest = [say("other groups", "There are others beyond these.")] * (
            found.groups > len(found.tallies) and not query.top
        )
        return [say("groups", "The ", text_slot(measure), " by ", group, ": ", tallies, "."), *rest]

    def _measure(self, column: Column | None) -> str:
        """What each group's figure is, and of which rows where it is not of all."""
        rows = joined([self._things(0), self._scope()])
        if column is None:
            return f"number of {rows}"
        return f"{self._query.head.split()[0]} {phrases.label(column)}" + f" of {rows}" * self._narrowed
