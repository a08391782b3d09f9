"""Where a model's weights come from: what a name or a path means, before anything is downloaded."""

import hashlib
import json
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from qtod import cache
from qtod.errors import ModelError, SettingsError
from qtod.generation.card import CARD_FILE, Card

ADAPTER_FILE = "adapter.safetensors"
SHIPPED_ADAPTER = Path(__file__).parent / "adapters" / "base.safetensors"
SHIPPED_BASE = "google/flan-t5-base"
PINNED_REVISIONS = {
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
}
_HUB_ID = re.compile(r"(?P<repository>(\w[\w.-]*/)?\w[\w.-]*)(@(?P<revision>[\w./-]+))?")


@dataclass(frozen=True)
class Source:
    """A T5 in the layout of transformers, and the adapter to add to it, if any."""

    name: str
    base: str | Path
    """A Hugging Face id, or a folder."""
    revision: str | None
    adapter: Path | None
    prompts: dict[str, str]

    @property
    def fingerprint(self) -> str:
        """A hash of all that the weights depend on. It needs no network."""
        if isinstance(self.base, Path):
            files = [self.base / "config.json", self.base / "tokenizer.json", *weight_files(self.base)]
            parts = [cache.content_key(file) for file in files]
        else:
            parts = [f"{self.base}@{self.revision}"]
        adapter = self.adapter and cache.content_key(self.adapter)
        return hashlib.sha256(json.dumps([parts, adapter, self.prompts], sort_keys=True).encode()).hexdigest()

    def fetch_base(self) -> Path:
        """The folder of the base model, downloaded if need be."""
        if isinstance(self.base, Path):
            return self.base
        from qtod.generation.hub import download

        return download(self.base, self.revision)


def find_source(model: str | Path | None) -> Source:
    """Read "base", an adapter file, a trained folder, a transformers folder or a Hugging Face id."""
    if model is None or model == "base":
        return replace(find_source(SHIPPED_ADAPTER), name="base")
    path = Path(model).expanduser().absolute()
    if path.is_file():
        if path.name == ADAPTER_FILE and Card.read(path.parent).base:
            return find_source(path.parent)
        return replace(_on_hub(SHIPPED_BASE), name=path.stem, adapter=path)
    if not path.is_dir():
        if isinstance(model, Path) or model.endswith(".safetensors"):
            raise ModelError(f"There is no model at {model}")
        return _on_hub(model)
    card = Card.read(path)
    if card.base and (path / ADAPTER_FILE).exists():
        base = _checked(Path(card.base)) if Path(card.base).is_absolute() else card.base
        return Source(path.name, base, card.revision, path / ADAPTER_FILE, card.prompts)
    return Source(path.name, _checked(path), None, None, card.prompts)


def on_local_base(source: Source, base: Path, folder: Path) -> Path:
    """Make `folder` a model that pairs the source's adapter with a local copy of its base."""
    if source.adapter is None:
        raise SettingsError(
            f"--base goes with an adapter, and {source.name} is a whole model: give the folder as --start"
        )
    shutil.copyfile(source.adapter, folder / ADAPTER_FILE)
    (folder / CARD_FILE).write_text(Card(source.prompts, str(find_source(base).base)).to_json(), encoding="utf-8")
    return folder


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors"))


def _on_hub(model: str) -> Source:
    match = _HUB_ID.fullmatch(model)
    if not match:
        raise ModelError(f"The model {model!r} is not a file, a folder or a Hugging Face id")
    repository = match["repository"]
    return Source(repository, repository, match["revision"] or PINNED_REVISIONS.get(repository), None, Card().prompts)


def _checked(folder: Path) -> Path:
    if not (weight_files(folder) and (folder / "config.json").exists() and (folder / "tokenizer.json").exists()):
        raise ModelError(f"{folder} holds no T5 weights: it needs config.json, tokenizer.json and model.safetensors")
    return folder
