"""Statements that name rows, or say why there are none."""

from qtod.grounding import beside, phrases
from qtod.grounding.slots import Piece, Role, Sentence, Slot, say
from qtod.grounding.writer import MAX_ROW_SLOTS, TIE, Writer, end_word, label_slot, ranked_slot, text_slot
from qtod.reading.query import NO_ROW
from qtod.request import Head, Named
from qtod.tables import ORDERED_KINDS, Column, Kind


class RowWriter(Writer):
    def sentences(self) -> list[Sentence]:
        found, query = self._found, self._query
        if not found.total:
            return self._no_match()
        if not found.rows:
            return [self._no_figures(self._table.column(query.order.header if query.order else ""))]
        if len(query.picks) > 1 and len(found.rows) > 1:
            return [say("compare", "I have ", self._rows(), "."), *self._verdict()]
        if query.order and len(found.rows) == 1 and query.head != Head.MORE:
            return self._extreme(self._table.column(query.order.header), query.order.descending)
        if found.total == 1 and (query.details or query.picks or self._targets()):
            return self._one_row(found.rows[0])
        return self._listing()

    def _listing(self) -> list[Sentence]:
        found, query, rows = self._found, self._query, self._rows()
        if query.head == Head.MORE:
            if found.total == 1:
                return [say("last one", "There is one more: ", rows, ".")]
            if found.total == len(found.rows):
                return [say("last ones", "There are ", self._total(), " more: ", rows, ".")]
            return [say("more", "There are ", self._total(), " more, including ", rows, ".")]
        if found.total == 1:
            return [say("one", "I found one match: ", rows, ".")]
        opening: list[Piece] = ["I found ", self._total(), " ", self._things(), self._scope()]
        if query.order:
            end, label = end_word(query.order.descending), ranked_slot(self._table.column(query.order.header))
            return [say(f"ranked {end}", opening, f". By {end} ", label, ": ", rows, ".")]
        complete = found.total == len(found.rows)
        sentences = [
            say("all", opening, ": ", rows, ".") if complete else say("some", opening, ", including ", rows, ".")
        ]
        if query.times or (query.picks and not complete):
            sentences.append(say("which", "Which one do you mean?"))
        elif found.narrowing:
            sentences.append(say("narrow", "You can narrow them down by ", label_slot(found.narrowing), "."))
        return sentences

    def _one_row(self, row: int) -> list[Sentence]:
        if targets := self._targets():
            if len(targets) <= MAX_ROW_SLOTS:
                return [self._fact(row, column) for column in targets]
            return [say("details", "Here is ", self._name(row), ": ", self._tags(row, targets), ".")]
        if not (columns := beside.details(self._table, row)):
            return [say("one", "I found one match: ", self._name(row), ".")]
        return [say("details", "Here is ", self._name(row), ": ", self._tags(row, columns), ".")]

    def _fact(self, row: int, column: Column) -> Sentence:
        name, label, cell = self._name(row), label_slot(column), phrases.cell(self._table, row, column)
        if not cell:
            return say("empty", "I have no ", label, " listed for ", name, ".")
        if column.kind == Kind.PROSE:
            return say("quote", name, ": ", Slot(Role.CELL, cell), ".")
        if column.kind == Kind.FLAG and (value := self._table.values[row, column.header]) is not None:
            if predicate := phrases.flag(column, bool(value)):
                return say("property", name, " ", Slot(Role.CELL, predicate), ".")
            return say("flag", "For ", label, ", ", name, " is marked ", Slot(Role.CELL, "yes" if value else "no"), ".")
        if column in self._found.pointed_at:
            cell += f" ({phrases.name(self._table, self._found.pointed_at[column])})"
        if predicate := phrases.predicate(column, cell):
            return say("property", name, " ", Slot(Role.CELL, predicate), ".")
        act, verb = ("facts", " are ") if phrases.is_plural(label.text) else ("fact", " is ")
        return say(act, "The ", label, " of ", name, verb, Slot(Role.CELL, cell), ".")

    def _extreme(self, column: Column, descending: bool) -> list[Sentence]:
        row, end = self._found.rows[0], end_word(descending)
        if column.kind in (Kind.DATE, Kind.TIME):
            end = "latest" if descending else "earliest"
        cell = phrases.cell(self._table, row, column)
        if warnings := [warning for warning in beside.warnings(self._table, row) if warning != column]:
            cell += f" ({self._tags(row, warnings).text})"
        sentences = [
            say(end, self._name(row), f" has the {end} ", ranked_slot(column), ": ", Slot(Role.CELL, cell), ".")
        ]
        if self._found.tied:
            sentences.append(TIE)
        if self._query.details:
            return sentences + self._one_row(row)
        return sentences + [self._fact(row, target) for target in self._targets()[:MAX_ROW_SLOTS] if target != column]

    def _verdict(self) -> list[Sentence]:
        """Which of the rows compared wins, where their cells settle it."""
        order, rows = self._query.order, self._found.rows
        if not order or (column := self._table.column(order.header)).kind not in ORDERED_KINDS:
            return []
        values = [self._table.values[row, order.header] for row in rows]
        if None in values:
            return []
        if len(set(values)) == 1:
            return [say("level", "They are level on ", label_slot(column), ".")]
        best, end = (max if order.descending else min)(values), end_word(order.descending)
        if values.count(best) > 1:
            return []
        end = end.replace("est", "er") if len(rows) == 2 else end
        return [say(f"{end} one", self._name(rows[values.index(best)]), f" has the {end} ", ranked_slot(column), ".")]

    def _no_match(self) -> list[Sentence]:
        failed = self._found.failed
        if failed is None and self._query.head == Head.MORE:
            return [say("no more", "There are no more matches.")]
        failed = failed or next((c for c in self._query.conditions if c.filter == NO_ROW), None)
        if failed is None:
            return [say("no match", "I found nothing that meets all of that.")]
        others = len(self._query.conditions) + len(self._query.picks) > 1 and failed.filter != NO_ROW
        act, opening = ("none of those", "None of those has ") if others else ("none", "I found nothing with ")
        if failed.column is None:
            words = failed.clause.name if isinstance(failed.clause, Named) else str(failed.clause)
            sentence = say("absent", "I found nothing matching ", text_slot(f'"{words}"'), ".")
        elif scope := phrases.scope([failed], self._message):
            sentence = say(act, opening, Slot(Role.SCOPE, scope), ".")
        else:
            sentence = say(act, opening, "that ", label_slot(failed.column), ".")
        nearest = [say("nearest", "Closest to it: ", self._rows(), ".")] if self._found.rows else []
        return [sentence, *nearest]
