"""The middle of a turn, which needs no model: run a request, state what was found, and remember it."""

from collections.abc import Sequence
from typing import NamedTuple

from qtod.answering.findings import Findings
from qtod.answering.memory import remember, remember_unanswered
from qtod.answering.questions import answer_column, nearest_question
from qtod.catalog import Catalog
from qtod.dialogue import Reply, State
from qtod.generation.prompts import plain
from qtod.grounding import beside, remarks
from qtod.grounding.slots import Statement
from qtod.grounding.statement import statement_of
from qtod.grounding.writer import end_word
from qtod.reading.query import MissingColumn, Unreadable
from qtod.request import Act, Clause, Head, Named, Request


class Outcome(NamedTuple):
    statement: Statement
    reply: Reply  # in the plain statement's words
    state: State


def run(catalog: Catalog, request: Request, state: State, message: str, lifted: Sequence[Clause] = ()) -> Outcome:
    table = catalog.table
    if request.head == Head.CHAT:
        statement = Statement(remarks.small_talk(Act(request.targets[0]), table, catalog.settings))
        return Outcome(statement, Reply(statement.text, table=table.name), state)
    try:
        findings = catalog.look_up(request, state.shown, state.lasting)
    except Unreadable as cause:
        statement = Statement(remarks.inability(cause, table, message))
        missing = cause.text if isinstance(cause, MissingColumn) else None
        reply = Reply(statement.text, str(request), table=table.name, missing_column=missing)
        return Outcome(statement, reply, remember_unanswered(state, request, cause))
    statement = statement_of(table, findings, message, lifted)
    reply = Reply(
        statement.text,
        str(request),
        table.records(findings.rows),
        findings.total,
        table.name,
        _reading(catalog, findings),
        [column.header for column in (table.naming, *beside.columns_beside(table, findings))],
        next(iter(findings.query.missing), None),
    )
    return Outcome(statement, reply, remember(state, request, findings, table))


def nearest_answer(catalog: Catalog, message: str) -> Request | None:
    """In a question-and-answer table, the request for the answer to the nearest question, if one is near enough."""
    answer = answer_column(catalog.table)
    row = nearest_question(catalog.reader, catalog.retriever, answer, message) if answer else None
    if answer is None or row is None:
        return None
    question = plain(catalog.table.cells[row, catalog.table.naming.header] or "")
    return Request(Head.CELLS, (plain(answer.label),), (Named(question),))


def _reading(catalog: Catalog, findings: Findings) -> list[str]:
    query = findings.query
    reading = [str(condition) for condition in query.conditions]
    if query.order:
        reading.append(f"{end_word(query.order.descending)} {catalog.table.column(query.order.header).label}")
    if query.group:
        reading.append(f"by {query.group.label}")
    return reading
