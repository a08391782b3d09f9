import json
import shutil
from random import Random

import pytest

from qtod.corpora import load_corpus
from qtod.corpora.corpus import BENCHMARKS, name_of
from qtod.evaluation.benchmark import Benchmark
from qtod.evaluation.studies import STUDIES
from qtod.evaluation.studies.rebuilding import cross_domain_set, grown, with_full_table
from qtod.generation.source import find_source

CONDITIONS = {
    "main": ["smd", "camrest", "mwoz"],
    "domains": ["smd schedule", "mwoz restaurant"],
    "growth": ["8", "16", "32", "64", "128", "256", "512", "1024"] * 2,
    "full-tables": ["camrest", "camrest", "mwoz", "mwoz"],
    "retrievers": ["overlap", "table", "bm25", "dense", "rerank", "oracle", "fine-tuned", "oracle, annotated query"],
    "top-n": ["1", "3", "5"],
    "cases": ["smd", "camrest", "mwoz"],
    "no-query": ["smd", "smd"],
    "cross-domain": ["smd+camrest"] * 2 + ["smd+camrest+mwoz"] * 2,
    "few-shot": ["0%", "1%", "5%", "20%"] * 2,
}


@pytest.fixture(scope="module")
def little(shared, tmp_path_factory):
    """The first dialogues of each corpus's train and dev."""
    folder = tmp_path_factory.mktemp("little")
    for name in BENCHMARKS:
        shutil.copytree(shared / name, folder / name, ignore=shutil.ignore_patterns("train.*", "dev.*", "test.*"))
        (folder / name).chmod(0o700)
        for split in ("train", "dev"):
            records = json.loads((shared / name / f"{split}.json").read_bytes())
            (folder / name / f"{split}.json").write_text(json.dumps(records[:20]))
    return folder


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.T5Config(d_model=16, d_kv=8, d_ff=16, num_heads=2, num_layers=1, decoder_start_token_id=0)
    folder = tmp_path_factory.mktemp("tiny")
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    shutil.copy(find_source("google/flan-t5-small").fetch_base() / "tokenizer.json", folder)
    return folder


def conversations(folder, name):
    return [turns for turns in Benchmark(load_corpus(folder / name), "dev").conversations() if turns]


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_writes_json_a_table_and_a_plot(command, little, tiny_t5, tmp_path, name):
    pytest.importorskip("matplotlib")
    pytest.importorskip("sentence_transformers")
    sizes = ["--split", "dev", "--limit", 1, "--size", 4, "--seeds", 1, "--decoding", "greedy"]
    printed = command(
        "experiment", name, "--data", little, "--out", tmp_path, "--model", tiny_t5, "--base", tiny_t5, *sizes
    )
    points = json.loads((tmp_path / f"{name}.json").read_bytes())["points"]
    assert [point["condition"] for point in points] == CONDITIONS[name]
    assert all(point["scores"]["turns"] and f"| {point['condition']} |" in printed for point in points)
    assert printed == (tmp_path / f"{name}.md").read_text(encoding="utf-8")
    assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_a_grown_table_keeps_its_rows_and_contradicts_none(little, shared):
    donors = load_corpus(shared / "smd").split("train")
    for conversation in conversations(little, "smd"):
        own, rows = conversation[0].dialogue.rows, grown(conversation, 64, donors, rivals=False)[0].dialogue.rows
        added = [row for row in rows if row not in own]
        assert len(rows) == len(own) + len(added) == (64 if own else 0)
        assert not set(map(name_of, added)) & set(map(name_of, own))
        assert {next(iter(row)) for row in added} == {next(iter(row)) for row in own}


def test_used_rows_are_found_in_the_whole_database(little):
    table = load_corpus(little / "camrest").full_table
    turns = [turn for own in conversations(little, "camrest") for turn in with_full_table(own, table)]
    used = [row for turn in turns for row in turn.used]
    assert len(used) > 20 and all(row in table for row in used)


def test_a_joined_conversation_keeps_each_parts_turns_and_rows(little):
    parts = [turns for name in BENCHMARKS for turns in conversations(little, name)]
    exchanges = {(turn.history[-1], turn.reference) for turns in parts for turn in turns}
    joined = cross_domain_set("smd+camrest+mwoz", parts, 5, Random(0))
    assert len(joined) == 5
    for turns in joined:
        assert len({turn.dialogue.domain for turn in turns}) == 3
        assert [turn.position for turn in turns] == list(range(1, 2 * len(turns), 2))
        assert all((turn.history[-1], turn.reference) in exchanges for turn in turns)
        assert all(row in turn.dialogue.rows for turn in turns for row in turn.used)
