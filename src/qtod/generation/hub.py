"""Downloads from Hugging Face. Only a model's first run imports this."""

import io
import json
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import GatedRepoError, RemoteEntryNotFoundError
from tqdm import tqdm

from qtod import cache, progress
from qtod.errors import ModelError
from qtod.generation.weights import Architecture

_SHARD_LIST = "model.safetensors.index.json"


def download(repository: str, revision: str | None) -> Path:
    """The folder, in the hub client's own cache, that holds the model. Its name is the commit."""
    folder = _download_file(repository, revision, "config.json").parent
    Architecture.read(folder)  # refuse another kind of model before fetching its gigabytes
    commit = folder.name
    _download_file(repository, commit, "tokenizer.json")
    if not (folder / _SHARD_LIST).exists():  # with no network the hub cannot say that the single file is missing
        with suppress(_MissingFileError):
            return _download_file(repository, commit, "model.safetensors").parent
    shards = json.loads(_download_file(repository, commit, _SHARD_LIST).read_bytes())["weight_map"].values()
    for shard in sorted(set(shards)):
        _download_file(repository, commit, shard)
    return folder


class _MissingFileError(ModelError):
    pass


def _download_file(repository: str, revision: str | None, name: str) -> Path:
    with ExitStack() as tasks:

        class Bar(tqdm):  # type: ignore[misc]
            """Draws nothing itself, and passes the bytes on."""

            def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
                super().__init__(total=total, initial=initial, file=io.StringIO())
                self._advance = tasks.enter_context(progress.task(f"Downloading {repository}: {name}", total))
                self._advance(initial)

            def update(self, n: float | None = 1) -> None:
                self._advance(n or 0)

            def update_transfer(self, n: float | None = 1) -> None:
                """Having this method keeps the hub client from opening a second bar for the same file."""

            def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None:
                pass

        try:
            return Path(hf_hub_download(repository, name, revision=revision, tqdm_class=Bar))
        except RemoteEntryNotFoundError as error:
            raise _MissingFileError(f"The model {repository} has no {name.removesuffix('.index.json')}") from error
        except Exception as error:  # the hub client, its HTTP library and its native downloader share no base class
            raise ModelError(f"Cannot fetch the model {repository} from Hugging Face: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    if isinstance(error, GatedRepoError):
        return "it is gated; accept its terms there and set HF_TOKEN"
    if getattr(error, "errno", None) in cache.DISK_FAULTS:
        return f"{error}; set HF_HOME to download to another folder"
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return "there is no such model or revision, or it is private"
    return str(error.__cause__ or error).partition("\n")[0]
