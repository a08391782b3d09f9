import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from qtod.errors import SettingsError
from qtod.generation import load_engine
from qtod.generation.batching import Batcher
from qtod.generation.cores import cgroup_limits, thread_count

PROMPT = "Fix the grammar: The red car is in the garden."
OUTPUT = "The red car is in the garden."
PROMPTS = [PROMPT, "Is grass green? Answer yes or no.", "translate English to French: Thank you."]


@pytest.fixture
def engine():
    return load_engine("google/flan-t5-small")


def test_greedy_output_and_its_probability(engine):
    ((best,),) = engine.generate([PROMPT])
    assert best.text == engine.complete(PROMPT) == OUTPUT
    assert engine.score(PROMPT, [OUTPUT]) == pytest.approx([best.log_probability], abs=0.05)
    assert engine.generate([]) == engine.score(PROMPT, []) == []


def test_beam_candidates_carry_plain_log_probabilities(engine):
    (found,) = engine.generate([PROMPT], beam=4, candidates=3)
    texts = [candidate.text for candidate in found]
    assert len(set(texts)) == 3
    assert [candidate.log_probability for candidate in found] == pytest.approx(engine.score(PROMPT, texts), abs=0.2)


@pytest.mark.parametrize("draft", [OUTPUT, OUTPUT[:-1], OUTPUT + " Yes.", "The red car is blue", "No", "", "Ωñ"])
def test_a_draft_never_changes_the_output(engine, draft):
    assert engine.complete(PROMPT, draft) == OUTPUT
    assert engine.complete(PROMPT, draft, max_tokens=3) == engine.complete(PROMPT, max_tokens=3) != OUTPUT


def test_a_right_draft_is_not_decoded(engine):
    engine._decode = None
    assert engine.complete(PROMPT, OUTPUT) == OUTPUT


def test_threads_get_their_own_answers(engine):
    alone = [found[0].text for found in engine.generate(PROMPTS)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(engine.complete, PROMPTS * 3, [None, "yes", "no"] * 3)) == alone * 3


def test_calls_that_wait_are_run_as_one_batch():
    batches, entered = [], threading.Event()

    def run(items):
        entered.set()
        while items == [0] and len(batcher._waiting) < 3:
            threading.Event().wait(0.001)
        batches.append(sorted(items))
        return [item * 2 for item in items]

    batcher = Batcher(run)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(batcher, 0)
        entered.wait()
        assert [*pool.map(batcher, [1, 2, 3]), first.result()] == [2, 4, 6, 0]
    assert batches == [[0], [1, 2, 3]]


def test_a_failed_batch_does_not_block_the_next():
    batcher = Batcher(lambda items: [1 / item for item in items])
    with pytest.raises(ZeroDivisionError):
        batcher(0)
    assert batcher(2) == 0.5


def test_the_thread_count_can_be_set(monkeypatch):
    monkeypatch.setenv("QTOD_THREADS", "3")
    assert thread_count() == 3
    monkeypatch.setenv("QTOD_THREADS", "many")
    with pytest.raises(SettingsError, match="QTOD_THREADS"):
        thread_count()


@pytest.mark.parametrize(
    ("files", "limits"),
    [
        ({"cpu.max": "max 100000", "a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, [2]),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, [1]),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_container_quotas_are_read(tmp_path, files, limits):
    for name, text in (files | {"membership": "0::/a/b"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cgroup_limits(tmp_path, tmp_path / "membership")) == limits
