"""The largest tables that are read. Past each limit a table is refused with a line that names it."""

from qtod.errors import TableError

ROWS = 20_000_000
COLUMNS = 1_000
CELL_BYTES = 100_000
LINE_BYTES = 10_000_000
NESTING = 16
JSON_BYTES = 500_000_000  # of a document that Python has to parse whole
SHEET_CELLS = 50_000_000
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


def check_line(size: int) -> None:
    if size >= LINE_BYTES:
        raise TableError(f"a line is longer than {LINE_BYTES:,} bytes, which is the limit")


def check_json_size(size: int) -> None:
    if size > JSON_BYTES:
        raise TableError(f"it is larger than {JSON_BYTES:,} bytes, the limit for such JSON; save it as Parquet or CSV")


def check_workbook_size(size: int) -> None:
    if size > WORKBOOK_BYTES:
        raise TableError(f"it unpacks to more than {WORKBOOK_BYTES:,} bytes, which is the limit")


def check_sheet_area(rows: int, columns: int) -> None:
    check_shape(rows, columns)
    if rows * columns > SHEET_CELLS:
        raise TableError(f"a sheet spans more than {SHEET_CELLS:,} cells, which is the limit")
