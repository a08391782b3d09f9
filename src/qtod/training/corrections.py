"""An owner's corrections, checked against the table before anything is trained on them."""

from pathlib import Path

from qtod import turn
from qtod.catalog import Catalog
from qtod.dialogue import State
from qtod.errors import CorpusError
from qtod.grounding import remarks
from qtod.grounding.slots import Statement
from qtod.reading.query import NO_ROW, MissingColumn, Unreadable
from qtod.request import Bound, Head, Named, Request, Value
from qtod.text import words
from qtod.training.written import Turn, read_scripts


def read_corrections(path: Path, catalog: Catalog) -> list[list[Turn]]:
    """Each query must run on the table. It may name what the table lacks only in the visitor's own words."""
    scripts = read_scripts(path)
    lines = list(enumerate(map(str.strip, path.read_text("utf-8-sig").splitlines()), 1))
    if any(script.headers for script in scripts):
        raise CorpusError(f"{path} holds a table of its own, so it is a file of dialogues and not of corrections")
    if not scripts:
        raise CorpusError(f'{path}, line 1: expected a "> message" line and then a "= query" line')
    numbers = (number for number, line in lines if line.startswith("="))
    conversations = [conversation for script in scripts for conversation in script.conversations]
    for conversation in conversations:
        state, said = State(), set[str]()
        for (message, request), number in zip(conversation, numbers, strict=False):
            said.update(words(catalog.settings.in_table_words(message)))
            if fault := _fault(catalog, request, state, said):
                raise CorpusError(f"{path}, line {number}: {fault}")
            state = turn.run(catalog, request, state, message).state
    return conversations


def _fault(catalog: Catalog, request: Request, state: State, said: set[str]) -> str:
    try:
        conditions = () if request.head == Head.CHAT else catalog.reader.read(request, state.shown).conditions
    except MissingColumn as cause:
        labels = ", ".join(column.label for column in catalog.table.columns)
        return "" if said.issuperset(words(cause.text)) else f'there is no column "{cause.text}" among {labels}'
    except Unreadable as cause:
        statement = Statement(remarks.inability(cause, catalog.table, ""))
        return f"the query would be answered: {statement.fill(statement.template)}"
    for condition in conditions:
        clause = condition.clause
        text = clause.name if isinstance(clause, Named) else clause.text if isinstance(clause, Value | Bound) else ""
        if (condition.column is None or condition.filter == NO_ROW) and not said.issuperset(words(text)):
            return f'"{text}" is in neither the table nor the messages'
    return ""
