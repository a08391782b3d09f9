import math

import polars as pl
import pytest

from qtod.errors import CacheError, TableError
from qtod.tables import Kind, open_table, read_table, save_table, store
from qtod.tables.columns.cells import SAMPLE_SIZE


def column(header, cells, copies=1):
    table = read_table([{header: cell} for cell in cells * copies])
    values = table.values[header].to_list()[: len(cells)] if header in table.values else None
    return table.columns[0], values, table


# A long column takes the vectorised path, which has to agree with the short one.
either_length = pytest.mark.parametrize("copies", [1, SAMPLE_SIZE])


@either_length
@pytest.mark.parametrize(
    ("header", "cells", "unit", "values"),
    [
        ("price", ["$1,299.00", "Free", "POA", "$5", "-$2", "N/A"], "$", [1299, 0, None, 5, -2, None]),
        ("price", ["1.299,50 €", "2.000 €", "0,5 €"], "€", [1299.5, 2000, 0.5]),
        ("price", ["12.50", "13,75"], "", [12.5, 13.75]),
        ("rent", ["£900/mo", "£1,100 per month"], "£", [900, 1100]),
        ("weight", ["2 kg", "500 g", "1.5kg"], "kg", [2, 0.5, 1.5]),
        ("Height (cm)", ["120", "2 m", "3 m"], "cm", [120, 200, 300]),
        ("wt_kg", ["1.2", "3"], "kg", [1.2, 3]),
        ("ounces", [12.0, 16], "oz", [12, 16]),
        ("max_g", ["3.5", "4.8"], "", [3.5, 4.8]),
        ("max_weight_g", ["350", "480"], "g", [350, 480]),
        ("min_age", ["8", "12"], "", [8, 12]),
        ("weight", ["0.15Kg (0.33 lb)", "1.1Kg (2.42 lb)"], "kg", [0.15, 1.1]),
        ("FastCharge_KmH", ["940", "380"], "km/h", [940, 380]),
        ("retail", ["80", "110"], "", [80, 110]),
        ("number_of_bids", ["80", "110"], "", [80, 110]),
        ("win_pct", ["0.62", "0.4"], "", [0.62, 0.4]),
        ("fat_pct", ["0.5", "3.5"], "%", [0.5, 3.5]),
        ("abv", ["5%", "6.5 %"], "%", [5, 6.5]),
        ("journey", ["2h 30m", "45m", "1h"], "h", [2.5, 0.75, 1]),
        ("duration", ["3:45", "1:00:30"], "min", [3.75, 60.5]),
        ("rating", ["4.5/5", "3/5"], "", [4.5, 3]),
        ("capacity", ["4 seats", "1 seat"], "", [4, 1]),
        ("year", ["1999", "2024"], "", [1999, 2024]),
        ("stock_count", ["0", "1", "1"], "", [0, 1, 1]),
    ],
)
def test_numbers(header, cells, unit, values, copies):
    found, found_values, _ = column(header, cells, copies)
    assert (found.kind, found.unit, found_values) == (Kind.NUMBER, unit, values)
    assert found.money == (header in ("price", "rent", "retail"))


@either_length
@pytest.mark.parametrize(
    ("header", "cells", "kind", "values"),
    [
        ("vegan", ["Y", "n", None], Kind.FLAG, [1, 0, None]),
        ("home_win", [0, 1], Kind.FLAG, [0, 1]),
        ("wins", [0, 1], Kind.NUMBER, [0, 1]),
        ("in_stock", [0, 1], Kind.FLAG, [0, 1]),
        ("day", ["1970-01-02", "3 Jan 1970", "January 4th, 1970", "1970-01-05T10:00Z"], Kind.DATE, [1, 2, 3, 4]),
        ("day", ["01/02/1970", "13/01/1970"], Kind.DATE, [31, 12]),
        ("day", ["01/02/1970", "01/13/1970"], Kind.DATE, [1, 12]),
        ("opens", ["9am", "18:30", "closed"], Kind.TIME, [540, 1110, None]),
        ("has", ["nuts, dairy", "dairy", "none"], Kind.LIST, [["nuts", "dairy"], ["dairy"], ["none"]]),
        ("x", ["a; b", "c"], Kind.LIST, [["a", "b"], ["c"]]),
        ("x", ["a|b (c|d)", "e"], Kind.LIST, [["a", "b (c|d)"], ["e"]]),
        ("x", ["['a, b', 'c']", "[]"], Kind.LIST, [["a, b", "c"], []]),
        ("tags", ["1,2-diol, 1,000 m", "oil"], Kind.LIST, [["1,2-diol", "1,000 m"], ["oil"]]),
        ("sizes", ["S,38,39", "M,1,000"], Kind.LIST, [["S", "38", "39"], ["M", "1,000"]]),
        ("tags", ["AC/DC / rock", "rock"], Kind.LIST, [["AC/DC", "rock"], ["rock"]]),
        ("authors", ["Ann Lee, Bo Wu", "Cy Ray"], Kind.LIST, [["Ann Lee", "Bo Wu"], ["Cy Ray"]]),
    ],
)
def test_other_values(header, cells, kind, values, copies):
    found, found_values, _ = column(header, cells, copies)
    assert (found.kind, found_values) == (kind, values)


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("shape", ["16:9", "16:10", "16:9"], Kind.CATEGORY),
        ("penalties", ["0-0"] * 20 + ["3–4", "5–4"], Kind.CATEGORY),
        ("coordinates", ["37.739684,-122.467323", "34.107633,-117.704047"], Kind.TEXT),
        ("network", ["4G", "5G", "5G"], Kind.CATEGORY),
        ("where", ["12 High St, Leeds", "4 Mill Rd, York"], Kind.TEXT),
        ("author", ["Lee, Harper", "Austen, Jane"], Kind.TEXT),
        ("maker", ["Acme, Inc.", "Bolt, Ltd", "Cog"], Kind.TEXT),
        ("title", ["Eat, Pray, Love", "Love"], Kind.TEXT),
        ("about", ["It is light, strong and cheap.", "Made by hand in Wales."], Kind.PROSE),
        ("page", ["https://example.com/a", "www.example.com"], Kind.LINK),
    ],
)
def test_text(header, cells, kind):
    assert column(header, cells)[0].kind == kind


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x", ["00123", "45678"]),
        ("x", ["020 7946 0100", "+44 20 7946 0002"]),
        ("ISBN13", [9780306406157]),
        ("zip", [9]),
        ("neighbourhood", [28801, 28804]),
        ("rownames", ["1", "2", "3"]),
    ],
)
def test_codes_are_never_quantities(header, cells):
    found, values, _ = column(header, cells)
    assert (found.kind, found.identifier, values) == (Kind.TEXT, True, None)


@pytest.mark.parametrize(
    "cells",
    [["01/02/2024", "03/04/2024"], ["45366", "45293"], ["€1.250", "€2.500"], ["$5", "€6"], ["$9/month", "$90/year"]],
)
def test_an_unclear_column_stays_text_and_says_why(cells):
    found, values, _ = column("added", cells)
    assert (found.kind, values) == (Kind.TEXT, None)
    assert any(cell in found.note for cell in cells)


@either_length
@pytest.mark.parametrize(
    ("cells", "lows", "highs"),
    [
        (["3-5 years", "65+", "under 2", "7"], [3, 65, 0, 7], [5, math.inf, 2, 7]),
        (["Ages_6+", "Ages 1½ - 3", "Age 7"], [6, 1.5, 7], [math.inf, 3, 7]),
        (["$10-$20", "$40-50k"], [10, 40000], [20, 50000]),
        (["09:00-17:00", "8pm - 1am", "12:00 AM to 12:00 AM"], [540, 1200, 0], [1020, 1500, 1440]),
    ],
)
def test_bands(cells, lows, highs, copies):
    found, values, table = column("x", cells, copies)
    assert (found.ranged, values, table.uppers["x"].to_list()[: len(cells)]) == (True, lows, highs)
    assert math.isfinite(found.highest)


@either_length
def test_a_date_keeps_its_time_apart(copies):
    _, values, table = column("start", ["1970-01-02 18:30", "3 Jan 1970 at 9am"], copies)
    assert (values, table.clocks["start"].to_list()[:2]) == ([1, 2], [1110, 540])


def test_a_placeholder_is_empty_only_where_a_column_of_words_has_it_too():
    cells = {"state": ["Goa", "-1", "-1"], "minutes": [10, -1, 5], "low": [-4, -1, 2]}
    table = read_table(pl.DataFrame(cells))
    assert table.records([1]) == [{"state": None, "minutes": None, "low": -1}]
    assert table.notes == ('"-1" is taken for an empty cell in: state, minutes.',)
    assert read_table(pl.DataFrame(cells).drop("state")).values["minutes"].to_list() == [10, -1, 5]


def test_na_is_empty_only_where_a_column_of_numbers_has_it_too():
    cells = pl.DataFrame({"diet": ["meat", "NA", "NA"], "hours": ["2.5", "NA", "NA"], "market": ["EU", "NA", "APAC"]})
    assert read_table(cells).cells.row(1) == (None, None, "NA")
    assert read_table(cells.drop("hours")).cells.row(1) == ("NA", "NA")


@pytest.mark.parametrize(
    ("header", "cells", "varies"),
    [
        ("currency", ["TWD", "GBP"], True),
        ("Currency code", ["TWD", "GBP"], True),
        ("currency", ["GBP", "GBP"], False),
        ("total in currency", ["£5", "£6"], False),
    ],
)
def test_prices_know_a_column_of_currencies_that_varies(header, cells, varies):
    table = read_table([{"price": price, header: cell} for price, cell in zip([6000, 95], cells, strict=True)])
    assert table.column("price").currency_header == header * varies


def test_markup_and_controls_are_not_shown():
    table = read_table([{"a\x1b[2J": "<p>Salt &amp; <b>pep</b>per</p>", "b": "\x1b[31mred\x07", "c": "<none> 1<2"}])
    assert table.cells.to_dicts() == [{"a": "Salt & pepper", "b": "red", "c": "<none> 1<2"}]
    assert table.records([0])[0]["a"] == "<p>Salt &amp; <b>pep</b>per</p>"


@pytest.mark.parametrize(
    ("text", "naming"),
    [
        ("id,brand,model;1,Acme,Zip 2;2,Acme,Zap;3,Bolt,Go", "model"),
        ("sku,vendor_name,product_name;A1,Acme,Mug;A2,Bolt,Mug;A3,Cog,Pan", "product_name"),
        ("topic,q,a;Post,Do you ship abroad?,Yes we do;Pay,Can I pay cash?,No you cannot", "q"),
        ("url,code,country;https://a.example,FR,France;https://b.example,PE,Peru", "country"),
        ("airline,flight;Avela,AV1;Avela,AV2;Avela,AV3", "flight"),
        ("day,rain;2024-01-01,3;2024-01-02,4", "day"),
    ],
)
def test_the_naming_column(text, naming):
    header, *rows = (line.split(",") for line in text.split(";"))
    assert read_table([dict(zip(header, row, strict=True)) for row in rows]).naming.header == naming


def test_ids_are_unique_and_survive_reordering():
    rows = [{"name": name, "n": n} for name, n in [("Mug", 2), ("Mug", 3), ("Pan", 4), (None, 5)]]
    ids = read_table(rows).ids.to_list()
    assert ids[2] == "Pan"
    assert read_table(rows[::-1]).ids.to_list() == ids[::-1]
    assert read_table(rows * 2).ids.n_unique() == 8
    assert read_table([row | {"sku": f"A{row['n']}"} for row in rows]).ids.to_list() == ["A2", "A3", "A4", "A5"]


ROWS = [
    {"name": "Secret", "price": 999, "cost": 1, "tags": ["x"], "ages": "1-2", "new": True},
    {"name": "Mug", "price": 5.5, "cost": 2, "tags": ["a", 7], "ages": "65+", "new": False},
]


def test_hidden_data_leaves_no_trace():
    table = read_table(ROWS, hide=lambda cells: cells.filter(pl.col("name") != "Secret").drop("cost"), naming="Ages")
    assert table.records([0]) == [{"name": "Mug", "price": 5.5, "tags": ["a", 7], "ages": "65+", "new": False}]
    assert (table.column("price").highest, table.values["tags"].to_list()) == (5.5, [["a", "7"]])
    assert table.naming.header == "ages"
    with pytest.raises(TableError, match='no column "cost"'):
        read_table(ROWS, hide=lambda cells: cells.drop("cost"), naming="cost")


@pytest.mark.parametrize("mapped_bytes", [0, store.MAPPED_BYTES])
def test_a_saved_table_opens_the_same(tmp_path, monkeypatch, mapped_bytes):
    monkeypatch.setattr(store, "MAPPED_BYTES", mapped_bytes)
    table = read_table(ROWS)
    save_table(table, tmp_path)
    opened = open_table(tmp_path)
    assert (opened.columns, opened.naming, opened.records([0, 1])) == (table.columns, table.naming, ROWS)
    assert opened.values.equals(table.values) and opened.uppers.equals(table.uppers) and opened.ids.equals(table.ids)
    del opened
    (tmp_path / "cells.arrow").write_bytes(b"ARROW1 cut short")
    with pytest.raises(CacheError):
        open_table(tmp_path)


@pytest.mark.parametrize(
    "cell", ["<a " + "a=" * 45_000, "<script " * 12_000, "http://a" + ",http://a" * 9_000 + " x"], ids="abc"
)
def test_a_cell_that_invites_backtracking_is_read(cell):
    assert read_table([{"tags": cell}, {"tags": "b"}]).cells["tags"].to_list() == [cell.strip(), "b"]


@pytest.mark.parametrize(
    ("header", "unit"),
    [("Head G", ""), ("Cam Shaft S", ""), ("Mirror - L", ""), ("Weight G", "g"), ("Power W", "w"), ("yarn_g", "g")],
)
def test_a_lone_capital_is_a_unit_only_after_a_measure(header, unit):
    assert column(header, ["480", "950"])[0].unit == unit


def test_rare_pairs_of_known_values_make_a_list():
    milks = ["cow", "goat", "sheep"] * 20 + ["cow, goat", "goat, sheep", "cow, sheep"]
    assert column("milk", milks)[1][-1] == ["cow", "sheep"]
    origins = ["France", "Spain", "Italy"] * 20 + ["Lyon, France", "Vigo, Spain", "Bari, Italy"]
    assert column("origin", origins)[0].kind == Kind.CATEGORY


def test_figures_that_stay_text_for_their_units_say_so():
    fat, values, _ = column("fat", ["45%", "50%", "40-46%", "8 g", "12 g"])
    assert (values, fat.note) == (None, '"45%" and "8 g" are in units that cannot be compared')
