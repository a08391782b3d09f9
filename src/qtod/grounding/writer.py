"""The slots that statements about a turn's findings are made of."""

from qtod.answering.findings import Findings
from qtod.grounding import beside, phrases
from qtod.grounding.slots import Piece, Role, Sentence, Slot, joined, listed, say, series
from qtod.tables import Column, Table

MAX_ROW_SLOTS = 3  # a longer list goes in one slot
TIE = say("tie", "It ties with at least one other.")


class Writer:
    def __init__(self, table: Table, findings: Findings, message: str) -> None:
        self._table, self._found, self._query, self._message = table, findings, findings.query, message

    def _no_figures(self, column: Column) -> Sentence:
        return say("no figures", "I have no ", label_slot(column), " listed for those.")

    def _rows(self) -> Piece:
        columns = beside.columns_beside(self._table, self._found)
        entries: list[list[str | Slot]] = []
        for row in self._found.rows:
            shown = beside.details(self._table, row) if self._query.details and len(self._query.picks) > 1 else columns
            shown = list(dict.fromkeys([*shown, *beside.warnings(self._table, row)]))
            entries.append([self._name(row), " (", self._tags(row, shown), ")"] if shown else [self._name(row)])
        # The model learns fewer shapes if every row of a list has the same one.
        if len(entries) > MAX_ROW_SLOTS or len(set(map(len, entries))) > 1:
            return text_slot(listed([joined(entry) for entry in entries]))
        return series(entries)

    def _targets(self) -> list[Column]:
        return [column for column in self._query.targets if column != self._table.naming]

    def _name(self, row: int) -> Slot:
        return Slot(Role.ROW, phrases.name(self._table, row))

    def _tags(self, row: int, columns: list[Column]) -> Slot:
        return Slot(Role.CELL, ", ".join(phrases.tag(self._table, row, column) for column in columns))

    def _total(self) -> Slot:
        return Slot(Role.COUNT, phrases.figure(self._found.total))

    @property
    def _narrowed(self) -> bool:
        return bool(self._query.picks) or any(condition.column for condition in self._query.conditions)

    def _things(self, count: int | None = None) -> Slot:
        """With no scope after it, the noun itself must say that not every row is meant."""
        things = phrases.things(self._table, self._found.total if count is None else count)
        return Slot(Role.THINGS, f"matching {things}" if self._narrowed and not self._scope() else things)

    def _scope(self) -> list[str | Slot]:
        scope = "" if self._query.picks else phrases.scope(self._query.conditions, self._message)
        return [" with ", Slot(Role.SCOPE, scope)] if scope else []


def label_slot(column: Column) -> Slot:
    return Slot(Role.LABEL, phrases.label(column))


def ranked_slot(column: Column) -> Slot:
    return Slot(Role.LABEL, phrases.ranked_label(column))


def text_slot(text: str) -> Slot:
    return Slot(Role.TEXT, text)


def end_word(descending: bool) -> str:
    return "highest" if descending else "lowest"
