"""`qtod inspect`."""

from typing import TYPE_CHECKING, Any

from qtod.cli.options import JsonOption, SettingsOption, TablesArgument
from qtod.cli.output import emit, shape

if TYPE_CHECKING:
    from qtod.settings import Settings
    from qtod.tables import Column, Table

_EXAMPLES, _LONGEST_EXAMPLE, _SAMPLE_ROWS = 3, 24, 1000


def inspect(tables: TablesArgument, settings: SettingsOption = None, as_json: JsonOption = False) -> None:
    """Show how a table was read.

    That is its rows, its columns and their types, the column that names each row, and whatever was left out.
    """
    from qtod.catalog import open_catalogs

    for place, catalog in enumerate(open_catalogs(tables, None, settings)):
        notes = [*catalog.table.notes, *_hidden(catalog.settings)]
        if as_json:
            emit(_described(catalog.table, notes))
        else:
            print(end="\n" * bool(place))
            _draw(catalog.table, notes)


def _hidden(settings: "Settings") -> list[str]:
    hidden = [f'the column "{header}"' for header in settings.hidden_columns]
    hidden += [f'rows whose {header} is "{cell}"' for header, cells in settings.hidden_rows.items() for cell in cells]
    return [f"The settings hide {', '.join(hidden)}."] if hidden else []


def _described(table: "Table", notes: list[str]) -> dict[str, Any]:
    columns = [
        {
            "header": column.header,
            "label": column.label,
            "type": column.kind,
            "unit": column.unit,
            "money": column.money,
            "identifier": column.identifier,
            "filled": column.filled,
            "distinct": column.distinct,
            "examples": _examples(table, column),
            "note": column.note,
        }
        for column in table.columns
    ]
    naming = table.naming.header
    return {"table": table.name, "rows": len(table), "naming_column": naming, "columns": columns, "notes": notes}


def _draw(table: "Table", notes: list[str]) -> None:
    from qtod.cli.drawing import draw_grid, draw_text

    size = shape(len(table), len(table.columns))
    draw_text(f'{table.name}: {size}. Rows are named by "{table.naming.header}".', "bold")
    rows = [
        (c.header, _type(c), f"{c.filled:,}", f"{c.distinct:,}", "; ".join(map(_clipped, _examples(table, c))))
        for c in table.columns
    ]
    draw_grid(("Column", "Type", "Filled", "Distinct", "Examples"), rows)
    for note in (*notes, *(f"{column.header}: {column.note}" for column in table.columns if column.note)):
        draw_text(note, "yellow")


def _type(column: "Column") -> str:
    marks = ", ".join(filter(None, ("money" * column.money, column.unit, "id" * column.identifier)))
    return f"{column.kind} ({marks})" if marks else column.kind


def _examples(table: "Table", column: "Column") -> list[str]:
    cells = table.cells[column.header].drop_nulls().head(_SAMPLE_ROWS)
    return cells.unique(maintain_order=True).head(_EXAMPLES).to_list()


def _clipped(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_EXAMPLE else cell[: _LONGEST_EXAMPLE - 1] + "…"
