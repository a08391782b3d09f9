import base64
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from qtod.catalog import Catalog
from qtod.errors import RetrieverError
from qtod.retrieval.cluster import Cluster
from qtod.retrieval.opensearch import OpenSearchIndex
from qtod.retrieval.protocol import Between, Order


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
