"""A table to try qtod on. It is model-written, and its makers, bikes and figures are invented."""

from pathlib import Path

BIKES = Path(__file__).parent / "bikes.csv"
