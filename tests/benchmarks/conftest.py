import json
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from qtod.cli.data import data
from qtod.cli.evaluate import evaluate
from qtod.cli.experiment import experiment

PLACES = [
    dict(zip(("name", "area", "food", "phone"), cells, strict=True))
    for cells in (
        ("blue lantern", "north", "thai", "01223 111111"),
        ("casa verde", "south", "spanish", "01223 222222"),
        ("golden reed", "south", "thai", "01223 333333"),
        ("north star diner", "east", "british", "01223 444444"),
    )
]
DIALOGUES = [
    [
        "i want welsh food in the south .",
        "there is none .",
        "how about thai ?",
        "golden reed serves thai food in the south .",
        "what is the phone number ?",
        "it is 01223 333333 .",
        "thanks , goodbye .",
        "you 're welcome .",
    ],
    ["anything in the north ?", "blue lantern is in the north ."],
]


@pytest.fixture(scope="session")
def corpora_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def own_cache(corpora_cache, monkeypatch):
    monkeypatch.setenv("QTOD_CACHE", str(corpora_cache))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[3] / "shared" / "corpora"
    if not folder.is_dir():
        pytest.skip("the benchmark corpora are not in ../shared/corpora")
    return folder


@pytest.fixture
def restaurants(tmp_path):
    """A corpus of two invented dialogues, under CamRest's rules."""
    table = {"items": PLACES, "column_names": ["area", "food", "name", "phone"], "kb_title": "restaurants"}
    records = [
        {
            "dialogue": [{"turn": ("user", "system")[at % 2], "utterance": text} for at, text in enumerate(utterances)],
            "scenario": {"kb": table, "task": {"intent": "restaurant"}},
        }
        for utterances in DIALOGUES
    ]
    folder = tmp_path / "camrest"
    folder.mkdir()
    for split in ("train", "dev"):
        (folder / f"{split}.json").write_text(json.dumps(records))
    return folder


@pytest.fixture(scope="session")
def command():
    app = typer.Typer()
    app.command()(data)
    app.command("eval")(evaluate)
    app.command()(experiment)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
