"""The table that is served: the file's rows with the edits applied, typed afresh."""

import json
from dataclasses import replace

import polars as pl

from qtod.catalog.hiding import hides_row
from qtod.server.errors import Refusal
from qtod.server.live.edits import places, spelt
from qtod.server.live.log import Edit, Edits
from qtod.settings import Settings
from qtod.tables import ORDERED_KINDS, Column, Kind, Table
from qtod.tables.build import build_table
from qtod.tables.sheets.records import add_column
from qtod.tables.sheets.sheet import Sheet


def overlaid(file: Table, edits: Edits, settings: Settings) -> Table:
    """Each row keeps the id that it had, whatever the edit did to its cells."""
    added = [row_id for row_id, edit in edits.items() if edit.action == "add"]
    ids = pl.concat([file.ids, pl.Series(added, dtype=pl.String)])
    rows = places(file, edits) | {row_id: len(file) + at for at, row_id in enumerate(added)}
    kept = ~ids.is_in([row_id for row_id, edit in edits.items() if _removes(edit, settings)])
    sheet = Sheet({}, usual_point=_usual_point(file), notes=list(file.notes))
    for column in file.columns:
        cells = {
            row: edits[row_id].cells[column.header]
            for row_id, row in rows.items()
            if column.header in edits[row_id].cells
        }
        _add_edited(sheet, file, column, cells, kept)
    return replace(build_table(sheet, file.name, None, file.naming.header), ids=ids.filter(kept))


def check_types(before: Table, after: Table, edits: Edits) -> None:
    """One word among the prices must not stop everyone from asking for the cheapest."""
    rows = places(after, edits)
    for column in before.columns:
        header = column.header
        if column.kind not in {*ORDERED_KINDS, Kind.FLAG}:
            continue
        for row in (row for row_id, row in rows.items() if header in edits[row_id].cells):
            cell = after.cells[row, header]
            if cell and (after.column(header).kind != column.kind or after.values[row, header] is None):
                raise Refusal(422, f'"{cell[:40]}" does not fit "{header}", which is a {column.kind} column')


def _add_edited(sheet: Sheet, file: Table, column: Column, cells: dict[int, object], kept: pl.Series) -> None:
    header, extra = column.header, len(kept) - len(file)
    if header in file.originals:  # lists, booleans and markup, which only Python can carry over
        values = [json.loads(v) if isinstance(v, bytes) else v for v in file.originals[header].to_list()]
        values += [None] * extra
        add_column(sheet, header, [cells.get(row, values[row]) for row in kept.arg_true()])
        return
    new = Sheet({})
    add_column(new, header, list(cells.values()))
    strings = pl.concat([file.cells[header], pl.Series([None] * extra, dtype=pl.String)], rechunk=True)
    if cells:
        rows = pl.Series(list(cells))
        strings = strings.clone().scatter(rows.sort(), new.cells[header].gather(rows.arg_sort()))
    sheet.cells[header] = strings.filter(kept)
    if column.native_number and (header in new.numbers or not new.cells[header].count()):
        sheet.numbers.add(header)


def _removes(edit: Edit, settings: Settings) -> bool:
    given = spelt(edit.cells) if settings.hidden_rows else {}
    columns = (pl.Series(header, [cell], dtype=pl.String) for header, cell in given.items())
    return edit.action == "delete" or any(hides_row(settings, column).item() for column in columns)


def _usual_point(file: Table) -> str | None:
    """The decimal mark that the file was read with, where a cell such as "1.299" shows it."""
    for column in file.columns:
        if column.kind == Kind.NUMBER and not column.native_number:
            cells = file.cells[column.header].str.extract(r"^\D*([1-9]\d{0,2}[.,]\d{3})\D*$")
            for row in (cells.is_not_null() & file.values[column.header].is_not_null()).arg_true().head(1):
                is_decimal = abs(file.values[row, column.header]) < 1000
                return "." if is_decimal == ("." in cells[row]) else ","
    return "."
