"""Replies and rows, drawn to fit the terminal. Importing this imports rich."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from qtod.cli.output import counted, printable
from qtod.dialogue import Reply
from qtod.text import words

_INDENT = _GAP = 2
_WIDEST_CELL = 30


def draw_text(text: str, style: str = "", indent: int = 0) -> None:
    """Only a terminal gets its lines wrapped."""
    console = Console()
    if console.is_terminal and indent:
        console.print(Padding.indent(Text(printable(text), style), indent))
    else:
        console.print(Text(" " * indent + printable(text), style), soft_wrap=not console.is_terminal)


def draw_reply(reply: Reply, *, names_table: bool = False) -> None:
    draw_text(reply.text)
    if reply.records or reply.query:
        print()
    if reply.records:
        draw_records(reply.records, reply.columns)
    if reply.query:
        parts = [f"read as: {reply.query}"]
        asked = set(words(reply.query))  # a clause is worth repeating where the table gave it a column or a spelling
        parts += [clause for clause in reply.reading if not asked.issuperset(words(clause))]
        if names_table:
            parts.append(f"from {reply.table}")
        if reply.total is not None:
            parts.append(counted(reply.total, "row"))
        draw_text(" · ".join(parts), "dim", _INDENT)


def draw_records(records: Sequence[dict[str, Any]], first: Sequence[str]) -> None:
    """The columns in `first`, and then as many others as fit. A link is of no use cut short."""
    console = Console()
    room = console.width - _INDENT
    table = Table(box=None, pad_edge=False, header_style="bold cyan")
    columns: list[list[Text]] = []
    for header in dict.fromkeys([*first, *records[0]]):
        title, cells = _text(header), [_text(record[header]) for record in records]
        needed = max(1, *(cell_len(text.plain) for text in (title, *cells)))
        width = min(needed, console.width // 2, needed if header in first else _WIDEST_CELL)
        cuts_link = width < needed and any("://" in cell.plain for cell in cells)
        if width <= room and (header in first or (any(cells) and not cuts_link)):
            table.add_column(title, width=width, no_wrap=True, overflow="ellipsis")
            columns.append(cells)
            room -= width + _GAP
    for row in zip(*columns, strict=True):
        table.add_row(*row)
    console.print(Padding.indent(table, _INDENT))


def draw_grid(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Every cell in full, wrapped where need be."""
    table = Table(box=None, pad_edge=False, header_style="bold cyan")
    for title in titles:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(_text, row))
    Console().print(table)


def _text(cell: object) -> Text:
    if isinstance(cell, list):
        cell = ", ".join(map(str, cell))
    elif isinstance(cell, bool):
        cell = "yes" if cell else "no"
    return Text("" if cell is None else printable(cell))
