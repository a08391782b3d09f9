import pytest

from qtod.generation.source import find_source


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("model-cache")


@pytest.fixture(autouse=True)
def own_cache(model_cache, monkeypatch):
    monkeypatch.setenv("QTOD_CACHE", str(model_cache))


@pytest.fixture(scope="session")
def flan_small():
    return find_source("google/flan-t5-small").fetch_base()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, flan_small):
    """Random models of each kind, "flan" and "original", as transformers saves them."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    folders = {}
    for kind, feed_forward in (("flan", "gated-gelu"), ("original", "relu")):
        torch.manual_seed(0)
        config = transformers.T5Config(
            d_model=32,
            d_kv=8,
            d_ff=48,
            num_heads=4,
            num_layers=2,
            num_decoder_layers=3,
            relative_attention_max_distance=40,
            feed_forward_proj=feed_forward,
            tie_word_embeddings=kind == "original",
            decoder_start_token_id=0,
        )
        model = transformers.T5ForConditionalGeneration(config)
        if kind == "flan":
            model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight) * 0.3)
        folders[kind] = tmp_path_factory.mktemp(kind)
        model.save_pretrained(folders[kind])
        (folders[kind] / "tokenizer.json").write_bytes((flan_small / "tokenizer.json").read_bytes())
    return folders


@pytest.fixture(scope="session")
def reference():
    """The log-probability of a target by transformers, with the same tokens."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    from safetensors.torch import load_file

    from qtod.generation.tokenizer import Tokenizer

    def load(folder, adapter=None):
        model = transformers.T5ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32).eval()
        tokenizer = Tokenizer(folder)
        factors = load_file(adapter) if adapter else {}
        for name in {key[:-2] for key in factors}:
            change = factors[f"{name}.b"].float() @ factors[f"{name}.a"].float()
            model.get_parameter(name).data[-len(change) :] += change

        @torch.no_grad()
        def score(prompt, target):
            labels = torch.tensor([tokenizer.encode(target)])
            return -model(torch.tensor([tokenizer.encode(prompt)]), labels=labels).loss.item() * labels.numel()

        return score

    return load
