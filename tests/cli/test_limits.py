"""Past each stated limit the real program refuses in one line, within a cap on its memory and processor time."""

import json
import resource
import sqlite3
import zipfile
from contextlib import closing

import polars as pl
import pytest
import xlsxwriter

from qtod.examples import BIKES

CAPS = {resource.RLIMIT_DATA: 1_000_000_000, resource.RLIMIT_CPU: 10}
# Each thread takes memory, and each of these libraries would start one for every core.
THREADS = dict.fromkeys(("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
HEADERS = [f"c{number}" for number in range(1001)]


def text(make):
    return lambda path: path.write_text(make())


def nested(depth):
    return text(lambda: "[" + '{"a":' * depth + "1" + "}" * depth + "]")


def long_parquet(path):
    pl.select(a=pl.repeat(True, 20_000_001)).write_parquet(path)


def wide_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"create table t ({', '.join(HEADERS)}); insert into t (c0) values (1)")


def huge_json(path):
    with path.open("wb") as file:
        file.write(b'[{"name": "Mug"}')
        file.truncate(500_000_001)


def workbook(path, corner="B2"):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write(corner, "Mug")


def huge_workbook(path):
    workbook(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/media/film.bin", b"")
        archive.getinfo("xl/media/film.bin").file_size = 1_000_000_001  # as listed, which spares packing a gigabyte


FILES = {
    "rows.csv": (text(lambda: "a\n" + "1\n" * 20_000_001), "20,000,000 rows"),
    "rows.jsonl": (text(lambda: "{}\n" * 20_000_001), "20,000,000 rows"),
    "rows.parquet": (long_parquet, "20,000,000 rows"),
    "columns.csv": (text(lambda: ",".join(HEADERS) + "\n" + "1," * 1000 + "1\n"), "1,000 columns"),
    "columns.json": (text(lambda: json.dumps([dict.fromkeys(HEADERS, 1)])), "1,000 columns"),
    "columns.db": (wide_database, "1,000 columns"),
    "cell.csv": (text(lambda: "name,note\nMug," + "x" * 100_001), "100,000 bytes"),
    "cell.json": (text(lambda: json.dumps([{"note": "é" * 50_001}])), "100,000 bytes"),
    "line.csv": (text(lambda: "name,note\n" + "Mug," * 2_500_001), "10,000,000 bytes"),
    "nested.json": (nested(17), "more than 16 deep"),
    "bottomless.json": (nested(100_000), "more than 16 deep"),
    "large.json": (huge_json, "500,000,000 bytes"),
    "large.xlsx": (huge_workbook, "1,000,000,000 bytes"),
    "far.xlsx": (lambda path: workbook(path, "ALL50001"), "50,000,000 cells"),
}


def refusal(qtod, *arguments):
    done = qtod(*arguments, status=1, caps=CAPS, **THREADS)
    (line,) = [line for line in done.stderr.splitlines() if not line.endswith("...")]  # progress, on a busy machine
    assert "limit" in line and not done.stdout
    return line


@pytest.mark.parametrize("name", FILES)
def test_a_table_past_a_limit(qtod, tmp_path, name):
    write, limit = FILES[name]
    write(tmp_path / name)
    assert limit in refusal(qtod, "inspect", tmp_path / name)
    (tmp_path / name).unlink()


def test_a_long_message_is_refused_before_the_model_is_looked_for(qtod):
    assert "the limit is 2,000" in refusal(qtod, "ask", BIKES, "a" * 2001, "--model", "absent.safetensors")
