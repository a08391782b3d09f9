"""The rules of editing: what a request may do, and what wins when the file and an edit disagree."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from qtod.server.errors import Refusal
from qtod.server.live.log import Cells, Edit, Edits
from qtod.tables import Column, Table
from qtod.tables.sheets.cleaning import clean
from qtod.tables.sheets.records import sheet_of_columns


def places(table: Table, ids: Iterable[str]) -> dict[str, int]:
    """The row of each id that the table has."""
    rows = table.ids.is_in(list(ids)).arg_true()
    return dict(zip(table.ids.gather(rows), rows, strict=True))


def standing(file: Table, edits: Edits) -> Edits:
    """The edits that the file has not overtaken: the later change to a cell wins, and a deleted row stays deleted.

    An edit to a row or column that the file lacks is kept, in case the file is only incomplete.
    """
    rows, kept = places(file, edits), {}
    for row_id, edit in edits.items():
        if edit.action == "add" and (row_id in rows or ("~" in row_id and _has_row(file, edit.cells))):
            continue
        if edit.action == "change" and row_id in rows:
            now = file.cells.row(rows[row_id], named=True)
            cells = {h: cell for h, cell in edit.cells.items() if now.get(h, edit.in_file[h]) == edit.in_file[h]}
            if not cells:
                continue
            edit = replace(edit, cells=cells, in_file={header: edit.in_file[header] for header in cells})
        kept[row_id] = edit
    return kept


class Editor:
    """Turns requests into edits. Nothing is saved until all of them have been accepted."""

    def __init__(self, file: Table, edits: Edits) -> None:
        self._file, self.edits = file, dict(edits)
        self._key = _key_column(file)

    def add(self, cells: Cells) -> str:
        self._check(cells)
        key = self._key or self._file.naming
        row_id = spelt(cells).get(key.header)
        if not row_id:
            raise Refusal(422, f'a new row needs a value for "{key.header}"')
        if not self._key:
            if _has_row(self._file, cells):
                raise Refusal(409, "the file already has a row with all of those cells")
            row_id += f"~{secrets.token_hex(6)}"
        if self._exists(row_id):
            raise Refusal(409, f'there is already a row "{row_id}"')
        if self._row(row_id) is None:
            self.edits[row_id] = Edit("add", cells)
        else:  # it takes the place of a deleted row
            del self.edits[row_id]
            self.change(row_id, dict.fromkeys(self._file.cells.columns) | cells)
        return row_id

    def change(self, row_id: str, cells: Cells) -> str:
        self._check(cells)
        self._require(row_id)
        if self._key and self._key.identifier and spelt(cells).get(self._key.header, row_id) != row_id:
            raise Refusal(422, f'"{self._key.header}" identifies the row; delete the row and add another')
        edit = self.edits.get(row_id, Edit("change"))
        row = self._row(row_id)
        in_file = {} if row is None else {header: self._file.cells[row, header] for header in cells}
        self.edits[row_id] = Edit(edit.action, edit.cells | cells, edit.in_file | in_file)
        return row_id

    def delete(self, row_id: str) -> str:
        self._require(row_id)
        if self._row(row_id) is None:
            del self.edits[row_id]
        else:
            self.edits[row_id] = Edit("delete")
        return row_id

    def _row(self, row_id: str) -> int | None:
        return self._file.ids.index_of(row_id)

    def _exists(self, row_id: str) -> bool:
        action = self.edits[row_id].action if row_id in self.edits else None
        return action == "add" or (action != "delete" and self._row(row_id) is not None)

    def _require(self, row_id: str) -> None:
        if not self._exists(row_id):
            raise Refusal(404, f'there is no row "{row_id}"')

    def _check(self, cells: Cells) -> None:
        headers = self._file.cells.columns
        if not cells:
            raise Refusal(422, "no cell was given")
        for header, cell in cells.items():
            if header not in headers:
                raise Refusal(422, f'there is no public column "{header}"; the columns are {", ".join(headers)}')
            if self._file.column(header).native_number and type(cell) not in (int, float, type(None)):
                raise Refusal(422, f'"{header}" takes a JSON number or null')


def _key_column(table: Table) -> Column | None:
    """The column that the ids are, if they are one."""
    return next((column for column in table.columns if table.cells[column.header].equals(table.ids)), None)


def spelt(cells: Cells) -> dict[str, str | None]:
    """As a table would hold them."""
    sheet = sheet_of_columns(list(cells), ([cell] for cell in cells.values()))
    clean(sheet)
    return {header: series[0] for header, series in sheet.cells.items()}


def _has_row(table: Table, cells: Cells) -> bool:
    same = [pl.col(header).eq_missing(cell) for header, cell in spelt(cells).items() if header in table.cells]
    return bool(same) and bool(table.cells.select(pl.all_horizontal(same).any()).item())
