"""Each test has a cache of its own. Only the converted model lives in the user's, so that it is made just once."""

import os
from functools import cache as once

import pytest

from qtod import cache
from qtod.generation import load_engine, models

_USER_CACHE = cache.root()
_MODEL = os.environ.get("QTOD_MODEL") or None
_converted_folder = models.converted_folder


@once
def _default_model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QTOD_CACHE", str(_USER_CACHE))
        return _converted_folder(_MODEL).absolute()


@pytest.fixture(scope="session", autouse=True)
def _session_defaults(tmp_path_factory):
    """Also for fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QTOD_CACHE", str(tmp_path_factory.mktemp("session-cache")))
        patch.delenv("QTOD_MODEL", raising=False)
        patch.setattr(models, "converted_folder", lambda model: _converted_folder(model or _default_model()))
        yield


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("QTOD_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def model_folder():
    """The shipped model, or QTOD_MODEL, converted. Give it to a subprocess as --model."""
    return _default_model()


@pytest.fixture(scope="session")
def engine(model_folder):
    return load_engine(model_folder)
