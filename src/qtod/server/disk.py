"""The data folder, and names for what is kept. Unlike the cache, it holds things that cannot be built again."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from qtod.server.errors import ServerError


def data_folder() -> Path:
    folder = Path(os.environ.get("QTOD_DATA") or user_data_path("qtod", appauthor=False)).expanduser().absolute()
    with using(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def using(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ServerError(f"cannot use {path}: {reason}; QTOD_DATA names another data folder") from error


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def absolute(source: str) -> str:
    """Links are not followed, so a table stays the same table when a deployment repoints one."""
    return os.path.abspath(os.path.expanduser(source))  # noqa: PTH100, PTH111
