"""The largest tables that are read. Past each limit a table is refused with a line that names it."""

from qtod.errors import TableError

ROWS = 20_000_000
COLUMNS = 1_000
CELL_BYTES = 100_000
NESTING = 16
WORKBOOK_BYTES = 1_000_000_000


def check_shape(rows: int, columns: int) -> None:
    if rows > ROWS:
        raise TableError(f"it has more than {ROWS:,} rows, which is the limit")
    if columns > COLUMNS:
        raise TableError(f"it has more than {COLUMNS:,} columns, which is the limit")


def check_cell(size: int, header: str) -> None:
    if size > CELL_BYTES:
        raise TableError(f'a cell of "{header[:40]}" is longer than {CELL_BYTES:,} bytes, which is the limit')


def check_nesting(depth: int) -> None:
    if depth > NESTING:
        raise TableError(f"its values are nested more than {NESTING} deep, which is the limit")
