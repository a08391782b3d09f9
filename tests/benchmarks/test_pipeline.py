import re

import pytest

from qtod import cache
from qtod.corpora import load_corpus
from qtod.errors import SettingsError
from qtod.evaluation.benchmark import Benchmark
from qtod.evaluation.decoding import least_risky
from qtod.evaluation.pipeline import Setup
from qtod.evaluation.retrievers import load_indexer
from qtod.generation import Candidate


class Parrot:
    """An engine that always searches for Spanish food, and replies with the first row's name."""

    identity = "parrot"

    def __init__(self, calls=None):
        self.prompts, self.calls = [], calls

    def generate(self, prompts, beam, candidates):
        if self.calls == 0:
            raise KeyboardInterrupt
        self.calls = self.calls and self.calls - 1
        self.prompts += prompts
        return [[Candidate(self.answer(prompt), -1.0)] for prompt in prompts]

    def answer(self, prompt):
        return (
            "find restaurant; spanish"
            if prompt.startswith("translate")
            else re.search(r"name: ([^|]+) \|", prompt)[1] + "."
        )


@pytest.fixture
def benchmark(restaurants):
    return Benchmark(load_corpus(restaurants), "dev")


def test_a_turn_builds_on_the_models_own_query_and_never_sees_its_reference(benchmark):
    engine = Parrot()
    evaluation = benchmark.run(engine, Setup(top_n=1))
    assert evaluation.replies == ["casa verde ."] * 5
    assert evaluation.scores.recall == 0
    assert {found for it in engine.prompts for found in re.findall("last search: (.*?) ; ", it)} == {
        "find restaurant; spanish"
    }
    assert not any("blue lantern is" in prompt or "welcome" in prompt for prompt in engine.prompts)


def test_the_oracle_retrieves_every_used_row(benchmark):
    assert benchmark.run(Parrot(), Setup("oracle", top_n=1)).scores.recall == 100


def test_the_dialogue_can_be_the_query(benchmark):
    engine = Parrot()
    assert benchmark.run(engine, Setup(queries="dialogue")).replies[2] == "golden reed ."
    assert not any("query:" in prompt for prompt in engine.prompts)


def test_a_killed_run_resumes_without_repeating_itself(benchmark):
    whole, killed, resumed = Parrot(), Parrot(calls=2), Parrot()
    expected = benchmark.run(whole, Setup())
    with pytest.raises(KeyboardInterrupt):
        benchmark.run(killed, Setup())
    [journal] = cache.root().glob("*.jsonl")
    journal.write_text(journal.read_text() + '\n["half a li')
    assert benchmark.run(resumed, Setup()) == expected
    assert killed.prompts and killed.prompts + resumed.prompts == whole.prompts
    assert not journal.exists()


def test_the_least_risky_reply_is_the_one_that_others_agree_with():
    rows = [{"name": "golden reed", "area": "south"}]
    agreed, stuttering = "golden reed is in the south.", "golden reed is in the south" + " south" * 20
    assert least_risky(["what area?", stuttering, agreed, "golden reed is nice."], "find restaurant", rows) == agreed
    assert least_risky(["what area?"], "find restaurant", []) == "what area?"


@pytest.mark.parametrize("name", ["overlap", "table", "bm25", "dense", "rerank"])
def test_every_retriever_keeps_the_contract(benchmark, name):
    if name in ("dense", "rerank"):
        pytest.importorskip("sentence_transformers")
    retriever = load_indexer(name)(benchmark.corpus.split("dev")[0].rows)
    assert retriever.rank("find restaurant; thai; south", 1) == [2]
    assert retriever.rank("find restaurant; named casa verde", 3)[0] == 1
    for query in ("find restaurant", 'what: "AND (', "", "find restaurant; welsh"):
        found = retriever.rank(query, 9)
        assert len(found) == len(set(found)) and set(found) <= {0, 1, 2, 3}


def test_an_unknown_retriever_is_refused():
    with pytest.raises(SettingsError, match="choose from overlap"):
        load_indexer("rocket")
