"""Sheets from Python values: a list of dicts, parsed JSON or the rows of a database."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.sheets.headers import tidy_headers
from qtod.tables.sheets.sheet import Sheet


class SpeltFloat(float):
    """A JSON number that remembers its spelling, so that 12.50 is not shown as 12.5."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


_SCALARS = frozenset({str, int, float, SpeltFloat, bool, type(None)})


def sheet_of_records(records: Iterable[Any]) -> Sheet:
    """Nested objects become columns such as "size.width", and a list of objects gives a list for each field."""
    rows: list[Mapping[Any, Any]] = []
    for record in records:
        if not isinstance(record, Mapping):
            raise TableError(f"row {len(rows) + 1} is not an object with named fields")
        rows.append(record if _SCALARS.issuperset(map(type, record.values())) else _flatten(record, "", 1))
    keys = list(dict.fromkeys(key for row in rows for key in row))
    limits.check_shape(len(rows), len(keys))
    parents = {key.rpartition(".")[0] for key in keys if isinstance(key, str)}
    keys = [key for key in keys if key not in parents or any(row.get(key) not in (None, []) for row in rows)]
    return sheet_of_columns(list(map(str, keys)), ([row.get(key) for row in rows] for key in keys))


def sheet_of_columns(headers: list[str], columns: Iterable[Sequence[Any]]) -> Sheet:
    sheet = Sheet({})
    for header, values in zip(tidy_headers(headers), columns, strict=True):
        add_column(sheet, header, values)
    return sheet


def add_column(sheet: Sheet, header: str, values: Sequence[Any]) -> None:
    types = set(map(type, values)) - {type(None)}
    if not types <= {str, int, bool}:
        values = [_json_ready(value, 1) for value in values]
        types = set(map(type, values)) - {type(None)}
    if types <= {str}:
        sheet.cells[header] = pl.Series(header, values, dtype=pl.String)
        return
    sheet.cells[header] = pl.Series(header, [_spell(value) for value in values], dtype=pl.String)
    if types <= {int, float, SpeltFloat}:
        sheet.numbers.add(header)
        return  # the spelling of a number is its JSON
    encoded = [None if value is None else json.dumps(value).encode() for value in values]
    sheet.originals[header] = pl.Series(header, encoded, dtype=pl.Binary)
    if list in types:
        sheet.lists[header] = pl.Series(header, [_members(value) or None for value in values], dtype=pl.List(pl.String))


def _flatten(record: Mapping[Any, Any], prefix: str, depth: int) -> dict[str, Any]:
    limits.check_nesting(depth)
    flat: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            flat |= _flatten(value, name + ".", depth + 1)
        elif isinstance(value, list) and value and all(isinstance(member, Mapping) for member in value):
            for member in value:
                for field, inner in _flatten(member, name + ".", depth + 1).items():
                    flat.setdefault(field, []).append(inner)
        else:
            flat[name] = value
    return flat


def _json_ready(value: Any, depth: int) -> Any:
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value) in (float, SpeltFloat):
        return value if math.isfinite(value) else None
    limits.check_nesting(depth)
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return _json_ready(value.tolist(), depth)
    if isinstance(value, list | tuple | set | frozenset):
        members = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [_json_ready(member, depth + 1) for member in members]
    if isinstance(value, Mapping):
        return {str(key): _json_ready(member, depth + 1) for key, member in value.items()}
    if isinstance(value, Decimal):
        return SpeltFloat(str(value)) if value.is_finite() else None
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else _json_ready(float(value), depth)
    if isinstance(value, datetime | time):
        text = value.isoformat().replace("T", " ", 1)
        return None if value != value else text.removesuffix(" 00:00:00")  # pandas' NaT is unequal to itself
    if isinstance(value, timedelta):
        return f"{value.total_seconds() / 60:.10g} min"
    return None if isinstance(value, bytes) or type(value).__name__ == "NAType" else str(value)


def _spell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return ", ".join(_members(value)) or None
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_spell(member)}" for key, member in value.items() if member is not None) or None
    return value.text if isinstance(value, SpeltFloat) else repr(value)


def _members(value: Any) -> list[str]:
    if isinstance(value, list):
        return [member for inner in value for member in _members(inner)]
    text = (_spell(value) or "").strip()
    return [text] if text else []
