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
    values = _gather(table.values[query.targets[0].header], rows)
    if not values.count():
        return Findings(query, len(rows))
    figure = values.sum() / values.count() if query.head == Head.AVERAGE else values.sum() * (query.times or 1)
    return Findings(query, len(rows), figure=float(figure), gaps=values.has_nulls())


def tally(table: Table, query: Query, rows: Sequence[int]) -> Findings:
    """A figure for each group, greatest first. The distinct values of a column are its groups, by count."""
    column = query.targets[0] if query.head == Head.VALUES else query.group
    assert column
    frame = pl.DataFrame({"value": _gather(_groupable(table, column), rows)})
    figure = pl.len()
    if query.head in (Head.AVERAGE, Head.TOTAL):
        frame = frame.with_columns(number=_gather(table.values[query.targets[0].header], rows))
        figure = pl.col("number").mean() if query.head == Head.AVERAGE else pl.col("number").sum()
    if column.kind == Kind.LIST:
        frame = frame.with_columns(pl.col("value").list.unique()).explode("value")
    groups = frame.drop_nulls().group_by("value").agg(figure=figure)
    limit = min(query.top or (MAX_VALUES if query.head == Head.VALUES else MAX_GROUPS), MAX_VALUES)
    ranked = groups.lazy().sort("figure", "value", descending=[not query.fewest_first, False]).head(limit + 1).collect()
    tallies = [Tally(*row) for row in ranked.rows()]
    tied = len(tallies) > limit and tallies[-1].figure == tallies[-2].figure
    return Findings(query, len(rows), tallies=tuple(tallies[:limit]), groups=groups.height, tied=tied)


def _groupable(table: Table, column: Column) -> pl.Series:
    parts_stand_alone = column.kind == Kind.LIST
    return table.values[column.header] if parts_stand_alone else table.cells[column.header]


def _gather(column: pl.Series, rows: Sequence[int]) -> pl.Series:
    return column if len(rows) == len(column) else column.gather(np.asarray(rows, np.uint32))
