"""Shop exports, in which a variant's row leaves out what it shares with its product."""

import re

import polars as pl

_OF_THE_VARIANT = re.compile(r"variant|image|option\d value|sku|price|cost|barcode|stock|inventory|weight", re.I)


def with_whole_variants(frame: pl.DataFrame) -> pl.DataFrame:
    """Each variant of a Shopify or WooCommerce export takes the cells of its product. Other tables are unchanged."""
    named = {header.lower(): header for header in frame.columns}
    handle = named.get("handle") or named.get("url handle")
    if handle and {"title", "option1 value"} <= named.keys():
        return _shopify(frame, handle, named["title"], named["option1 value"])
    if {"ID", "Type", "SKU", "Name", "Parent", "Regular price"} <= set(frame.columns):
        return _woocommerce(frame)
    return frame


def _shopify(frame: pl.DataFrame, handle: str, title: str, option: str) -> pl.DataFrame:
    frame = frame.filter(pl.col(title).is_not_null() | pl.col(option).is_not_null())  # the rest only add a picture
    shared = _only_on_products(frame, pl.col(title).is_null())
    return frame.with_columns(pl.col(shared).forward_fill().over(handle))


def _woocommerce(frame: pl.DataFrame) -> pl.DataFrame:
    variant = pl.col("Type").str.contains("variation")
    rows = frame.select(id="id:" + pl.col("ID").cast(pl.String), sku="SKU")
    places = {key: row for keys in rows for row, key in enumerate(keys) if key}
    parents = pl.Series([places.get(key) for key in frame["Parent"]], dtype=pl.UInt32)
    shared = _only_on_products(frame, variant)
    frame = frame.with_columns(
        pl.coalesce(header, pl.when(variant).then(frame[header].gather(parents))) for header in shared
    )
    return frame.with_columns(pl.col("^.*[Dd]escription$").str.replace_all(r"\n", " ", literal=True))


def _only_on_products(frame: pl.DataFrame, variant: pl.Expr) -> list[str]:
    return [
        cells.name for cells in frame.filter(variant) if not cells.count() and not _OF_THE_VARIANT.search(cells.name)
    ]
