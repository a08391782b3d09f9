import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ctranslate2
import numpy as np
import pytest
from safetensors.numpy import save_file

from qtod.errors import ModelError
from qtod.generation import export_model, load_engine
from qtod.generation.convert import convert
from qtod.generation.tokenizer import Tokenizer
from qtod.generation.weights import read_tensors

PROMPT = "translate English to German: " + "The house is very small, and the garden is large. " * 5
TARGET = "Das Haus ist sehr klein, und der Garten ist groß."
RUN = """
import contextlib, json, os, sys
from qtod import progress
from qtod.generation import load_engine

done = {}
class Sink:
    @contextlib.contextmanager
    def task(self, description, total):
        done[description] = 0
        yield lambda amount=1: done.update({description: done[description] + amount})
        if description.split()[0] == os.environ.get("DIE_AFTER"):
            os.kill(os.getpid(), 9)
progress.report_to(Sink())
score = load_engine(sys.argv[1]).score("a", ["b"])
heavy = [name for name in ("torch", "transformers", "huggingface_hub") if name in sys.modules]
print(json.dumps({"score": score, "tasks": done, "heavy": heavy}))
"""


@pytest.mark.parametrize("kind", ["flan", "original", "published"])
def test_conversion_keeps_log_probabilities(tiny, flan_small, reference, tmp_path, kind):
    base, adapter = tiny.get(kind, flan_small), None
    if kind == "published":
        adapter, name, chance = (
            tmp_path / "a.safetensors",
            "decoder.block.1.layer.1.EncDecAttention.v.weight",
            np.random.default_rng(0),
        )
        factors = {f"{name}.a": chance.normal(size=(4, 512)), f"{name}.b": chance.normal(size=(384, 4))}
        save_file({key: value.astype(np.float16) for key, value in factors.items()}, adapter)
    convert(base, tmp_path, adapter, quantization="float32")
    tokenizer = Tokenizer(base)
    prompt, target = (tokenizer.names(tokenizer.encode(text)) for text in (PROMPT, TARGET))
    (result,) = ctranslate2.Translator(str(tmp_path), intra_threads=1).score_batch([prompt], [target[:-1]])
    assert sum(result.log_probs) == pytest.approx(reference(base, adapter)(PROMPT, TARGET), abs=0.01)


def test_int8_stays_close_to_pytorch(flan_small, reference):
    (score,) = load_engine("google/flan-t5-small").score(PROMPT, [TARGET])
    assert score == pytest.approx(reference(flan_small)(PROMPT, TARGET), rel=0.1)


def test_bfloat16_weights_are_read(tmp_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("safetensors.torch").save_file({"x": torch.tensor([[1.5, -3.0]]).bfloat16()}, tmp_path / "w")
    assert read_tensors(tmp_path / "w")["x"].tolist() == [[1.5, -3.0]]


class Hub(BaseHTTPRequestHandler):
    """Serves one folder as the repository test/tiny. While `stall` is set, it stops halfway through the weights."""

    def do_HEAD(self):
        self.server.requests += 1
        file = self.server.folder / self.path.rpartition("/")[2]
        if not self.path.startswith("/test/tiny/resolve/") or not file.is_file():
            faults = {"tiny": (404, "EntryNotFound"), "gated": (403, "GatedRepo"), "absent": (401, "RepoNotFound")}
            status, code = faults[self.path.split("/")[2]]
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.end_headers()
            return b""
        body = file.read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        if self.server.stall and self.path.endswith("safetensors"):
            self.wfile.write(body[: len(body) // 2])
            self.server.stalled.set()
            self.rfile.read()
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.requests, server.stall, server.stalled = tiny["flan"], 0, False, threading.Event()
    environment = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "QTOD_CACHE": str(tmp_path / "cache"),
        "NO_PROXY": "*",
        "no_proxy": "*",
    }
    server.start = lambda model="test/tiny", **variables: subprocess.Popen(
        [sys.executable, "-c", RUN, str(model)],
        env=environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def outcome(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return json.loads(output)


def test_a_doubled_first_run_converts_once_and_later_runs_need_no_hub(hub, tiny):
    first, second = map(outcome, [hub.start(), hub.start()])
    assert first["score"] == second["score"] == load_engine(tiny["flan"]).score("a", ["b"])
    assert sum(task.startswith("Converting") for run in (first, second) for task in run["tasks"]) == 1
    downloaded = (first["tasks"] | second["tasks"])["Downloading test/tiny: model.safetensors"]
    assert downloaded == (tiny["flan"] / "model.safetensors").stat().st_size
    assert not {"torch", "transformers"} & {*first["heavy"], *second["heavy"]}
    hub.requests = 0
    assert outcome(hub.start()) == {"score": first["score"], "tasks": {}, "heavy": []}
    assert hub.requests == 0


def test_a_run_killed_in_the_download_does_no_harm(hub, tiny, tmp_path):
    hub.stall = True
    process = hub.start()
    assert hub.stalled.wait(120)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    hub.stall = False
    assert list(tmp_path.glob("cache/models/*.partial"))
    assert outcome(hub.start())["score"] == load_engine(tiny["flan"]).score("a", ["b"])
    assert not list(tmp_path.glob("cache/models/*.partial"))


def test_a_run_killed_in_the_conversion_does_no_harm(hub, tiny, tmp_path):
    hub.start(tiny["flan"], DIE_AFTER="Converting").communicate()
    assert list(tmp_path.glob("cache/models/*.partial/model.bin"))
    assert outcome(hub.start(tiny["flan"]))["score"] == load_engine(tiny["flan"]).score("a", ["b"])
    assert not list(tmp_path.glob("cache/models/*.partial"))


@pytest.mark.parametrize(("model", "cause"), [("test/absent", "there is no such model"), ("test/gated", "it is gated")])
def test_a_model_that_the_hub_withholds_is_named(hub, model, cause):
    last_line = hub.start(model).communicate()[1].splitlines()[-1]
    assert last_line.startswith(f"qtod.errors.ModelError: Cannot fetch the model {model} from Hugging Face: {cause}")


def test_a_model_in_shards_is_fetched_and_then_converts_with_no_network(hub, tiny, tmp_path):
    hub.folder = shutil.copytree(tiny["flan"], tmp_path / "shards", ignore=shutil.ignore_patterns("*.safetensors"))
    weights = read_tensors(tiny["flan"] / "model.safetensors")
    places = {name: f"model-0000{number % 2 + 1}-of-00002.safetensors" for number, name in enumerate(weights)}
    for shard in set(places.values()):
        save_file({name: weights[name] for name in weights if places[name] == shard}, hub.folder / shard)
    (hub.folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    online = outcome(hub.start())
    offline = outcome(hub.start(HF_HUB_OFFLINE="1", QTOD_CACHE=str(tmp_path / "empty")))
    assert online["score"] == offline["score"] == load_engine(tiny["flan"]).score("a", ["b"])


def test_an_exported_folder_stands_alone(tiny, tmp_path, monkeypatch):
    original, folder = load_engine(tiny["original"]), export_model(tiny["original"], tmp_path / "out")
    monkeypatch.setenv("QTOD_CACHE", str(tmp_path / "unused"))
    copy = load_engine(folder)
    assert (copy.identity, copy.score("a", ["b"])) == (original.identity, original.score("a", ["b"]))
    assert copy.prompts["query"] == "translate dialogue context to query: "
    assert not (tmp_path / "unused").exists()
    with pytest.raises(ModelError, match="not empty"):
        export_model(folder, folder)
    (folder / "model.bin").write_bytes((folder / "model.bin").read_bytes()[:1000])
    with pytest.raises(ModelError, match="Cannot load the model"):
        load_engine(folder)
    (folder / "qtod.json").write_text('{"format": 2}')
    with pytest.raises(ModelError, match="has format 2.*Upgrade qtod"):
        load_engine(folder)


def test_bad_models_are_refused_in_one_line(tiny, tmp_path):
    def refusal(model):
        with pytest.raises(ModelError) as caught:
            load_engine(model)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    assert "no model at" in refusal(tmp_path / "absent")
    assert "not a file, a folder or a Hugging Face id" in refusal("./no/such/folder")
    assert "holds no T5 weights" in refusal(tmp_path)
    other = shutil.copytree(tiny["flan"], tmp_path / "other")
    (other / "config.json").write_text('{"model_type": "gpt2"}')
    assert "not a T5" in refusal(other)
    (tmp_path / "qtod.json").write_text(json.dumps({"format": 1, "prompts": {}, "base": str(tiny["flan"])}))
    (tmp_path / "adapter.safetensors").write_bytes(b"junk")
    assert "Cannot read the weights" in refusal(tmp_path)
    save_file({f"shared.weight.{part}": np.ones((2, 2), np.float16) for part in "ab"}, tmp_path / "adapter.safetensors")
    assert "made for another base model" in refusal(tmp_path)
