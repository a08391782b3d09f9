import base64
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from qtod.catalog import Catalog
from qtod.errors import RetrieverError
from qtod.retrieval.opensearch import Cluster, cluster, versions
from qtod.retrieval.opensearch.upload import Upload
from qtod.retrieval.protocol import Between, Order
from qtod.server.live.table import LiveTable
from qtod.settings import Settings


def priced(size):
    return [{"name": f"Item {number}", "price": number} for number in range(size)]


def dear(catalog, low=1):
    return catalog.retriever.select(Between("price", low), Order("price", True), 2)


def stored(urls):
    return set(Cluster(urls).ask("GET", f"/{versions.PREFIX}-*/_settings"))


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


def test_a_url_with_no_port_means_the_usual_one():
    assert cluster._parse("http://a/os, https://b, http://c:9200")[0] == [
        "http://a:80/os",
        "https://b",
        "http://c:9200",
    ]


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
    monkeypatch.setattr("qtod.retrieval.opensearch.upload._BULK_ROWS", 2)
    upload, uploads = Upload._send, []

    def cut_short(index, rows):
        uploads.append(rows.height)
        if len(uploads) == 2:
            raise KeyboardInterrupt
        upload(index, rows)

    monkeypatch.setattr(Upload, "_send", cut_short)
    with pytest.raises(KeyboardInterrupt):
        Catalog.from_source(priced(5), retriever=opensearch)
    assert [dear(Catalog.from_source(priced(5), retriever=opensearch)) for _ in range(2)] == [(4, [4, 3])] * 2
    assert uploads == [2, 2, 2, 2, 1]


def test_old_versions_are_removed_and_come_back_if_they_are_in_use(opensearch):
    other = Catalog.from_source(priced(3), "others", retriever=opensearch)
    items = [Catalog.from_source(priced(size), "items", retriever=opensearch) for size in (3, 4, 5)]
    assert stored(opensearch) == {catalog.retriever.name for catalog in (other, *items[1:])}
    assert dear(items[0]) == (2, [2, 1]) and items[0].retriever.name in stored(opensearch)


def test_a_newly_hidden_column_leaves_the_cluster_and_an_old_catalog_does_not_put_it_back(opensearch):
    rows = [row | {"supplier": "Quixotrade"} for row in priced(3)]
    before = Catalog.from_source(rows, retriever=opensearch)
    after = Catalog.from_source(rows, settings=Settings(hidden_columns=["supplier"]), retriever=opensearch)
    assert dear(before) == dear(after) == (2, [2, 1])
    assert stored(opensearch) == {after.retriever.name}


def test_a_row_that_the_settings_the_file_or_an_edit_hides_leaves_the_cluster(opensearch, tmp_path, monkeypatch):
    monkeypatch.setenv("QTOD_DATA", str(tmp_path / "data"))
    monkeypatch.setattr("qtod.server.live.table._TURN_PATIENCE_SECONDS", 600)
    path = tmp_path / "shop.csv"
    path.write_text("name,status,price\nLamp,live,1\nDesk,live,2\nRug,live,3\nVase,live,4\nStool,draft,5\n")
    live = LiveTable(str(path), retriever=opensearch)
    live.edit(lambda editor: editor.change("Vase", {"price": "6"}))
    for hide, rows in [
        (lambda: path.with_suffix(".qtod.toml").write_text('hidden_rows = { status = ["draft"] }'), 4),
        (lambda: path.write_text(path.read_text().replace("Lamp,live", "Lamp,draft")), 3),
        (lambda: live.edit(lambda editor: editor.change("Desk", {"status": "draft"})), 2),
        (lambda: live.edit(lambda editor: editor.edits.clear()), 3),
    ]:
        hide()
        assert dear(live.current()).total == rows
        assert stored(opensearch) == {live.catalog.retriever.name}


def test_an_index_that_is_deleted_while_it_is_built_is_not_remade_with_guessed_types(opensearch, monkeypatch):
    send = Upload._send

    def after_deletion(upload, rows):
        Cluster(opensearch).ask("DELETE", f"/{versions.PREFIX}-*")
        send(upload, rows)

    monkeypatch.setattr(Upload, "_send", after_deletion)
    with pytest.raises(RetrieverError, match="no such index"):
        Catalog.from_source(priced(3), retriever=opensearch)
    assert not stored(opensearch)


def test_rows_that_a_busy_cluster_turns_away_are_sent_again(opensearch, monkeypatch):
    ask, busy = Cluster.ask, [{"items": [{"index": {"status": 429, "error": {"reason": "rejected execution"}}}]}]

    def ask_a_busy_cluster(self, method, path, *rest, **options):
        return busy.pop() if busy and path.endswith("_bulk") else ask(self, method, path, *rest, **options)

    monkeypatch.setattr(Cluster, "ask", ask_a_busy_cluster)
    assert dear(Catalog.from_source(priced(3), retriever=opensearch)) == (2, [2, 1]) and not busy
