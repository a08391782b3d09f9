"""JSON and JSON lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.formats.decoding import encoding_of
from qtod.tables.sheets.frames import sheet_of_frame
from qtod.tables.sheets.records import SpeltFloat, sheet_of_columns, sheet_of_records
from qtod.tables.sheets.sheet import Sheet

LARGE_BYTES = 30_000_000
_SAFE_BRACKETS = 200  # polars parses by recursion, so a line with more is left to Python
_DECODER = json.JSONDecoder(parse_float=SpeltFloat)


def read_json(path: Path) -> Sheet:
    """One document or one object a line, whichever the file holds: its suffix is often the other's."""
    size = path.stat().st_size
    if size > LARGE_BYTES and path.suffix.lower() != ".json" and (frame := _read_with_polars(path)) is not None:
        return sheet_of_frame(frame)
    limits.check_json_size(size)
    encoding, warnings = encoding_of(path)
    text = path.read_text(encoding)
    try:
        documents = [_DECODER.decode(text)]
    except ValueError as error:
        if not str(error).startswith("Extra data"):
            raise TableError(f"it is not valid JSON: {error}") from error
        documents = list(_lines(text))
    is_document = len(documents) == 1 and (path.suffix.lower() == ".json" or isinstance(documents[0], list))
    sheet = _sheet_of_document(documents[0]) if is_document else sheet_of_records(documents)
    sheet.notes += warnings
    return sheet


def _lines(text: str) -> Iterator[Any]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield _DECODER.decode(line)
        except ValueError as error:
            raise TableError(f"line {number} is not valid JSON: {getattr(error, 'msg', error)}") from error


def _read_with_polars(path: Path) -> pl.DataFrame | None:
    try:
        brackets = pl.first().str.count_matches(r"[\[{]").max()
        count, most = pl.scan_lines(path, glob=False).select(pl.len(), brackets).collect().row(0)
        limits.check_shape(count, 0)
        if most > _SAFE_BRACKETS:
            return None
        with path.open("rb") as file:
            return pl.read_ndjson(file, infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None


def _sheet_of_document(document: Any) -> Sheet:
    """A list of objects, the longest such list in a wrapper, objects by name, or lists by column."""
    if isinstance(document, list):
        if document and all(isinstance(row, list) and len(row) == len(document[0]) for row in document):
            columns = zip(*document[1:], strict=True) if len(document) > 1 else [()] * len(document[0])
            return sheet_of_columns(list(map(str, document[0])), columns)
        return sheet_of_records(document)
    if not isinstance(document, dict):
        raise TableError("it holds no list of objects")
    parts = list(document.values())
    if len(parts) > 1 and all(isinstance(part, dict) for part in parts) and parts[0].keys() & parts[1].keys():
        key = "key" if "name" in parts[0] else "name"
        return sheet_of_records({key: name} | part for name, part in document.items())
    if records := max(_record_lists(document, 1), key=len, default=None):
        return sheet_of_records(records)
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return sheet_of_columns(list(document), parts)
    return sheet_of_records([document])


def _record_lists(wrapper: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    limits.check_nesting(depth)
    for part in wrapper.values():
        if isinstance(part, dict):
            yield from _record_lists(part, depth + 1)
        elif isinstance(part, list) and part and isinstance(part[0], dict):
            yield part
