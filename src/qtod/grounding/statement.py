"""The plain statement of a turn's findings."""

from collections.abc import Iterable, Sequence

from qtod.answering.findings import Findings
from qtod.grounding.about_figures import FigureWriter
from qtod.grounding.about_rows import RowWriter
from qtod.grounding.remarks import no_column
from qtod.grounding.slots import Sentence, Slot, Statement, listed, say
from qtod.grounding.writer import text_slot
from qtod.reading.query import NO_ROW
from qtod.request import Clause, Head, Value
from qtod.retrieval.protocol import EVERY_ROW
from qtod.tables import Table


def statement_of(table: Table, findings: Findings, message: str, lifted: Sequence[Clause] = ()) -> Statement:
    """`lifted` are the personal constraints that this message has ended."""
    writer = FigureWriter if _is_a_figure(findings) else RowWriter
    notices = [say("lifted", "I dropped your condition ", _quoted(lifted), ".")] if lifted else []
    lacking = [no_column(listed(list(missing), "or"), message)] if (missing := findings.query.missing) else []
    return Statement([*lacking, *writer(table, findings, message).sentences(), *_caveats(findings), *notices])


def _quoted(clauses: Iterable[Clause]) -> Slot:
    return text_slot(listed([f'"{clause}"' for clause in clauses]))


def _is_a_figure(findings: Findings) -> bool:
    query = findings.query
    if findings.total:
        return query.head in (Head.COUNT, Head.AVERAGE, Head.TOTAL, Head.VALUES)
    # Zero is a count only of things that the table knows.
    return query.head == Head.COUNT and not query.group and all(c.filter != NO_ROW for c in query.conditions)


def _caveats(findings: Findings) -> list[Sentence]:
    caveats = []
    unplaced = [condition.clause for condition in findings.query.conditions if condition.filter == EVERY_ROW]
    if unchecked := [clause.text for clause in unplaced if isinstance(clause, Value)]:
        words = text_slot(listed(unchecked, "or"))
        caveats.append(say("unchecked", "The table never mentions ", words, ", so I could not check that."))
    if findings.broken:
        broken = _quoted(condition.clause for condition in findings.broken)
        caveats.append(say("caution", "Take care: that may not meet your condition ", broken, "."))
    return caveats
