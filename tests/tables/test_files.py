import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from qtod import progress
from qtod.errors import TableError
from qtod.tables import Kind, limits, read_table, split_source, table_sources
from qtod.tables.formats import databases, delimited, jsonfiles

CLEAN = "name,price,kind\nCafé crème,1299.50,drink\nJalapeño,2.25,food\nTea,3,drink\n"
ROWS = [
    {"name": "Café crème", "price": 1299.5, "kind": "drink"},
    {"name": "Jalapeño", "price": 2.25, "kind": "food"},
    {"name": "Tea", "price": 3, "kind": "drink"},
]
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "mac roman": CLEAN.encode("mac-roman"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1299", "1.299"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "thousands": CLEAN.replace("1299.50", '"1,299.50"'),
    "currency": CLEAN.replace("1299.50", '"$1,299.50"').replace("2.25", "$2.25"),
    "padding": CLEAN.replace(",", " , "),
    "title": "Our menu,,\nPrinted:,2024-01-05,\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "totals": CLEAN + "Total,1304.75,\n",
    "bare totals": CLEAN + ",1304.75,\n",
    "footnote": CLEAN + "\nPrices include tax\n",
    "repeated header": CLEAN.replace("Tea", "name,price,kind\nTea"),
    "stray cell": CLEAN.replace("food", "food,ask Sam"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="menu.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture(params=["small", "large"])
def either_reader(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
        monkeypatch.setattr(jsonfiles, "LARGE_BYTES", 0)
        monkeypatch.setattr(databases, "_BATCH", 2)


def assert_menu(table):
    assert table.cells.columns == ["name", "price", "kind"]
    assert table.cells["name"].to_list() == ["Café crème", "Jalapeño", "Tea"]
    assert table.values["price"].to_list() == [1299.5, 2.25, 3]


@pytest.mark.parametrize("kind", SAVED)
def test_a_csv_as_people_save_it(save, kind, either_reader):
    assert_menu(read_table(save(SAVED[kind])))


def test_a_text_file_keeps_its_strings(save):
    table = read_table(save("name,,n,n,N\nMug,007,1.50,N/A,-\nPan,010,2,3,4\n"))
    assert table.records([0]) == [{"name": "Mug", "column 2": "007", "n": "1.50", "n 2": None, "N": None}]
    assert (table.name, len({column.label for column in table.columns})) == ("menu", 5)


def test_quotes_inside_cells(save, either_reader):
    rows = "".join(f"Plain {n},{n}\n" for n in range(100))
    table = read_table(save(f'name,price\n{rows}Dell 27" screen,200\nLG 24" screen,100\n"Two\nlines",5\n'))
    assert table.cells.rows()[-3:] == [('Dell 27" screen', "200"), ('LG 24" screen', "100"), ("Two lines", "5")]


def test_an_accent_far_into_the_file(save):
    rows = "".join(f"Plain old item {n},$5\n" for n in range(60_000))
    assert read_table(save(f"name,price\n{rows}Crème,£2\n".encode("cp1252"))).cells.row(-1) == ("Crème", "£2")


@pytest.mark.parametrize(
    ("codec", "names"),
    {
        "cp932": ["緑茶", "コーヒー", "牛乳"],
        "cp1251": ["Чай", "Кофе", "Молоко"],
        "cp1253": ["Τσάι", "Καφές", "Γάλα"],
        "gbk": ["绿茶", "咖啡", "牛奶"],
        "cp949": ["녹차", "커피", "우유"],
    }.items(),
)
def test_other_code_pages(save, codec, names):
    rows = "Plain old item,5\n" * 200 + "".join(f"{name},2.50\n" for name in names)
    table = read_table(save(f"name,price\n{rows}".encode(codec)))
    assert table.cells["name"].to_list()[-3:] == names
    assert ", ".join(names) in table.notes[0]


def test_a_code_page_is_never_guessed_in_silence(save, monkeypatch):
    notices = []
    monkeypatch.setattr(progress, "notice", notices.append)
    assert read_table(save(CLEAN)).notes == ()
    table = read_table(save("name,price\nGołąbki,9\nTea,3\n".encode("cp1250")))
    assert list(table.notes) == notices
    assert table.cells[0, "name"] in notices[0] and "save it as UTF-8" in notices[0]


def test_valid_utf8_is_never_taken_for_a_code_page(save):
    assert read_table(save("name,price\n控闯悲拜,２５\nTea,3\n")).cells.row(0) == ("控闯悲拜", "２５")


def test_a_row_of_units_joins_the_header(save):
    table = read_table(save("name,weight,price\n,(kg),EUR\nMug,0.4,5\nPan,2,30\n"))
    assert (len(table), [column.unit for column in table.columns]) == (2, ["", "kg", "€"])


def test_a_file_with_no_header(save):
    assert read_table(save("Mug,4.50\nPan,30.00\n")).cells.to_dicts()[0] == {"column 1": "Mug", "column 2": "4.50"}


def test_a_header_is_never_a_polars_pattern():
    assert read_table([{"*": "a", "^x$": "<b>b</b>"}]).cells.to_dicts() == [{"column 1": "a", "x$": "b"}]


def test_a_row_named_total_is_kept(save):
    assert len(read_table(save("name,price,town\nShell,1.5,York\nEsso,1.6,Hull\nTotal,1.4,Bath\n"))) == 3


def test_a_semicolon_file_needs_a_sign_of_its_decimal_mark(save):
    price = read_table(save("name;price\nVan;1.234\nCar;2.500\n")).column("price")
    assert (price.kind, '"1.234"' in price.note) == (Kind.TEXT, True)
    assert read_table(save("name;price;kg\nVan;1.234;2,5\nCar;2.500;3\n")).values["price"].to_list() == [1234, 2500]


@pytest.mark.parametrize(
    "document",
    [
        ROWS,
        {"meta": {"page": 1}, "data": {"items": ROWS}},
        {row["name"]: {"price": row["price"], "kind": row["kind"]} for row in ROWS},
        {key: [row[key] for row in ROWS] for key in ROWS[0]},
        [list(ROWS[0]), *(list(row.values()) for row in ROWS)],
    ],
)
def test_json_layouts(save, document):
    assert read_table(save(json.dumps(document), "menu.json")).records(range(3)) == ROWS


def test_a_list_saved_as_json_lines(save, either_reader):
    assert read_table(save(json.dumps(ROWS, indent=1), "menu.jsonl")).records(range(3)) == ROWS


@pytest.mark.parametrize("name", ["menu.json", "menu.jsonl"])
def test_nested_json(save, name, either_reader):
    row = {"name": "A", "price": 249, "size": {"w": 2}, "px": [1920, 1080], "offers": [{"by": "X"}, {"by": "Y"}]}
    table = read_table(save(json.dumps(row) + '\n{"name": "B", "price": 1.5, "size": null}\n', name))
    assert table.cells.row(0) == ("A", "249", "2", "1920, 1080", "X, Y")
    assert table.records([0]) == [{"name": "A", "price": 249, "size.w": 2, "px": [1920, 1080], "offers.by": ["X", "Y"]}]


def test_frames_and_parquet(tmp_path):
    frame = pl.DataFrame(ROWS).with_columns(day=date(1970, 1, 3), new=True, at=time(18, 30))
    frame.write_parquet(tmp_path / "menu[1].parquet")
    for source in (frame, tmp_path / "menu[1].parquet", pd.DataFrame(frame.to_dicts()).set_index("name")):
        table = read_table(source)
        assert table.values.row(0) == (1299.5, 2, 1, 1110)
        assert table.records([0])[0].items() >= (ROWS[0] | {"day": "1970-01-03", "new": True}).items()


def test_what_pandas_calls_missing():
    frame = pd.DataFrame({"name": ["a", None], "n": pd.array([1, None]), "day": pd.to_datetime(["2024-01-05", None])})
    assert read_table(frame).cells.rows() == [("a", "1", "2024-01-05"), (None, None, None)]


def test_sqlite(tmp_path, either_reader):
    path = tmp_path / "shop #1.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            'create table "my ""menu" (name, price, kind); create table empty (a); create table t (a)'
        )
        database.executemany('insert into "my ""menu" values (:name, :price, :kind)', ROWS)
        database.execute("insert into t values (1)")
        database.commit()
    menu, other = table_sources(path)
    assert split_source(other) == (path, "t")
    assert read_table(menu).records(range(3)) == ROWS
    with pytest.raises(TableError, match="several tables.*#t"):
        read_table(path)


def test_a_workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        menu = book.add_worksheet("Menu")
        menu.merge_range("B2:D2", "Our menu")
        for n, row in enumerate([list(ROWS[0]), *(row.values() for row in ROWS), ["Total"]], 3):
            menu.write_row(n, 1, row)
        menu.write_formula("C7", "=1+2", value=3)
        menu.write_formula("C8", "=SUM(C5:C7)", value=1304.75)
        book.add_worksheet("Empty")
        book.add_worksheet("Read me").write_column("A1", ["Exported from the till", "Prices include tax"])
        hidden = book.add_worksheet("Costs")
        hidden.write_column("A1", ["cost", 1, 2])
        hidden.hide()
        tours = book.add_worksheet("Tours")
        for cells, text in {"B2:B3": "Tour", "C2:D2": "Price", "E2:E3": "Day", "F2:F3": "At", "B4:B5": "Cave"}.items():
            tours.merge_range(cells, text)
        tours.write_row("C3", ["Adult", "Child"])
        for n in (3, 4):
            tours.write_row(n, 2, [n * 10, n + 0.1])
            tours.write(n, 4, datetime(2024, 1, n), book.add_format({"num_format": "dd/mm/yy"}))
            tours.write(n, 5, time(18, 30), book.add_format({"num_format": "hh:mm"}))
    assert table_sources(path) == [f"{path}#Menu", f"{path}#Tours"]
    assert read_table(f"{path}#Menu").records(range(3)) == ROWS
    table = read_table(f"{path}#tours")
    assert table.name == "Tours"
    assert table.records([1]) == [
        {"Tour": "Cave", "Price Adult": 40, "Price Child": 4.1, "Day": "2024-01-04", "At": "18:30"}
    ]


def test_a_workbook_with_every_header_in_a_group_and_numbers_as_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "vans.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Van")
        sheet.merge_range("C1:D1", "Price")
        for n, row in enumerate(["name make new used", "Zip Acme 1.299,50 1.200", "Go Bolt 999,95 800"], 1):
            sheet.write_row(n, 0, row.split())
    table = read_table(tmp_path / "vans.xlsx")
    assert table.naming.header == "Van name"
    assert table.values.to_dict(as_series=False) == {"Price new": [1299.5, 999.95], "Price used": [1200, 800]}


def test_a_workbooks_percentages_are_read_as_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sale.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["Name", "Mug", "Pot", "Cup"])
        for column, (header, code) in enumerate({"Off": 9, "Tax": "0.0%;[Red]-0.0%", "Fat": '0.00"%"'}.items(), 2):
            sheet.write_column(1, column, [header, 0.15, 0.075, 0.07], book.add_format({"num_format": code}))
    table = read_table(tmp_path / "sale.xlsx")
    assert table.records([0]) == [{"Name": "Mug", "Off": "15%", "Tax": "15%", "Fat": 0.15}]
    assert (table.column("Off").unit, table.values["Off"].to_list()) == ("%", [15, 7.5, 7])


def test_dollars_do_not_borrow_a_decimal_comma(save):
    table = read_table(save("Name;Price;Weight\nSwift;$890;9,6\nKestrel;$2,450;7,8\n"))
    assert table.values.to_dict(as_series=False) == {"Weight": [9.6, 7.8]}
    assert '"$2,450" could have a decimal mark' in table.column("Price").note


def test_a_stray_nul_is_dropped(save):
    assert read_table(save("Name,Price\nMu\0g,4\nPot,9\n")).cells.rows() == [("Mug", "4"), ("Pot", "9")]


def test_a_shopify_export(save):
    table = read_table(
        save(
            "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Variant Price,Variant Compare At Price,Image Src\n"
            "tee,Tee,<p>Soft</p>,Size,S,10.00,15.00,a.jpg\ntee,,,,M,12.00,,\ntee,,,,,,,b.jpg\nmug,Mug,,Size,L,5.00,,\n"
        )
    )
    assert table.cells.rows()[1] == ("tee", "Tee", "Soft", "Size", "M", "12.00", None, None)
    assert (len(table), table.naming.header) == (3, "Title")


def test_a_woocommerce_export(save):
    table = read_table(
        save(
            "ID,Type,SKU,Name,Description,Regular price,Categories,Parent\n"
            "1,variable,tee,Tee,Soft\\nand warm,,Tops,\n"
            "2,variation,tee-s,Tee - S,,10,,tee\n3,variation,,Tee - M,,12,,id:1\n"
        )
    )
    assert table.cells["Description", "Categories"].rows() == [("Soft and warm", "Tops")] * 3
    assert (table.naming.header, table.values["Regular price"].to_list()) == ("Name", [None, 10, 12])


REFUSED = [
    ("a.csv", b"", "empty"),
    ("a.csv", "\n \n", "empty"),
    ("a.csv", "name,price\n", "no rows"),
    ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
    ("a.csv", CLEAN.replace("1299", "1,299"), "row 2 has more cells"),
    ("a.csv", "name,price\nMug,5\nPan,6\nVan,1,299\n", "row 4 has more cells"),
    ("a.csv", CLEAN.replace("Jal", '"Jal'), "line 3 is never closed"),
    ("a.csv", "a,b\n1," + "x" * (limits.CELL_BYTES + 1), "100,000 bytes"),
    ("a.csv", "a,b\n1," + "x" * limits.CELL_BYTES * 2, "100,000 bytes"),
    ("a.csv", ("a," * limits.COLUMNS + "a\n") * 2, "1,000 columns"),
    ("a.json", '[{"a": 1', "not valid JSON"),
    ("a.json", "[1, 2]", "row 1 is not an object"),
    ("a.json", '[{"a": "\\ud800"}]', "broken text"),
    ("a.json", '[{"a": ' + "9" * 5000 + "}]", "not valid JSON"),
    ("a.json", '[{"a":' + "[" * 20 + "]" * 20 + "}]", "nested more than 16"),
    ("a.jsonl", '{"a":' * 100_000, "nested more than 16"),
    ("a.xlsx", b"PK\3\4 cut short", "damaged"),
    ("a.xlsx", CLEAN, "not really"),
    ("a.parquet", b"PAR1 cut short", "a.parquet"),
    ("a.db", b"SQLite format 3\0 cut short", "SQLite"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_bad_file_gets_one_line(save, name, content, cause, either_reader):
    with pytest.raises(TableError, match=cause) as refusal:
        read_table(save(content, name))
    assert "\n" not in str(refusal.value)


def test_a_missing_file_and_a_folder(tmp_path):
    for source, cause in [(tmp_path / "gone.csv", "no such file"), (tmp_path, "not a file"), (7, "not int")]:
        with pytest.raises(TableError, match=cause):
            read_table(source)


def test_too_many_rows(save, monkeypatch, either_reader):
    monkeypatch.setattr(limits, "ROWS", 2)
    for source in (save(CLEAN), ROWS, pl.DataFrame(ROWS)):
        with pytest.raises(TableError, match="more than 2 rows"):
            read_table(source)


def test_a_long_csv_is_refused_by_a_count_before_it_is_read(save, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 100)
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    overlong = "x" * limits.CELL_BYTES * 2  # which reading would meet first
    with pytest.raises(TableError, match="more than 100 rows"):
        read_table(save(("Menu\n\nname,price\n" + "Café,1\n" * 2000 + overlong).encode("cp1252")))


def test_an_oversized_workbook(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("ZZ1048576", "x")
    with pytest.raises(TableError, match="spans more than"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(TableError, match="unpacks to more than"):
        read_table(tmp_path / "far.xlsx")


def test_na_is_empty_among_true_and_false(save):
    table = read_table(save("name,fat,vegan,region\nA,NA,TRUE,EU\nB,NA,NA,NA\nC,4,FALSE,APAC\n"))
    assert table.records([1]) == [{"name": "B", "fat": None, "vegan": None, "region": "NA"}]


MENU = "Dish,Price,Vegan\nStarters:,,\nSoup,4.50,yes\nWings,6.00,no\n\nMains,,\nPie,11.00,no\n"


def test_headings_between_rows_become_a_column(save):
    table = read_table(save("Our menu,,\n" + MENU + "Total,21.50,\n"))
    assert table.cells["Dish", "section"].rows() == [("Soup", "Starters"), ("Wings", "Starters"), ("Pie", "Mains")]
    assert table.naming.header == "Dish"


def test_headings_merged_across_a_sheet_become_a_column(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "menu.xlsx") as book:
        sheet = book.add_worksheet()
        for n, row in enumerate(["Dish Price Vegan", "Starters", "Soup 4 yes", "Wings 6 no", "Mains", "Pie 11 no"]):
            sheet.write_row(n, 0, row.split()) if " " in row else sheet.merge_range(n, 0, n, 2, row)
    assert read_table(tmp_path / "menu.xlsx").cells["section"].to_list() == ["Starters", "Starters", "Mains"]


@pytest.mark.parametrize(
    "rows",
    [
        "Olives,,\nSoup,4.50,yes\nWings,6.00,no\nPie,11.00,no\n",
        "Soup,4.50,yes\nOlives,,\nWings,6.00,no\nBread,,\nPie,11.00,no\n",
        "Olives,,\nSoup,4.50,yes\nNuts,,\nBread,,\nWings,6.00,no\nPie,11.00,no\nTart,5.00,no\n",
        "Olives,,\nSoup,4.50,\nWings,,no\nBread,,\nPie,11.00,\n",
    ],
)
def test_rows_with_only_a_name_stay_rows(save, rows):
    assert len(read_table(save("Dish,Price,Vegan\n" + rows))) == rows.count("\n")


def test_a_repeated_header_may_name_its_section(save):
    table = read_table(save(",Plug,Coil\nYaris,280,250\nCamry,320,260\nHONDA,Plug,Coil\nCivic,300,270\n"))
    assert table.values["Plug"].to_list() == [280, 320, 300]


def test_a_title_merged_over_part_of_the_sheet_is_no_header(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "parts.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:D1", "Our prices")
        sheet.merge_range("C3:D3", "Hilux")
        for n, row in enumerate(["Item Yaris Petrol Diesel Camry", "Oil 150 200 300 160", "Filter 70 85 90 75"], 3):
            sheet.write_row(n, 0, row.split())
    assert read_table(tmp_path / "parts.xlsx").cells.columns == [
        "Item",
        "Yaris",
        "Hilux Petrol",
        "Hilux Diesel",
        "Camry",
    ]


def test_figures_in_the_margin_do_not_hide_the_second_header_row(tmp_path):
    rows = [",,Hilux,Hilux,Prado,Prado,", "Item,Yaris,Petrol,Diesel,Petrol,Diesel,"]
    rows += ["Oil,150,200,300,210,310,", "Filter,70,85,90,86,91,", "Plug,20,25,30,26,31,", ",,,,,,440"]
    with xlsxwriter.Workbook(tmp_path / "parts.xlsx") as book:
        sheet = book.add_worksheet()
        for n, row in enumerate(rows):
            sheet.write_row(n, 0, row.split(","))
    table = read_table(tmp_path / "parts.xlsx")
    assert table.cells.columns == ["Item", "Yaris", "Hilux Petrol", "Hilux Diesel", "Prado Petrol", "Prado Diesel"]
