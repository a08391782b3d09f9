"""A server on three OpenSearch nodes, one of which crashes."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from qtod.retrieval.opensearch import Cluster

pytestmark = pytest.mark.skipif(not os.environ.get("QTOD_TEST_FAILOVER"), reason="QTOD_TEST_FAILOVER=1 starts 3 nodes")

SCRIPT = Path(__file__).parents[2] / "scripts" / "opensearch.sh"
ROWS, VISITORS, EDITS_AFTER = 2000, 4, 5


def script(*arguments):
    env = os.environ | {"QTOD_OPENSEARCH_PORT": "19400"}
    return subprocess.run([SCRIPT, *arguments], env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def nodes():
    yield script("start", "3").strip()
    script("stop")


def test_losing_one_of_three_nodes_loses_no_answer_or_acknowledged_row(nodes, serve, lamps, wait_until):
    rows = (f"L-{number},Lamp {number},red,{number}\n" for number in range(ROWS))
    lamps.write_text("SKU,Name,Colour,Price\n" + "".join(rows))
    client, cluster = serve(retriever=nodes), Cluster(nodes)
    copies = cluster.ask("GET", "/_cat/shards/qtod-*", params={"format": "json"})
    assert [copy["docs"] for copy in copies] == [str(ROWS)] * 3
    (leader,) = cluster.ask("GET", "/_cat/cluster_manager", params={"format": "json"})
    killed, finished, acknowledged = threading.Event(), threading.Event(), []

    def visit(first):
        """The number of turns that began after the kill."""
        after = 0
        for turn in count(first):
            if finished.wait(0.05):
                break
            after += killed.is_set()
            low, known = turn % (ROWS - 1), len(acknowledged)
            answer = client.say(f"find / red / price over {low} / lowest price")
            assert (answer["total"], answer["ids"][0]) == (ROWS - 1 - low, f"L-{low + 1}")
            assert client.search("count; blue; price over 0")["total"] >= known
        return after

    def edit():
        """An edit may be refused while the cluster has no leader. It must then leave no trace."""
        after = 0
        for number in range(500):
            after_the_kill, sku = killed.is_set(), f"N-{number}"
            done = client.own("POST", "rows", {"SKU": sku, "Name": f"New {number}", "Colour": "blue", "Price": "5"})
            assert done.status_code in (201, 503), done.text
            if done.status_code == 201:
                acknowledged.append(sku)
                after += after_the_kill
            if after == EDITS_AFTER or finished.wait(0.1):
                break
        return after

    with ThreadPoolExecutor(VISITORS + 1) as pool:
        visits, editing = pool.map(visit, range(0, 100 * VISITORS, 100)), pool.submit(edit)
        try:
            wait_until(lambda: len(acknowledged) >= 2 or editing.done())
            script("kill", leader["node"].removeprefix("node-"))
            killed.set()
            assert editing.result() == EDITS_AFTER
        finally:
            finished.set()
        assert all(list(visits))

    assert cluster.ask("GET", "/_cluster/health")["number_of_nodes"] == 2
    for server in (client, serve(retriever=nodes)):  # the second knows only what is on the disk and the cluster
        assert server.search("count; blue")["total"] == len(acknowledged)
        assert [server.search(f"find; sku is {sku}")["ids"] for sku in acknowledged] == [[sku] for sku in acknowledged]
