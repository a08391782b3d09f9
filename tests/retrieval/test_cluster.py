import base64
import os
import socket
import subprocess
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from qtod.catalog import Catalog
from qtod.errors import RetrieverError
from qtod.retrieval.cluster import Cluster
from qtod.retrieval.opensearch import OpenSearchIndex
from qtod.retrieval.protocol import Between, Order

SCRIPT = Path(__file__).parents[2] / "scripts" / "opensearch.sh"


def priced(size):
    return [{"name": f"Item {number}", "price": number} for number in range(size)]


def dear(catalog, low=1):
    return catalog.retriever.select(Between("price", low), Order("price", True), 2)


@pytest.fixture
def dead_node():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{silent.getsockname()[1]}"


@pytest.fixture
def mock_node():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.login = self.headers["Authorization"]
            status, kind, text = server.answer
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def refusal(urls, cause):
    with pytest.raises(RetrieverError, match=cause) as raised:
        Catalog.from_source(priced(2), retriever=urls)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value, limit=0)) and "\n" not in str(raised.value)


@pytest.mark.parametrize("urls", ["", "bm25", "me:hunter2@x", "http://me:hunter2/a@x", "http://me:12/hunter2@x"])
def test_a_retriever_that_is_no_url(urls):
    refusal(urls, '"embedded" or OpenSearch URLs')


def test_no_node_answers(dead_node):
    refusal(dead_node.replace("//", "//me:hunter2@"), f"cannot reach OpenSearch at {dead_node}: Connection refused")


def test_a_login_is_sent_and_never_shown(mock_node):
    mock_node.answer = 401, "text/plain", "Unauthorized"
    refusal(mock_node.url.replace("//", "//me:hunter2%40@"), "refused access")
    assert mock_node.login == "Basic " + base64.b64encode(b"me:hunter2@").decode()


@pytest.mark.parametrize("answer", [(200, "text/html", "<p>Hello"), (200, "application/json", "{}")])
def test_another_kind_of_server(mock_node, answer):
    mock_node.answer = answer
    refusal(mock_node.url, "does not answer as OpenSearch does")


def test_a_dead_node_is_passed_over(opensearch, dead_node):
    catalog = Catalog.from_source(priced(5), retriever=f"{dead_node},{opensearch}")
    assert [dear(catalog) for _ in range(4)] == [(4, [4, 3])] * 4


def test_an_index_is_built_once_and_a_cut_build_is_finished(opensearch, monkeypatch):
    monkeypatch.setattr("qtod.retrieval.opensearch._BULK_ROWS", 2)
    upload, uploads = OpenSearchIndex._upload, []

    def cut_short(index, rows):
        uploads.append(rows.height)
        if len(uploads) == 2:
            raise KeyboardInterrupt
        upload(index, rows)

    monkeypatch.setattr(OpenSearchIndex, "_upload", cut_short)
    with pytest.raises(KeyboardInterrupt):
        Catalog.from_source(priced(5), retriever=opensearch)
    assert [dear(Catalog.from_source(priced(5), retriever=opensearch)) for _ in range(2)] == [(4, [4, 3])] * 2
    assert uploads == [2, 2, 2, 2, 1]


def test_old_versions_are_removed_and_come_back_if_they_are_in_use(opensearch):
    other = Catalog.from_source(priced(3), "others", retriever=opensearch)
    versions = [Catalog.from_source(priced(size), "items", retriever=opensearch) for size in (3, 4, 5)]
    stored = Cluster(opensearch).ask("GET", "/qtod-test-*/_settings")
    assert [catalog.retriever.name in stored for catalog in (other, *versions)] == [True, False, True, True]
    assert dear(versions[0]) == (2, [2, 1])


@pytest.mark.skipif(not os.environ.get("QTOD_TEST_FAILOVER"), reason="QTOD_TEST_FAILOVER=1 starts three nodes")
def test_losing_one_of_three_nodes_loses_no_answer():
    def script(*arguments):
        env = os.environ | {"QTOD_OPENSEARCH_PORT": "19400"}
        return subprocess.run([SCRIPT, *arguments], env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    urls = script("start", "3").strip()
    try:
        catalog, cluster = Catalog.from_source(priced(2000), retriever=urls), Cluster(urls)
        copies = cluster.ask("GET", f"/_cat/shards/{catalog.retriever.name}", params={"format": "json"})
        assert [copy["docs"] for copy in copies] == ["2000"] * 3
        (leader,) = cluster.ask("GET", "/_cat/cluster_manager", params={"format": "json"})
        killed = threading.Event()

        def search(client):
            """Up to 1,000 searches while the node is being killed, and 100 after it."""
            after = 0
            for low in range(client, 1100 + client):
                assert dear(catalog, low) == (2000 - low, [1999, 1998])
                after += killed.wait(0.02)
                if after == 100:
                    break
            return after

        with ThreadPoolExecutor(4) as pool:
            clients = pool.map(search, range(4))
            killed.wait(1)
            script("kill", leader["node"].removeprefix("node-"))
            killed.set()
            assert list(clients) == [100] * 4
        assert dear(Catalog.from_source(priced(50), retriever=urls)) == (49, [49, 48])
        assert cluster.ask("GET", "/_cluster/health")["number_of_nodes"] == 2
    finally:
        script("stop")
