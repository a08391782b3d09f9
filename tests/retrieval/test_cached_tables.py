import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter

import qtod
from qtod import cache
from qtod.cache.manifest import MANIFEST
from qtod.catalog import Catalog, identity, open_catalogs
from qtod.errors import SettingsError, TableError
from qtod.request import Request
from qtod.settings import Settings

CSV = """name,colour,price,supplier,status
Lamp,red,10,Quixotrade,live
Desk,red,20,Quixotrade,live
Zeppelinchair,blue,30,Quixotrade,draft
"""


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text(CSV)
    return path


def count(catalog, clauses="red; price under 25"):
    return catalog.look_up(Request.parse(f"count; {clauses}")).total


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


def test_a_cached_table_opens_without_its_file_being_read(shop, monkeypatch):
    monkeypatch.setattr("qtod.cache.hashes._COARSEST_FILE_CLOCK_NS", -math.inf)  # trust a file just written
    Catalog.from_source(shop)
    monkeypatch.setattr("qtod.catalog.indexing.read_visible", None)
    monkeypatch.setattr("qtod.cache.hashes.file_digest", None)
    assert count(Catalog.from_source(shop)) == 2


def test_a_changed_file_replaces_its_entry_and_the_old_catalog_still_answers(shop):
    before = Catalog.from_source(shop)
    status = shop.stat()
    shop.write_text(CSV.replace("Desk,red,20", "Desk,red,90"))
    os.utime(shop, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (count(Catalog.from_source(shop)), count(before)) == (1, 2)
    assert len(cache.entries()) == 1


@pytest.mark.parametrize("part", ["lexicon", "table/cells.arrow", "index/meta.json", "index/ranks.bin", MANIFEST])
@pytest.mark.parametrize("damage", ["zeroed", "removed"])
def test_a_corrupt_entry_is_rebuilt(shop, part, damage):
    Catalog.from_source(shop)
    file = cache.entries()[0].path / part
    if damage == "zeroed":
        file.write_bytes(bytes(file.stat().st_size))
        os.utime(file, (1, 1))  # the file system's clock may not have moved since the build
    else:
        file.unlink()
    assert count(Catalog.from_source(shop)) == 2


def test_hidden_data_leaves_the_cache(shop, cache_folder):
    Catalog.from_source(shop)
    assert b"quixotrade" in stored_bytes(cache_folder) and b"zeppelinchair" in stored_bytes(cache_folder)
    shop.with_name("shop.qtod.toml").write_text('hidden_columns = ["Supplier"]\nhidden_rows = { status = ["DRAFT"] }')
    catalog = Catalog.from_source(shop)
    assert (count(catalog, ""), count(catalog, "quixotrade"), count(catalog, "blue")) == (2, 0, 0)
    assert b"quixotrade" not in stored_bytes(cache_folder) and b"zeppelin" not in stored_bytes(cache_folder)


def test_the_lists_of_a_hidden_row_leave_the_cache(tmp_path, cache_folder):
    path = tmp_path / "shop.jsonl"
    rows = [{"name": "Lamp", "tags": ["oak", "a shade of linen"]}, {"name": "Desk", "tags": ["unannounced zeppelin"]}]
    path.write_text("\n".join(map(json.dumps, rows)))
    catalog = Catalog.from_source(path, settings=Settings(hidden_rows={"name": ["desk"]}))
    assert catalog.table.records([0]) == rows[:1]
    assert b"linen" in stored_bytes(cache_folder) and b"zeppelin" not in stored_bytes(cache_folder)


def test_hiding_a_column_that_is_absent_is_an_error(shop):
    with pytest.raises(SettingsError, match='"suplier"'):
        Catalog.from_source(shop, settings=Settings(hidden_columns=["suplier"]))
    assert not cache.entries()


def test_a_hidden_column_need_only_be_in_one_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "shop.xlsx") as book:
        for name, rows in {"Lamps": ["Name Price Cost", "Halo 50 20"], "Shops": ["Name Town", "Arcade Hull"]}.items():
            sheet = book.add_worksheet(name)
            for n, row in enumerate(rows):
                sheet.write_row(n, 0, row.split())
    catalogs = open_catalogs([tmp_path / "shop.xlsx"], None, Settings(hidden_columns=["cost"]))
    assert [catalog.table.cells.columns for catalog in catalogs] == [["Name", "Price"], ["Name", "Town"]]
    with pytest.raises(SettingsError, match='"cots"'):
        open_catalogs([tmp_path / "shop.xlsx"], None, Settings(hidden_columns=["cots"]))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TableError, match="gone.csv"):
        Catalog.from_source(tmp_path / "gone.csv")


def test_two_installs_share_an_index_until_their_code_differs(tmp_path, monkeypatch):
    copy = tmp_path / "qtod"
    ignored = shutil.ignore_patterns("adapters", "training", "__pycache__")
    shutil.copytree(Path(qtod.__file__).parent, copy, copy_function=shutil.copy, ignore=ignored)
    key = identity._code_key.__wrapped__
    installed = key()
    monkeypatch.setattr(identity, "__file__", str(copy / "catalog" / "identity.py"))
    assert key() == installed
    (copy / "text.py").write_text("FILLER = ()")
    assert (edited := key()) != installed
    (copy / "retrieval" / "opensearch" / "upload.py").write_text("")
    assert key() != edited


def test_the_embedded_index_needs_no_cluster_client(shop, dead_node):
    code = "import sys; sys.modules['opensearchpy'] = None; from qtod.catalog import Catalog as C; "
    code += "print(len(C.from_source(sys.argv[1]).table)); C.from_source(sys.argv[1], retriever=sys.argv[2])"
    child = subprocess.run([sys.executable, "-c", code, shop, dead_node], capture_output=True, text=True)
    assert child.stdout == "3\n" and 'pip install ".[cluster]"' in child.stderr
