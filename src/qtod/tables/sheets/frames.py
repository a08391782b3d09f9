"""Sheets from typed frames, without a pass through Python where polars can spell the column."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from qtod.tables import limits
from qtod.tables.sheets.headers import tidy_headers
from qtod.tables.sheets.records import add_column, sheet_of_columns
from qtod.tables.sheets.sheet import Sheet


def sheet_of_frame(frame: pl.DataFrame) -> Sheet:
    limits.check_shape(frame.height, frame.width)
    columns = [part for series in frame for part in _flatten(series, 1)]
    sheet = Sheet({})
    for header, series in zip(tidy_headers([series.name for series in columns]), columns, strict=True):
        dtype = series.dtype
        if isinstance(dtype, pl.List) and _spells_itself(pl.Series(dtype=dtype.inner).dtype):
            sheet.originals[header] = series
            members = series.list.eval(pl.element().cast(pl.String).drop_nulls())
            sheet.lists[header] = members
            sheet.cells[header] = members.list.join(", ")
        elif (strings := _spell(series)) is not None:
            sheet.cells[header] = strings
            if dtype.is_numeric():
                sheet.numbers.add(header)
            elif dtype == pl.Boolean:
                sheet.originals[header] = series
        else:
            add_column(sheet, header, series.to_list())
    return sheet


def sheet_of_pandas(frame: Any) -> Sheet:
    """Goes through Python values, because polars needs pyarrow for all but the simplest pandas columns."""
    limits.check_shape(*frame.shape)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return sheet_of_columns(headers, (column.tolist() for _, column in frame.items()))


def _spell(series: pl.Series) -> pl.Series | None:
    """A column as strings, or None for a type that needs Python."""
    dtype = series.dtype
    if dtype.is_float():
        finite = series.to_frame().select(pl.when(pl.first().is_finite()).then(pl.first())).to_series()
        return finite.cast(pl.String).str.strip_suffix(".0")
    if dtype == pl.Datetime:
        return series.dt.to_string("%Y-%m-%d %H:%M:%S").str.strip_suffix(" 00:00:00")
    if dtype == pl.Time:
        return series.dt.to_string("%H:%M:%S").str.strip_suffix(":00")
    if _spells_itself(dtype) or dtype.is_decimal() or dtype in (pl.Date, pl.Categorical, pl.Enum, pl.Null):
        return series.cast(pl.String)
    return None


def _spells_itself(dtype: pl.DataType) -> bool:
    return dtype.is_integer() or dtype in (pl.String, pl.Boolean)


def _flatten(series: pl.Series, depth: int) -> Iterator[pl.Series]:
    limits.check_nesting(depth)
    dtype = series.dtype
    if isinstance(dtype, pl.Struct):
        fields = list(series.struct.unnest())
    elif isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct):
        fields = [series.list.eval(pl.element().struct[i]).alias(f.name) for i, f in enumerate(dtype.inner.fields)]
    else:
        yield series
        return
    for field in fields:
        yield from _flatten(field.alias(f"{series.name}.{field.name}"), depth + 1)
