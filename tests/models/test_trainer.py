import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch")

from safetensors.torch import load_file  # noqa: E402

from qtod.errors import CorpusError, ModelError, SettingsError  # noqa: E402
from qtod.generation import load_engine  # noqa: E402
from qtod.generation.example import Example  # noqa: E402
from qtod.generation.tokenizer import Tokenizer  # noqa: E402
from qtod.training import batches  # noqa: E402
from qtod.training.products import Merged  # noqa: E402
from qtod.training.settings import TrainingSettings  # noqa: E402
from qtod.training.start import int8_obstacle, starting_model  # noqa: E402
from qtod.training.trainer import train  # noqa: E402

EXAMPLES = [
    Example("price of <extra_id_40>?", "It is <extra_id_41>.", "shop"),
    Example("hello there, how are you " * 9, "Fine, thanks, and how are you on this fine day in June?", "chat"),
    Example("bye", "Goodbye", "chat"),
    Example("is it red", "Yes", "shop"),
]
CPU = torch.device("cpu")
SCRIPT = """
import json, os, signal, sys
from qtod import progress
from qtod.generation.example import Example
from qtod.training.settings import TrainingSettings
from qtod.training.trainer import train

out, examples, settings, fatal = sys.argv[1:]
progress.notice = lambda text: os.kill(os.getpid(), signal.SIGKILL) if text.startswith(fatal) else None
examples = [Example(*fields) for fields in json.loads(examples)]
train(examples, out, TrainingSettings(**json.loads(settings)), examples)
"""


def quick(start, **changes):
    return TrainingSettings(str(start), **{"rank": 4, "steps": 6, "precision": "float32", "batch_tokens": 30} | changes)


def script_arguments(tmp_path, out, settings, examples=EXAMPLES, fatal="never"):
    (tmp_path / "run.py").write_text(SCRIPT)
    rows = [[example.prompt, example.target, example.source] for example in examples]
    return [tmp_path / "run.py", out, json.dumps(rows), json.dumps(vars(settings)), fatal]


def one_batch(folder):
    encoded = batches.encode(EXAMPLES, Tokenizer(folder))
    return [torch.from_numpy(batches.padded(side)) for side in zip(*encoded, strict=True)]


def mean_loss(score, folder, examples):
    tokenizer = Tokenizer(folder)
    tokens = sum(len(tokenizer.encode(example.target)) for example in examples)
    return -sum(score(example.prompt, example.target) for example in examples) / tokens


@pytest.mark.parametrize("method", ["lora", "full"])
@pytest.mark.parametrize("kind", ["flan", "original", "published"])
def test_loss_equals_that_of_transformers(tiny, flan_small, reference, kind, method):
    folder = tiny.get(kind, flan_small)
    model = starting_model(folder, None, quick(folder, method=method), CPU, with_slots=False)
    assert model(*one_batch(folder)).item() == pytest.approx(mean_loss(reference(folder), folder, EXAMPLES), rel=1e-4)


def test_bfloat16_loss_is_close(flan_small, reference):
    model = starting_model(flan_small, None, quick(flan_small, precision="bfloat16"), CPU, with_slots=False)
    expected = mean_loss(reference(flan_small), flan_small, EXAMPLES)
    assert model(*one_batch(flan_small)).item() == pytest.approx(expected, rel=0.02)


def gradients(folder, **changes):
    model = starting_model(folder, None, quick(folder, **changes), CPU, with_slots=False)
    loss = model(*one_batch(folder))
    loss.backward()
    return loss.item(), model


@pytest.mark.skipif(bool(int8_obstacle(CPU)), reason=f"int8 needs {int8_obstacle(CPU)}")
def test_int8_keeps_the_loss_and_the_direction_of_the_gradient(flan_small):
    (exact, model), (rounded, other) = gradients(flan_small), gradients(flan_small, precision="int8")
    both = [
        torch.cat([it.grad.flatten() for it in each.parameters() if it.grad is not None]) for each in (model, other)
    ]
    assert rounded == pytest.approx(exact, rel=0.05)
    assert torch.cosine_similarity(*both, dim=0) > 0.8


def test_frozen_blocks_alone_stay_unchanged(tiny, tmp_path):
    train(EXAMPLES, tmp_path, quick(tiny["flan"], frozen_blocks=1))
    adapter = load_file(tmp_path / "adapter.safetensors")
    unchanged = {name for name, factor in adapter.items() if name.endswith(".b") and not factor.any()}
    assert (
        unchanged == {name for name in adapter if name.startswith("encoder.block.0.") and name.endswith(".b")} != set()
    )


def test_int8_and_frozen_blocks_are_refused_for_full_training():
    for changes in ({"precision": "int8"}, {"frozen_blocks": 2}):
        with pytest.raises(SettingsError, match="lora method only"):
            TrainingSettings(method="full", **changes)


def test_lora_gradients_equal_those_of_autograd():
    torch.manual_seed(0)
    base, a, b, x = (
        torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((6, 5), (2, 4, 5), (2, 3, 4), (7, 5))
    )
    merged = base + (b @ a).flatten(0, 1)
    ours = torch.autograd.grad(Merged(merged.detach(), a, b)(x).square().sum(), (a, b, x))
    torch.testing.assert_close(ours, torch.autograd.grad((x @ merged.T).square().sum(), (a, b, x)))


@pytest.mark.parametrize(("kind", "method"), [("flan", "lora"), ("flan", "full"), ("original", "full")])
def test_the_written_model_is_the_trained_one(tiny, reference, tmp_path, kind, method):
    settings = quick(tiny[kind], method=method, steps=30, learning_rate=1e-2, report_steps=5)
    reports = train(EXAMPLES, tmp_path, settings, EXAMPLES)
    before = reference(tiny[kind])
    after = reference(tiny[kind], tmp_path / "adapter.safetensors") if method == "lora" else reference(tmp_path)
    for source in ("chat", "shop"):
        examples = [example for example in EXAMPLES if example.source == source]
        assert reports[-1].dev_loss[source] == pytest.approx(mean_loss(after, tiny[kind], examples), rel=0.01)
        assert reports[-1].dev_loss[source] < 0.85 * mean_loss(before, tiny[kind], examples)
    example = EXAMPLES[0]
    (score,) = load_engine(tmp_path).score(example.prompt, [example.target])
    assert score == pytest.approx(after(example.prompt, example.target), rel=0.05, abs=0.1)
    assert not (tmp_path / "checkpoint.pt").exists()


@pytest.mark.parametrize("method", ["lora", "full"])
def test_a_trained_folder_is_a_start(tiny, tmp_path, method):
    first = train(EXAMPLES, tmp_path / "a", quick(tiny["flan"], learning_rate=1e-2), EXAMPLES)
    assert {it.dtype for it in load_file(tmp_path / "a" / "adapter.safetensors").values()} == {torch.float16}
    still = quick(tmp_path / "a", method=method, rank=8, steps=1, learning_rate=1e-12)
    second = train(EXAMPLES[1:], tmp_path / "b", still, EXAMPLES)
    assert second[-1].dev_loss == pytest.approx(first[-1].dev_loss, rel=1e-3)


def test_flan_learns_to_copy_slots_that_its_pretraining_never_used(tmp_path):
    def example(name, price):
        name, price = f"<extra_id_{name}>", f"<extra_id_{price}>"
        return Example(f"name {name}, price {price}; how much?", f"{name} costs {price}.")

    examples = [example(number % 100, (number * 7 + 3) % 100) for number in range(80)]
    train(examples, tmp_path, TrainingSettings("google/flan-t5-small", steps=20, batch_tokens=90, learning_rate=1e-3))
    unseen = example(60, 45)
    assert load_engine(tmp_path).complete(unseen.prompt) == unseen.target


def test_a_killed_run_resumes_to_the_same_weights(tiny, tmp_path):
    settings = quick(tiny["flan"], checkpoint_minutes=0, report_steps=1)
    arguments = script_arguments(tmp_path, tmp_path / "killed", settings, fatal="step 4,")
    assert subprocess.run([sys.executable, *arguments]).returncode == -signal.SIGKILL
    assert json.loads((tmp_path / "killed" / "training.json").read_text())["state"]["step"] == 3
    with pytest.raises(ModelError, match="other examples or settings"):
        train(EXAMPLES[:2], tmp_path / "killed", settings)

    resumed = train(EXAMPLES, tmp_path / "killed", settings)
    whole = train(EXAMPLES, tmp_path / "whole", settings)
    assert [report.loss for report in resumed] == pytest.approx([report.loss for report in whole])
    torch.testing.assert_close(*(load_file(tmp_path / name / "adapter.safetensors") for name in ("killed", "whole")))
    assert train(EXAMPLES, tmp_path / "killed", settings) == resumed


def test_two_processes_train_as_one_with_twice_the_batch(tiny, tmp_path):
    examples = [Example("is it red", "Yes"), Example("is it blue", "No")]
    settings = quick(tiny["flan"], learning_rate=1e-2, batch_tokens=1)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = script_arguments(tmp_path, tmp_path / "two", settings, examples)
    subprocess.run([*launcher, *loopback, *arguments], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    two = json.loads((tmp_path / "two" / "training.json").read_text())["state"]["reports"][-1]
    one = train(examples, tmp_path / "one", replace(settings, batch_tokens=100), examples)[-1]
    assert two["examples"] == one.examples == 12
    assert two["dev_loss"] == pytest.approx(one.dev_loss, rel=1e-3)


def test_a_run_ends_by_epochs_or_by_minutes(tiny, tmp_path):
    assert train(EXAMPLES, tmp_path / "a", quick(tiny["flan"], steps=None, epochs=2))[-1].examples == 2 * len(EXAMPLES)
    assert train(EXAMPLES, tmp_path / "b", quick(tiny["flan"], steps=None, minutes=1e-9))[-1].step == 1


def test_the_learning_rate_rises_holds_and_falls_to_zero():
    settings = TrainingSettings(learning_rate=1, warmup_steps=10, decay_share=0.5)
    rates = [settings.rate_at(step, step / 100) for step in (0, 4, 9, 50, 75, 100)]
    assert rates == pytest.approx([0.1, 0.5, 1, 1, 0.5, 0])


def test_an_epoch_has_each_example_once_within_the_token_budget(flan_small):
    examples = [Example("word " * (number % 37), "yes " * (number % 23)) for number in range(300)]
    encoded = batches.encode(examples, Tokenizer(flan_small))
    epoch = batches.epoch(encoded, 200, seed=1, number=0)
    assert sorted(id(example) for batch in epoch for example in batch) == sorted(map(id, encoded))
    assert max(sum(batches.padded(side).size for side in zip(*batch, strict=True)) for batch in epoch) <= 200


def test_bad_input_is_refused(tiny, tmp_path):
    with pytest.raises(SettingsError, match="steps must be above 0"):
        TrainingSettings(steps=0)
    with pytest.raises(CorpusError, match="no example"):
        train([], tmp_path, quick(tiny["flan"]))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="neither an empty folder"):
        train(EXAMPLES, tmp_path, quick(tiny["flan"]))
