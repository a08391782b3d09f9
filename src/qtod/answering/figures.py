"""Counts, averages and totals, taken from the columns over every matching row."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from qtod.answering.findings import Findings, Tally
from qtod.reading.query import Query
from qtod.request import Head
from qtod.tables import Column, Kind, Table

MAX_VALUES, MAX_GROUPS = 20, 12


def aggregate(table: Table, query: Query, rows: Sequence[int]) -> Findings:
    values = gather(table.values[query.targets[0].header], rows)
    if not values.count():
        return Findings(query, len(rows))
    figure = values.sum() / values.count() if query.head == Head.AVERAGE else values.sum() * (query.times or 1)
    return Findings(query, len(rows), figure=float(figure), gaps=values.has_nulls())


def tally(table: Table, query: Query, rows: Sequence[int]) -> Findings:
    """A figure for each group, greatest first. The distinct values of a column are its groups, by count."""
    column = query.targets[0] if query.head == Head.VALUES else query.group
    assert column
    frame = pl.DataFrame({"value": gather(table.cells[column.header], rows)})
    sums, figure = [pl.len().alias("rows")], pl.col("rows")
    if query.head in (Head.AVERAGE, Head.TOTAL):
        frame = frame.with_columns(number=gather(table.values[query.targets[0].header], rows))
        sums.append(pl.sum("number"))
        figure = pl.col("number") / pl.col("rows") if query.head == Head.AVERAGE else pl.col("number")
    if column.kind == Kind.LIST:
        summed = _by_list_value(table, column, frame.with_columns(row=gather(_places(table), rows)), sums)
    else:
        summed = frame.drop_nulls().group_by("value").agg(sums)
    groups = summed.select("value", figure=figure)
    limit = min(query.top or (MAX_VALUES if query.head == Head.VALUES else MAX_GROUPS), MAX_VALUES)
    ranked = groups.lazy().sort("figure", "value", descending=[not query.fewest_first, False]).head(limit + 1).collect()
    tallies = [Tally(*row) for row in ranked.rows()]
    tied = len(tallies) > limit and tallies[-1].figure == tallies[-2].figure
    # The commonest value's rows are what was asked for.
    total = int(tallies[0].figure) if query.head == Head.COUNT and query.top == 1 and tallies else len(rows)
    return Findings(query, total, tallies=tuple(tallies[:limit]), groups=groups.height, tied=tied)


def _by_list_value(table: Table, column: Column, frame: pl.DataFrame, sums: list[pl.Expr]) -> pl.DataFrame:
    """Lists are slow to take apart, so the rows that have the same cell are summed first."""
    alike = "row" if column.header in table.originals.columns else "value"  # ["a, b"] is shown as ["a", "b"] is
    cells = frame.drop_nulls().group_by(alike).agg(*sums, first=pl.first("row"))
    lists = table.values[column.header].gather(cells["first"]).list.unique()
    return cells.drop(alike, "first").with_columns(value=lists).explode("value").drop_nulls().group_by("value").sum()


def _places(table: Table) -> pl.Series:
    return pl.int_range(len(table), dtype=pl.UInt32, eager=True)


def gather(column: pl.Series, rows: Sequence[int]) -> pl.Series:
    return column if len(rows) == len(column) else column.gather(np.asarray(rows, np.uint32))
