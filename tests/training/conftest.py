import shutil

import pytest

from qtod.catalog import Catalog
from qtod.examples import BIKES


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("QTOD_CACHE", str(tmp_path_factory.getbasetemp() / "training-cache"))


@pytest.fixture(scope="session")
def rows():
    return [
        {
            "name": f"{first} {second}",
            "brand": ("Norvik", "Calder", "Tessaro")[number % 3],
            "colour": ("red", "green", "black", "silver")[number % 4],
            "price": f"${300 + 173 * number}",
            "weight_kg": str(8 + number % 7 * 1.5),
            "year": str(1985 + number),
            "foldable": ("yes", "no")[number % 2],
            "supplier": ("Zorblax", "Quuxco")[number // 2 % 2],
            "status": "draft" if first == "Embargo" else "live",
        }
        for number, (first, second) in enumerate(
            (first, second)
            for first in ("Alder", "Birch", "Cedar", "Embargo", "Hazel")
            for second in ("Arrow", "Comet", "Drift", "Glide", "Quest", "Spark")
        )
    ]


@pytest.fixture(scope="session")
def catalog(rows):
    return Catalog.from_source(rows, "bikes")


@pytest.fixture
def bikes_file(tmp_path):
    return shutil.copy(BIKES, tmp_path / "bikes.csv")
