"""Write a CSV of invented products, and print as JSON what polars counts in it for a few queries.

python products.py ROWS FILE
"""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl

BATCH_ROWS = 500_000
STYLES = ["Alpine", "Classic", "Coastal", "Compact", "Harbour", "Meadow", "Nordic", "Rustic", "Summit", "Urban"]
CATEGORIES = ["backpack", "blanket", "chair", "clock", "desk", "kettle", "lamp", "mirror", "rug", "shelf", "tent"]
COLOURS = ["black", "blue", "green", "grey", "orange", "red", "white", "yellow"]
MATERIALS = ["bamboo", "cotton", "glass", "oak", "steel", "wool"]
BRANDS = [start + end for start in ("Bel", "Cor", "Dun", "Fal", "Kel", "Mor") for end in ("vik", "dora", "mont", "wyn")]
CHECKS = {
    "count": pl.lit(True),
    "count; red; lamp": (pl.col("colour") == "red") & (pl.col("category") == "lamp"),
    "count; price under 50": pl.col("price") < 50,
    "count; brand is belvik or corwyn; material is not oak; rating at least 4": (
        pl.col("brand").is_in(["Belvik", "Corwyn"]) & (pl.col("material") != "oak") & (pl.col("rating") >= 4)
    ),
    "count; in stock is yes; price between 100 and 200": (
        (pl.col("in_stock") == "yes") & pl.col("price").is_between(100, 200)
    ),
}


def batch(first: int, size: int) -> pl.DataFrame:
    rng = np.random.default_rng(first)

    def pick(choices: list[str]) -> pl.Series:
        return pl.Series(choices).gather(rng.integers(len(choices), size=size))

    frame = pl.DataFrame(
        {
            "name": pick(STYLES),
            "brand": pick(BRANDS),
            "category": pick(CATEGORIES),
            "colour": pick(COLOURS),
            "material": pick(MATERIALS),
            "price": rng.integers(500, 50_000, size) / 100,
            "rating": rng.integers(10, 51, size) / 10,
            "in_stock": pick(["yes", "yes", "no"]),
        }
    )
    serial = pl.int_range(first + 1, first + size + 1)
    return frame.with_columns(name=pl.format("{} {} M{}", "name", pl.col("category").str.to_titlecase(), serial))


def main(rows: int, path: Path) -> None:
    with path.open("wb") as file:
        for first in range(0, rows, BATCH_ROWS):
            batch(first, min(BATCH_ROWS, rows - first)).write_csv(file, include_header=not first)
    counts = {query: pl.scan_csv(path).filter(test).select(pl.len()).collect().item() for query, test in CHECKS.items()}
    print(json.dumps(counts))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
