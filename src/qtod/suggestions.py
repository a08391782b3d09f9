"""Questions to start with, made from the table's own columns and cells."""

from qtod.grounding import phrases
from qtod.tables import Kind, Table

_SAMPLE_ROWS = 200
_MAX_CHARACTERS = 70
_LEAST_FILLED = 0.7  # a question about a column with more gaps would leave out much of the table


def suggestions(table: Table) -> list[str]:
    columns = [column for column in table.columns if column != table.naming and not column.identifier]
    columns = [column for column in columns if column.filled >= _LEAST_FILLED * len(table)]
    numbers = sorted((column for column in columns if column.kind == Kind.NUMBER), key=lambda c: not c.money)
    categories = [column for column in columns if column.kind == Kind.CATEGORY and column.distinct > 1]
    questions = []
    for column in categories[:1]:
        commonest = table.cells[column.header].head(_SAMPLE_ROWS).drop_nulls().mode().sort()
        questions += [f"Show me the ones with {phrases.label(column)} {cell}" for cell in commonest.head(1)]
    for column in numbers[:1]:
        questions.append(
            "Which is the cheapest?" if column.money else f"Which has the highest {phrases.ranked_label(column)}?"
        )
    questions += [f"Tell me about {name}" for name in table.cells[table.naming.header].head(1).drop_nulls()]
    questions += [f"How many are there for each {phrases.label(column)}?" for column in categories[-1:]]
    return [question for question in questions if len(question) <= _MAX_CHARACTERS] or ["What can you do?"]
