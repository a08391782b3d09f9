"""What every back end must do, checked against a scan of the Python values that each table was made from."""

import math
import random
from collections import defaultdict
from datetime import date, timedelta

import polars as pl
import pytest

from qtod.catalog import Catalog
from qtod.catalog.indexing import index_file
from qtod.request import Request
from qtod.retrieval.protocol import EVERY_ROW, AllOf, AnyOf, Between, Contains, Equals, Filled, Ids, Not, Order
from qtod.settings import Settings
from qtod.tables import Kind

COLOURS = ["red", "blue", "dark red", "green", "none", None]
TAGS = ["oak", "steel", "red oak", "wool", "glass"]
NOTES = {  # a cell, and its terms
    "with nuts": ["with", "nut"],
    "no nuts": ["!nut"],
    "nut-free cake": ["!nut", "cake"],
    "Cake with Nuts": ["cake", "with", "nut"],
    "without milk or nuts": ["!milk", "!nut"],
    "milk cake": ["milk", "cake"],
    None: [],
}
AGES = {
    "3-5 years": (3, 5),
    "5-12 years": (5, 12),
    "8 years": (8, 8),
    "12-17 years": (12, 17),
    "65+": (65, math.inf),
    None: None,
}
TERMS = ["red", "dark", "oak", "steel", "nut", "!nut", "!milk", "cake", "with", "milk", "absent"]


def random_rows(rng, size):
    scores = [None, 0.0, -0.0, 0.1 + 0.2, 0.3, *(rng.uniform(-50, 50) for _ in range(rng.choice([3, 400])))]
    return [
        {
            "name": f"Item {number}",
            "colour": rng.choice(COLOURS),
            "tags": rng.sample(TAGS, rng.randrange(4)),
            "notes": rng.choice(list(NOTES)),
            "score": rng.choice(scores),
            "stock": rng.choice([None, *range(-2, 4)]),
            "age": rng.choice(list(AGES)),
            "boxed": rng.choice([True, False, None]),
        }
        for number in rng.sample(range(size), size)
    ]


def values_in(row, header):
    return row[header] if header == "tags" else [row[header]] * (row[header] is not None)


def span(row, header):
    return AGES[row[header]] if header == "age" else None if row[header] is None else (row[header], row[header])


def holds(filter, row):
    match filter:
        case Equals(header, key):
            return key in [value.replace(" ", "") for value in values_in(row, header)]
        case Filled(header):
            return values_in(row, header) not in ([], ["none"], ["no nuts"])
        case Contains(header, terms, adjacent):
            runs = [NOTES[row[header]]] if header == "notes" else [value.split() for value in values_in(row, header)]
            if adjacent:
                return any(tuple(run[at : at + len(terms)]) == terms for run in runs for at in range(len(run)))
            return set(terms) <= {term for run in runs for term in run}
        case Between(header, low, high):
            ends = span(row, header)
            return ends is not None and ends[1] >= low and ends[0] <= high
        case Ids(ids):
            return row["name"] in ids
        case Not(inner):
            return not holds(inner, row)
        case AnyOf(filters):
            return any(holds(inner, row) for inner in filters)
        case AllOf(filters):
            return all(holds(inner, row) for inner in filters)


def random_range(rng, rows, header):
    ends = [end for row in rng.sample(rows, 5) for end in span(row, header) or () if math.isfinite(end)] + [0.0, -0.0]
    low, high = sorted(rng.choices(ends, k=2))
    above, below = math.nextafter(low, math.inf), math.nextafter(high, -math.inf)
    return Between(header, rng.choice([low, low, above, -math.inf]), rng.choice([high, high, below, math.inf]))


def random_filter(rng, rows, depth=2):
    number = rng.choice(["score", "stock", "age", "boxed"])
    match rng.randrange(9 if depth else 6):
        case 0:
            return Equals(rng.choice(["colour", "tags"]), rng.choice(["red", "darkred", "oak", "redoak", "absent"]))
        case 1:
            return Filled(rng.choice(["colour", "tags", "notes"]))
        case 2:
            phrases = [("dark", "red"), ("red", "oak"), ("oak", "steel"), ("with", "nut"), ("cake", "!nut")]
            terms = rng.choice([(rng.choice(TERMS),), rng.choice(phrases)])
            return Contains(rng.choice(["colour", "tags", "notes"]), terms, rng.random() < 0.6)
        case 3:
            return random_range(rng, rows, number)
        case 4:
            return AnyOf(tuple(random_range(rng, rows, number) for _ in range(3)))
        case 5:
            return Ids((*(row["name"] for row in rng.sample(rows, rng.randrange(4))), *["gone"] * rng.randrange(2)))
        case 6:
            return Not(random_filter(rng, rows, depth - 1))
        case kind:
            filters = tuple(random_filter(rng, rows, depth - 1) for _ in range(rng.randrange(4)))
            return AnyOf(filters) if kind == 7 else AllOf(filters)


def scan(rows, filter, order, limit):
    found = [place for place, row in enumerate(rows) if holds(filter, row)]
    total = len(found)
    if order:
        values = {place: ends[0] for place in found if (ends := span(rows[place], order.header))}
        found = sorted(values, key=values.get, reverse=order.descending)  # stable in both directions
    return total, found[:limit]


@pytest.fixture
def small_limits(monkeypatch):
    """Small tables then take the paths of large ones: batches, shards, pages, common terms and narrowed sorts."""
    limits = {
        "terms.BATCH_ROWS": 70,
        "lexicon._PART_ENTRIES": 100,
        "postings._COMMON_ROWS": 40,
        "ranks._FEW_ROWS": 4,
        "opensearch.retriever._PAGE_ROWS": 50,
        "opensearch.upload._ROWS_PER_SHARD": 100,
        "opensearch.upload._BULK_BYTES": 5_000,
    }
    for name, value in limits.items():
        monkeypatch.setattr(f"qtod.retrieval.{name}", value)


def opened(rows, retriever, tmp_path, from_file):
    """In a file the tags are text, to be split; in memory they are lists."""
    if from_file:
        pl.DataFrame(rows).with_columns(pl.col("tags").list.join("; ")).write_parquet(tmp_path / "items.parquet")
    catalog = Catalog.from_source(tmp_path / "items.parquet" if from_file else rows, "items", retriever=retriever)
    assert catalog.table.column("age").ranged and catalog.table.column("tags").kind == Kind.LIST
    return catalog


@pytest.mark.parametrize(("seed", "size"), [(0, 33), (1, 64), (2, 257), (3, 320)])
def test_select_agrees_with_a_scan(retriever, small_limits, tmp_path, seed, size):
    rng = random.Random(seed)
    rows = random_rows(rng, size)
    index = opened(rows, retriever, tmp_path, seed % 2).retriever
    for _ in range(150):
        filter = random_filter(rng, rows)
        order = rng.choice([None, Order(rng.choice(["score", "stock", "age", "boxed"]), rng.random() < 0.5)])
        limit = rng.choice([None, 0, 1, 3, 26, size + 5])
        total, found = index.select(filter, order, limit)
        assert (total, list(found)) == scan(rows, filter, order, limit), (filter, order, limit)


@pytest.mark.parametrize("seed", range(2))
def test_figures_are_exact(retriever, small_limits, tmp_path, seed):
    rows = random_rows(random.Random(seed), 300)
    catalog = opened(rows, retriever, tmp_path, seed % 2)
    conditions = {
        "": EVERY_ROW,
        "colour is blue or green": AnyOf((Equals("colour", "blue"), Equals("colour", "green"))),
        "stock under 0": Between("stock", high=-1),
        "tags is not wool; boxed is yes": AllOf((Not(Equals("tags", "wool")), Between("boxed", 1, 1))),
        "age is 5": Between("age", 5, 5),
    }
    for clauses, filter in conditions.items():

        def ask(head, clauses=clauses):
            return catalog.look_up(Request.parse(f"{head}; {clauses}"))

        matches = [row for row in rows if holds(filter, row)]
        scores = [row["score"] for row in matches if row["score"] is not None]
        assert ask("count").total == len(matches) > 0
        assert ask("total of score").figure == pytest.approx(math.fsum(scores), abs=1e-9)
        average = ask("average of score")
        assert average.figure == pytest.approx(math.fsum(scores) / len(scores), abs=1e-9)
        assert average.gaps == (len(scores) < len(matches))
        for header in ("notes", "tags"):
            groups = defaultdict(list)
            for row in matches:
                for value in values_in(row, header):
                    groups[value].append(row["stock"])
            counts = sorted(((value, len(found)) for value, found in groups.items()), key=lambda g: (-g[1], g[0]))
            assert list(ask(f"count; by {header}").tallies) == list(ask(f"list each {header}").tallies) == counts
            stocks = {value: known for value, found in groups.items() if (known := [n for n in found if n is not None])}
            assert dict(ask(f"total of stock; by {header}").tallies) == {v: sum(n) for v, n in stocks.items()}
            averages = {value: sum(known) / len(known) for value, known in stocks.items()}
            assert dict(ask(f"average of stock; by {header}").tallies) == pytest.approx(averages)


def test_more_than_65_000_distinct_values(retriever):
    size = 66_002
    numbers = pl.int_range(size)
    frame = pl.select(name=pl.lit("bolt"), price=pl.min_horizontal(numbers, size - 3))
    catalog = Catalog.from_source(frame, "bolts", retriever=retriever)
    found = catalog.look_up(Request.parse("list each price; price over 0"))
    assert (found.total, found.groups, found.tallies[0]) == (size - 1, size - 3, (str(size - 3), 3))
    assert catalog.look_up(Request.parse("total of price; price over 0")).figure == frame["price"].sum()
    assert catalog.look_up(Request.parse("find; highest price; top 2")).rows == (size - 3, size - 2)


@pytest.mark.parametrize("months", [[], ["March 2016", "June 2019"]])
def test_the_weekdays_of_ten_years(retriever, months):
    days = [date(2015, 1, 1) + timedelta(step) for step in range(0, 3600, 9)]
    rows = [{"name": f"Talk {number}", "date": cell} for number, cell in enumerate([*map(str, days), *months, None])]
    catalog = Catalog.from_source(rows, retriever=retriever)
    assert catalog.table.column("date").ranged == bool(months)
    weekdays = sum(day.weekday() < 5 for day in days)
    assert catalog.look_up(Request.parse("count; date is weekday")).total == weekdays + len(months)


def test_very_long_words_and_ids(retriever):
    rows = [{"name": "x" * 70_000, "gene": "acgt" * 100}, {"name": "x" * 70_001, "gene": "acgt" * 101}]
    catalog = Catalog.from_source(rows, settings=Settings(naming_column="name"), retriever=retriever)
    assert len(catalog.table.ids[1]) > 70_000
    for filter in (Ids((catalog.table.ids[1],)), Contains("gene", (rows[1]["gene"],))):
        assert catalog.retriever.select(filter, limit=5) == (1, [1])


def test_the_lexicon_counts_across_batches(retriever, small_limits, tmp_path):
    rows = random_rows(random.Random(5), 300)
    pl.DataFrame(rows).write_parquet(tmp_path / "items.parquet")
    lexicon = index_file(tmp_path / "items.parquet", None, Settings(), retriever).lexicon
    for term in TERMS:
        counts = {h: scan(rows, Contains(h, (term,)), None, 0)[0] for h in ("colour", "tags", "notes")}
        holders = {column.header: count for column, count in lexicon.with_term(term).items()}
        assert holders.keys() == {header for header, count in counts.items() if count}
        assert holders.get("notes", 0) == counts["notes"]
    assert all(list(lexicon.with_key(f"item{number}_").values()) == [1] for number in range(300))
    assert lexicon.terms_starting("w") == ["with", "wool"]


@pytest.mark.parametrize("rows", [[{"price": 3}], [{"name": "Ñandú", "empty": None}], [{"name": "?"}, {"name": "?"}]])
def test_the_smallest_tables(retriever, rows, tmp_path):
    pl.DataFrame(rows).write_csv(tmp_path / "few.csv")
    catalog = Catalog.from_source(tmp_path / "few.csv", retriever=retriever)
    last = len(rows) - 1
    assert catalog.retriever.select(Ids((catalog.table.ids[last],)), limit=5) == (1, [last])
    assert catalog.look_up(Request.parse("count; unicorn")).total == 0
