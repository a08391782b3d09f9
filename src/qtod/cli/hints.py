"""Things to ask first, in a table's own words."""

from qtod.grounding import phrases
from qtod.tables import Column, Kind, Table

_SAMPLE_ROWS = 1000
_LONGEST_VALUE = 40


def hints(table: Table) -> list[str]:
    things = phrases.things(table)
    columns = [column for column in table.columns if column != table.naming and not column.identifier]
    numbers = sorted((c for c in columns if c.kind == Kind.NUMBER), key=lambda column: not column.money)
    asks = []
    for column in (column for column in columns if column.kind == Kind.CATEGORY):
        if value := _commonest(table, column):
            asks.append(f"Show me {things} whose {column.label} is {value}")
            break
    if numbers:
        asks.append(f"Which has the lowest {phrases.label(numbers[0])}?")
    if name := _commonest(table, table.naming):
        asks.append(name if name.endswith("?") else f"Tell me about {name}")
    return asks or [f"How many {things} are there?"]


def _commonest(table: Table, column: Column) -> str | None:
    """Of the cells that are short enough to type; the first on a tie."""
    cells = table.cells[column.header].head(_SAMPLE_ROWS).drop_nulls()
    counts = cells.filter(cells.str.len_chars() <= _LONGEST_VALUE).to_frame("cell")
    ranked = counts.group_by("cell", maintain_order=True).len().sort("len", descending=True, maintain_order=True)
    return str(ranked[0, "cell"]) if ranked.height else None
