"""Headings between a sheet's rows, such as "Starters" and "Mains" on a menu, turned into a column."""

import polars as pl

SECTION = "section"


def with_sections(body: pl.DataFrame) -> pl.DataFrame | None:
    """None unless the rows start with a heading, have another, and have data under each.

    Anything less could be a row of which only the name is known. So could any such row among just two columns.
    """
    if body.width < 3 or body.height < 4 or not _headings(body.head(1)).item():
        return None
    headings = _headings(body)
    over_data = headings.is_not_null() & headings.is_null().shift(-1, fill_value=False)
    data = body.filter(headings.is_null())
    well_filled = sum(data.count().row(0)) > 2 * data.height
    if not (well_filled and 2 <= over_data.sum() == headings.count()):
        return None
    return data.with_columns(headings.str.strip_suffix(":").forward_fill().filter(headings.is_null()).alias(SECTION))


def _headings(rows: pl.DataFrame) -> pl.Series:
    """The words of a row that has nothing else. A workbook repeats them over the cells that they were merged across."""
    text = pl.coalesce(pl.nth(0), pl.nth(1))
    alone = pl.all_horizontal(pl.all().is_null() | (pl.all() == text)) & text.str.contains(r"\p{L}")
    return rows.select(pl.when(alone).then(text)).to_series()
