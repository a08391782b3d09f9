import json
import os
import subprocess
import sys
from importlib.metadata import version

import polars as pl
import pytest

from qtod.cli.drawing import draw_records
from qtod.examples import BIKES
from qtod.tables import read_table

IMPORTS = ("-X", "importtime")
MODEL_LIBRARIES = {"ctranslate2", "tokenizers", "torch", "transformers", "huggingface_hub"}
ROWS = pl.read_csv(BIKES).with_columns(pl.col("Price").str.replace_all("[$,]", "").cast(int))


def imported(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy(qtod):
    done = qtod("--help", python=IMPORTS)
    assert "Hold a conversation" in done.stdout
    assert "typer" in imported(done)
    assert not imported(done) & {"polars", "numpy", "rich", "fastapi", *MODEL_LIBRARIES}


def test_version(qtod):
    assert qtod("--version").stdout == f"qtod {version('qtod')}\n"


def test_search_is_exact_and_loads_no_model(qtod):
    done = qtod("search", BIKES, "find; price under 3000; lowest price", "--limit", "30", "--json", python=IMPORTS)
    found, expected = json.loads(done.stdout), ROWS.filter(pl.col("Price") < 3000).sort("Price")
    assert found["total"] == expected.height > 30
    assert [record["Name"] for record in found["records"]] == expected["Name"].to_list()[:30]
    assert "text" not in found
    assert not imported(done) & {"rich", *MODEL_LIBRARIES}


def test_search_offers_no_nearest_rows(qtod):
    found = json.loads(qtod("search", BIKES, "find; red; price under 100", "--json").stdout)
    assert (found["total"], found["records"]) == (0, [])


def test_search_states_a_figure(qtod):
    assert f"${ROWS['Price'].mean():,.2f}" in qtod("search", BIKES, "average of price").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("search", BIKES, "red ones please"), "a query starts with"),
        (("search", BIKES, "chat greeting"), "looks nothing up"),
        (("search", BIKES, "find; wheels over 3"), 'no column "wheels"'),
        (("search", BIKES, "average of colour"), "does not hold numbers"),
        (("inspect", BIKES, "--settings", "absent.toml"), "absent.toml"),
        (("ask", "ab\x1b[2J\nsent.csv", "hello"), "ab\ufffd[2J sent.csv"),
        (("ask", BIKES, "hello", "--model", "absent.safetensors"), "no model at absent.safetensors"),
        (("search", BIKES, "find", "--retriever", "absent"), "the retriever must be"),
        (("export", BIKES.parent), "not empty"),
    ],
)
def test_bad_input_gets_one_line(qtod, arguments, cause):
    done = qtod(*arguments, status=1)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert not done.stdout


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "qtod", "cache", "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_inspect_then_cache(qtod):
    table = json.loads(qtod("inspect", BIKES, "--json").stdout)
    columns = {column["header"]: (column["type"], column["unit"]) for column in table["columns"]}
    assert (table["rows"], table["naming_column"]) == (40, "Name")
    assert (columns["Price"], columns["Electric"]) == (("number", "$"), ("yes/no", ""))

    assert json.loads(qtod("cache", "list", "--json").stdout)["owner"] == str(BIKES.resolve())
    qtod("cache", "clear")
    assert qtod("cache", "list").stdout.startswith("0.0 MB in ")


@pytest.mark.parametrize("verb", [("inspect",), ("search", "find"), ("search", "find", "--json")])
def test_cells_stay_text_in_any_locale(qtod, hostile, verb):
    shown = qtod(verb[0], hostile, *verb[1:], LC_ALL="C", PYTHONIOENCODING="ascii", COLUMNS="160").stdout
    assert all(text in shown for text in ("Añejo [/red] :smile:", "[bold]Note[/x]", "Σencha"))
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize("width", [20, 50, 80])
def test_rows_fit_the_width_and_lead_with_what_matters(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    draw_records(read_table(BIKES).records([0, 1]), ["Name", "Price"])
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines] == [["Name", "Price"], ["Swift", "$890"], ["Kestrel", "$2,450"]]
    assert max(map(len, lines)) <= width


def test_a_name_is_shown_whole_and_a_cut_link_not_at_all(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    name = "True Metrix 50ct Mail Order (retail box)"
    draw_records([{"Name": name, "Page": "https://shop.example/test-strips/true-metrix", "Price": 3}], ["Name"])
    assert capsys.readouterr().out.split() == ["Name", "Price", *name.split(), "3"]


def test_inspect_says_what_the_settings_hide(qtod, tmp_path):
    (tmp_path / "s.toml").write_text('hidden_columns = ["Brand"]\nhidden_rows = { Colour = ["red"] }')
    shown = qtod("inspect", BIKES, "--settings", tmp_path / "s.toml").stdout
    assert 'The settings hide the column "Brand", rows whose Colour is "red".' in shown
