"""The plain statement of a turn's findings."""

from qtod.answering.findings import Findings
from qtod.grounding import beside, phrases
from qtod.grounding.slots import Piece, Role, Sentence, Slot, listed, say, series
from qtod.reading.query import NO_ROW
from qtod.request import Head, Named, Value
from qtod.tables import ORDERED_KINDS, Column, Kind, Table

_MAX_ROW_SLOTS = 3  # a longer list goes in one slot


class FindingsWriter:
    def __init__(self, table: Table, findings: Findings, message: str) -> None:
        self._table, self._found, self._query, self._message = table, findings, findings.query, message

    def sentences(self) -> list[Sentence]:
        ignored = [
            c.clause.text
            for c in self._query.conditions
            if not c.column and isinstance(c.clause, Value) and c.clause.negated
        ]
        caveat = say(
            "unchecked", "The table never mentions ", _text(listed(ignored, "or")), ", so I could not check that."
        )
        broken = _text(listed([f'"{condition.clause}"' for condition in self._found.broken]))
        warning = say("caution", "Take care: that may not meet your condition ", broken, ".")
        return [*self._answer(), *[caveat] * bool(ignored), *[warning] * bool(self._found.broken)]

    def _answer(self) -> list[Sentence]:
        found, query = self._found, self._query
        if (
            query.head == Head.COUNT
            and not query.group
            and (found.total or all(c.filter != NO_ROW for c in query.conditions))
        ):
            return [self._count()]
        if not found.total:
            return self._no_match()
        if query.head in (Head.COUNT, Head.AVERAGE, Head.TOTAL, Head.VALUES):
            return self._figures()
        if not found.rows:
            return [self._no_figures(self._table.column(query.order.header if query.order else ""))]
        if len(query.picks) > 1 and len(found.rows) > 1:
            return self._comparison()
        if query.order and len(found.rows) == 1 and query.head != Head.MORE:
            return self._extreme(self._table.column(query.order.header), query.order.descending)
        if found.total == 1 and (query.details or query.picks or self._targets()):
            return self._one_row(found.rows[0])
        return self._listing()

    # Rows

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
        opening = ["I found ", self._total(), " ", self._things(), self._scope()]
        if query.order:
            end, label = _end(query.order.descending), _label(self._table.column(query.order.header))
            return [say(f"ranked {end}", opening, f". By {end} ", label, ": ", rows, ".")]
        complete = found.total == len(found.rows)
        sentences = [
            say("all", opening, ": ", rows, ".") if complete else say("some", opening, ", including ", rows, ".")
        ]
        if query.picks and not complete:
            sentences.append(say("which", "Which one do you mean?"))
        elif found.narrowing:
            sentences.append(say("narrow", "You can narrow them down by ", _label(found.narrowing), "."))
        return sentences

    def _one_row(self, row: int) -> list[Sentence]:
        if targets := self._targets():
            if len(targets) <= _MAX_ROW_SLOTS:
                return [self._fact(row, column) for column in targets]
            return [say("details", "Here is ", self._name(row), ": ", self._tags(row, targets), ".")]
        if not (columns := beside.details(self._table, row)):
            return [say("one", "I found one match: ", self._name(row), ".")]
        return [say("details", "Here is ", self._name(row), ": ", self._tags(row, columns), ".")]

    def _fact(self, row: int, column: Column) -> Sentence:
        name, label, cell = self._name(row), _label(column), phrases.cell(self._table, row, column)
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
        row, end = self._found.rows[0], _end(descending)
        if column.kind in (Kind.DATE, Kind.TIME):
            end = "latest" if descending else "earliest"
        cell = phrases.cell(self._table, row, column)
        if warnings := [warning for warning in beside.warnings(self._table, row) if warning != column]:
            cell += f" ({self._tags(row, warnings).text})"
        sentences = [say(end, self._name(row), f" has the {end} ", _label(column), ": ", Slot(Role.CELL, cell), ".")]
        if self._found.tied:
            sentences.append(say("tie", "It ties with at least one other."))
        if self._query.details:
            return sentences + self._one_row(row)
        return sentences + [self._fact(row, target) for target in self._targets()[:_MAX_ROW_SLOTS] if target != column]

    def _comparison(self) -> list[Sentence]:
        sentences = [say("compare", "I have ", self._rows(), ".")]
        order, rows = self._query.order, self._found.rows
        column = self._table.column(order.header) if order else None
        if order and column and column.kind in ORDERED_KINDS:
            values = [self._table.values[row, order.header] for row in rows]
            if None not in values:
                best, end = (max if order.descending else min)(values), _end(order.descending)
                if len(set(values)) == 1:
                    sentences.append(say("level", "They are level on ", _label(column), "."))
                elif values.count(best) == 1:
                    end = end.replace("est", "er") if len(rows) == 2 else end
                    sentences.append(
                        say(f"{end} one", self._name(rows[values.index(best)]), f" has the {end} ", _label(column), ".")
                    )
        return sentences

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
            sentence = say("absent", "I found nothing matching ", _text(f'"{words}"'), ".")
        elif scope := phrases.scope([failed], self._message):
            sentence = say(act, opening, Slot(Role.SCOPE, scope), ".")
        else:
            sentence = say(act, opening, "that ", _label(failed.column), ".")
        nearest = [say("nearest", "Closest to it: ", self._rows(), ".")] if self._found.rows else []
        return [sentence, *nearest]

    # Figures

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
            sentence = say("times", "For ", times, ", the total ", _label(column), " comes to ", figure, ".")
        else:
            rows = [self._total(), " ", self._things(), self._scope()]
            sentence = say(kind, f"The {kind} ", _label(column), " of the ", rows, " is ", figure, ".")
        return [sentence, *[say("gaps", "That leaves out those with an empty cell.")] * found.gaps]

    def _values(self, column: Column) -> list[Sentence]:
        found, label = self._found, _label(column)
        values = _text(listed([tally.value for tally in found.tallies]))
        if found.groups == 1:
            return [say("one value", "The only ", label, " is ", values, ".")]
        opening = ["There are ", Slot(Role.COUNT, phrases.figure(found.groups)), " options for ", label]
        if found.groups > len(found.tallies):
            return [say("some values", opening, ", including ", values, ".")]
        return [say("values", opening, ": ", values, ".")]

    def _groups(self, column: Column | None) -> list[Sentence]:
        found, query = self._found, self._query
        assert query.group
        measure = (
            f"{query.head.split()[0]} {phrases.label(column)}" if column else f"number of {phrases.things(self._table)}"
        )
        group, end = _label(query.group), _end(not query.fewest_first)
        if query.top == 1:
            value, figure = found.tallies[0]
            winner = [_text(value), ", at ", Slot(Role.FIGURE, phrases.figure(figure, column))]
            tie = [say("tie", "It ties with at least one other.")] * found.tied
            return [say(f"{end} group", "The ", group, f" with the {end} ", _text(measure), " is ", winner, "."), *tie]
        tallies = _text(listed([f"{value} ({phrases.figure(figure, column)})" for value, figure in found.tallies]))
        rest = [say("other groups", "There are others beyond these.")] * (
            found.groups > len(found.tallies) and not query.top
        )
        return [say("groups", "The ", _text(measure), " by ", group, ": ", tallies, "."), *rest]

    def _no_figures(self, column: Column) -> Sentence:
        return say("no figures", "I have no ", _label(column), " listed for those.")

    # Slots

    def _rows(self) -> Piece:
        columns = beside.columns_beside(self._table, self._found)
        entries: list[list[str | Slot]] = []
        for row in self._found.rows:
            shown = beside.details(self._table, row) if self._query.details and len(self._query.picks) > 1 else columns
            shown = list(dict.fromkeys([*shown, *beside.warnings(self._table, row)]))
            entries.append([self._name(row), *([" (", self._tags(row, shown), ")"] if shown else [])])
        # The model learns fewer shapes if every row of a list has the same one.
        if len(entries) > _MAX_ROW_SLOTS or len(set(map(len, entries))) > 1:
            return _text(listed(["".join(p if isinstance(p, str) else p.text for p in entry) for entry in entries]))
        return series(entries)

    def _targets(self) -> list[Column]:
        return [column for column in self._query.targets if column != self._table.naming]

    def _name(self, row: int) -> Slot:
        return Slot(Role.ROW, phrases.name(self._table, row))

    def _tags(self, row: int, columns: list[Column]) -> Slot:
        return Slot(Role.CELL, ", ".join(phrases.tag(self._table, row, column) for column in columns))

    def _total(self) -> Slot:
        return Slot(Role.COUNT, phrases.figure(self._found.total))

    def _things(self) -> Slot:
        """With no scope after it, the noun itself must say that not every row is meant."""
        things = phrases.things(self._table, self._found.total)
        narrowed = self._query.picks or any(condition.column for condition in self._query.conditions)
        return Slot(Role.THINGS, f"matching {things}" if narrowed and not self._scope() else things)

    def _scope(self) -> list[Piece]:
        scope = "" if self._query.picks else phrases.scope(self._query.conditions, self._message)
        return [" with ", Slot(Role.SCOPE, scope)] if scope else []


def _label(column: Column) -> Slot:
    return Slot(Role.LABEL, phrases.label(column))


def _text(text: str) -> Slot:
    return Slot(Role.TEXT, text)


def _end(descending: bool) -> str:
    return "highest" if descending else "lowest"
