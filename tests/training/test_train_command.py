import json
import os
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from qtod.cli import train as command
from qtod.generation import load_engine
from qtod.generation.source import find_source

app = typer.Typer()
app.command()(command.train)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.T5Config(d_model=16, d_kv=8, d_ff=16, num_heads=2, num_layers=1, decoder_start_token_id=0)
    folder = tmp_path_factory.mktemp("tiny")
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer = find_source("google/flan-t5-small").fetch_base() / "tokenizer.json"
    (folder / "tokenizer.json").write_bytes(tokenizer.read_bytes())
    return folder


def test_a_table_and_corrections_give_a_model_that_runs_and_trains_on_a_local_base(tiny, bikes_file, tmp_path):
    (tmp_path / "fixes.txt").write_text("> a bargain\n= find; lowest price\n")
    quick = ["--examples", 60, "--steps", 2, "--rank", 2, "--batch-tokens", 300]
    data = ["--table", bikes_file, "--corrections", tmp_path / "fixes.txt"]
    result = run(*data, *quick, "--start", tiny, "--out", tmp_path / "first")
    assert result.exit_code == 0, result.exception
    report = json.loads((tmp_path / "first" / "training.json").read_text())["state"]["reports"][-1]
    assert report["step"] == 2
    assert {"generated-query", "table-query"} <= set(report["dev_loss"])
    assert load_engine(tmp_path / "first").score("user: hello", ["chat greeting"])[0] < 0

    # A lone adapter file would otherwise fetch Flan-T5-base.
    adapter = (tmp_path / "first" / "adapter.safetensors").rename(tmp_path / "mine.safetensors")
    result = run(*quick, "--start", adapter, "--base", tiny, "--out", tmp_path / "second")
    assert result.exit_code == 0, result.exception
    assert find_source(tmp_path / "second").base == tiny


def test_every_process_builds_the_same_examples(bikes_file):
    """Processes share out batches by position, and a run resumes only on the same examples."""
    script = (
        "import hashlib, random, sys; from qtod.catalog import Catalog; from qtod.training.mix import own_mix;"
        "mix = own_mix(600, random.Random(0), Catalog.from_source(sys.argv[1]));"
        "print(hashlib.sha256(repr(mix).encode()).hexdigest())"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script, bikes_file], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "accelerate", None)
    assert 'pip install ".[train]"' in str(run("--out", tmp_path).exception)


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["--corrections", "fixes.txt"], "need --table"),
        (["--steps", "0"], "steps must be above 0"),
        (["--table", "absent.csv"], "absent.csv"),
        (["--dialogues", "absent.txt"], "cannot read absent.txt"),
        (["--corpus", "absent"], "has no train.json"),
        (["--start", "google/flan-t5-small", "--base", "."], "give the folder as --start"),
    ],
)
def test_bad_options_name_their_cause(arguments, fault, tmp_path):
    pytest.importorskip("accelerate")
    assert fault in str(run(*arguments, "--out", tmp_path).exception)
