"""From a model's name to a running engine, by way of the cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from qtod import cache, progress
from qtod.errors import ModelError
from qtod.generation.card import CARD_FILE, FORMAT_VERSION, Card
from qtod.generation.engine import Engine
from qtod.generation.source import Source, find_source

_CONVERTED_FILES = ("model.bin", "config.json", "shared_vocabulary.json", "tokenizer.json", CARD_FILE)


def load_engine(model: str | Path | None = None) -> Engine:
    """Load a model, converting it on its first use.

    `model` is "base" (the default), an adapter file for Flan-T5-base, a converted folder, a trained folder, a
    transformers folder, a Hugging Face id, or an OpenAI-compatible endpoint as "URL#name".
    """
    if _is_endpoint(model):
        from qtod.generation.endpoint import EndpointEngine

        return EndpointEngine(str(model))
    from qtod.generation.local import LocalEngine

    return LocalEngine(converted_folder(model))


def export_model(model: str | Path | None, folder: str | Path) -> Path:
    """Write the converted model to a new or empty folder, which then runs anywhere with no network."""
    folder = Path(folder)
    try:
        if folder.exists() and any(folder.iterdir()):
            raise ModelError(f"Cannot export the model to {folder}: the folder is not empty")
        converted = converted_folder(model)
        folder.mkdir(parents=True, exist_ok=True)
        for name in _CONVERTED_FILES:  # the card is last, so an unfinished copy is not taken for a model
            shutil.copyfile(converted / name, folder / name)
    except OSError as error:
        raise ModelError(f"Cannot export the model to {folder}: {error}") from error
    return folder


def converted_folder(model: str | Path | None) -> Path:
    if _is_endpoint(model):
        raise ModelError("This needs a model on this machine, and an endpoint has no files to give")
    if folder := _ready_folder(model):
        return folder
    source = find_source(model)
    fingerprint = source.fingerprint

    def build(out: Path) -> None:
        _convert_in_child(source, out)
        card = Card(source.prompts, identity=f"{source.name}@{fingerprint[:12]}")
        (out / CARD_FILE).write_text(card.to_json(), encoding="utf-8")

    return cache.build_once("models", f"{FORMAT_VERSION}:{fingerprint}", build, owner=_owner(source))


def is_converted(model: str | Path | None) -> bool:
    """Whether loading should need no download or conversion. A quick guess: the cached version may be an older one."""
    if _is_endpoint(model) or _ready_folder(model):
        return True
    owner = _owner(find_source(model))
    return any(entry.owner == owner for entry in cache.entries())


def _ready_folder(model: str | Path | None) -> Path | None:
    folder = Path(str(model)).expanduser()
    is_ready = model not in (None, "base") and (folder / "model.bin").exists() and (folder / CARD_FILE).exists()
    return folder if is_ready else None


def _owner(source: Source) -> str:
    return str(source.adapter or source.base)


def _is_endpoint(model: str | Path | None) -> bool:
    return isinstance(model, str) and model.lower().startswith(("http://", "https://"))


def _convert_in_child(source: Source, out: Path) -> None:
    paths = [str(path) for path in (source.fetch_base(), out, source.adapter) if path]
    with progress.task(f"Converting the model {source.name} (only this once)"):
        child = subprocess.run(
            [sys.executable, "-P", "-m", "qtod.generation.convert", *paths],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if child.returncode == 0:
        return
    if child.returncode < 0:
        raise ModelError(f"The conversion of {source.name} was stopped by signal {-child.returncode}; is memory short?")
    if child.returncode in cache.DISK_FAULTS:
        raise OSError(child.returncode, os.strerror(child.returncode))
    reason = child.stderr.strip().rpartition("\n")[2] or os.strerror(child.returncode)
    raise ModelError(f"Cannot convert the model {source.name}: {reason}")
