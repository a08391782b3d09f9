"""CSV and its relatives, in any dialect."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path

import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.formats.decoding import encoding_of
from qtod.tables.sheets.grids import sheet_of_grid
from qtod.tables.sheets.rows import HEAD_ROWS
from qtod.tables.sheets.sheet import Sheet

LARGE_BYTES = 4_000_000
_BATCH = 50_000
_SAMPLE_CHARACTERS = 8_000
_NO_SEPARATOR = "\x1f"


def read_delimited(path: Path) -> Sheet:
    encoding, warnings = encoding_of(path)
    separator, escape = _dialect(path, encoding)
    rows = _rows(path, encoding, separator, escape)
    head = list(islice(rows, HEAD_ROWS))
    grid = None
    if path.stat().st_size > LARGE_BYTES:
        _check_length(path, separator)
        if encoding.startswith("utf-8") and not escape:
            grid = _read_with_polars(path, separator, head)
    if grid is None:
        batches, count = [_grid(head)], len(head)
        while batch := list(islice(rows, _BATCH)):
            limits.check_shape((count := count + len(batch)) - 1, 0)
            batches.append(_grid(batch))
        grid = pl.concat(batches, how="diagonal")
    sheet = sheet_of_grid(grid, spills=True)
    sheet.usual_point = None if separator == ";" else "."
    sheet.notes += warnings
    return sheet


def _dialect(path: Path, encoding: str) -> tuple[str, str | None]:
    from clevercsv import Detector

    with path.open(encoding=encoding) as file:
        sample = file.read(_SAMPLE_CHARACTERS) + file.readline(_SAMPLE_CHARACTERS)
    dialect = Detector().detect(sample.replace("\0", ""), delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        return "\t" if path.suffix.lower() == ".tsv" else ",", None
    return dialect.delimiter or _NO_SEPARATOR, "\\" if dialect.escapechar == "\\" else None


def _rows(path: Path, encoding: str, separator: str, escape: str | None) -> Iterator[list[str]]:
    with path.open(encoding=encoding, newline="") as file:
        ended = False

        def lines() -> Iterator[str]:
            nonlocal ended
            while line := file.readline(limits.LINE_BYTES):
                limits.check_line(len(line))
                yield line
            ended = True

        reader = csv.reader(lines(), delimiter=separator, escapechar=escape, skipinitialspace=True)
        start = 1
        try:
            for row in reader:
                if ended:  # only an open quote makes the reader look past the last line
                    raise TableError(f"the quote that opens in line {start} is never closed")
                limits.check_shape(0, len(row))
                yield row
                start = reader.line_num + 1
        except csv.Error as error:
            raise TableError(
                f"a cell in line {start} has an open quote, or passes the limit of {limits.CELL_BYTES:,} bytes"
            ) from error


def _grid(rows: list[list[str]]) -> pl.DataFrame:
    columns = zip_longest(*rows) if any(rows) else [[None] * len(rows)]
    return pl.DataFrame([pl.Series(str(n), cells, dtype=pl.String) for n, cells in enumerate(columns)])


def _check_length(path: Path, separator: str) -> None:
    """Counting is quick even where reading is not. A file that polars cannot count is counted as it is read."""
    with suppress(pl.exceptions.PolarsError):
        rows = pl.scan_csv(
            path, has_header=False, separator=separator, infer_schema=False, encoding="utf8-lossy", glob=False
        )
        limits.check_shape(rows.select(pl.len()).collect().item() - 1, 0)


def _read_with_polars(path: Path, separator: str, head: list[list[str]]) -> pl.DataFrame | None:
    """None for a file that only the more lenient reader can take, such as one with titles or stray quotes."""
    try:
        grid = pl.read_csv(
            path, has_header=False, separator=separator, infer_schema=False, n_rows=limits.ROWS + HEAD_ROWS, glob=False
        )
    except pl.exceptions.PolarsError:
        return None
    limits.check_shape(grid.height - 1, grid.width)
    start = [[(cell or "").lstrip(" ") for cell in row] for row in grid.head(len(head)).rows()]
    # A stray quote inside a cell can make polars join two rows, and the joined cell then has a quote and a line break.
    joined = grid.select(
        pl.any_horizontal(pl.all().str.contains(r'"[^\n]*\n[^"]*' + pl.escape_regex(separator))).any()
    ).item()
    return grid if not joined and start == [row + [""] * (grid.width - len(row)) for row in head] else None
