import os
import socket
import uuid

import pytest

from qtod.retrieval.opensearch import Cluster


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("QTOD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def dead_node():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{silent.getsockname()[1]}"


@pytest.fixture
def opensearch(monkeypatch):
    """The URLs of a cluster. The test's indexes get a prefix of their own, and are removed after it."""
    urls = os.environ.get("QTOD_TEST_OPENSEARCH")
    if not urls:
        pytest.skip("QTOD_TEST_OPENSEARCH names no cluster; scripts/opensearch.sh starts one")
    prefix = f"qtod-test-{uuid.uuid4().hex[:8]}"
    monkeypatch.setattr("qtod.retrieval.opensearch.versions.PREFIX", prefix)
    yield urls
    Cluster(urls).ask("DELETE", f"/{prefix}-*")


@pytest.fixture(params=["embedded", "opensearch"])
def retriever(request):
    return "embedded" if request.param == "embedded" else request.getfixturevalue("opensearch")
