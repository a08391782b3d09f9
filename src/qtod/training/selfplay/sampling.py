"""A large table cut down, so that thousands of simulated look-ups cost the same whatever its size."""

from dataclasses import replace
from datetime import date
from random import Random

import polars as pl

from qtod.catalog import Catalog
from qtod.settings import Settings
from qtod.tables import Table

MAX_ROWS = 2000
# "Next month" must find the same rows on any day, or a run could not be resumed after midnight.
_TODAY = date(2027, 3, 1)


def sampled(table: Table, settings: Settings, rng: Random, rows: int = MAX_ROWS) -> Catalog:
    """At most `rows` rows, under the whole table's columns."""
    if len(table) > rows:
        picks = pl.Series(sorted(rng.sample(range(len(table)), rows)))

        def cut(frame: pl.DataFrame) -> pl.DataFrame:
            return frame[picks] if frame.width else frame

        table = replace(
            table,
            cells=cut(table.cells),
            values=cut(table.values),
            uppers=cut(table.uppers),
            clocks=cut(table.clocks),
            originals=cut(table.originals),
            ids=table.ids[picks],
        )
    return Catalog.from_table(table, settings, lambda: _TODAY)
