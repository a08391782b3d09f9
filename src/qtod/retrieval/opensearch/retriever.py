"""Searching one version of a table on the cluster."""

import threading
from collections.abc import Callable, Iterable

import polars as pl

from qtod import progress
from qtod.retrieval.embedded import EmbeddedIndex
from qtod.retrieval.opensearch.cluster import Cluster, Declined
from qtod.retrieval.opensearch.queries import Json, Queries
from qtod.retrieval.opensearch.upload import Upload
from qtod.retrieval.opensearch.versions import Version
from qtod.retrieval.protocol import EVERY_ROW, Filter, Order, Selection
from qtod.tables import Table

_PAGE_ROWS = 10_000
# By default a search that loses a shard answers from the others, with counts that are too low.
_SEARCH_PARAMS = {"allow_partial_search_results": "false", "filter_path": "hits.total,hits.hits.sort"}


class OpenSearchIndex:
    def __init__(
        self, cluster: Cluster, table: Table, batches: Callable[[], Iterable[pl.DataFrame]], version: Version
    ) -> None:
        """The first process to need a version builds its index."""
        self._cluster, self._table, self._batches, self._version = cluster, table, batches, version
        self.name, self._queries = version.index, Queries(table)
        self._restoring = threading.Lock()
        self._in_memory: EmbeddedIndex | None = None
        self._publish()

    def select(self, where: Filter, order: Order | None = None, limit: int | None = None) -> Selection:
        if where == EVERY_ROW and order is None:
            return Selection(len(self._table), range(len(self._table))[:limit])
        if not self._in_memory:
            try:
                return self._search(where, order, limit)
            except Declined as declined:
                if declined.kind != "index_not_found_exception":
                    raise
            self._restore()
        return self._in_memory.select(where, order, limit) if self._in_memory else self._search(where, order, limit)

    def _publish(self) -> None:
        Upload(self._cluster, self.name, self._table).run_once(self._batches())
        self._version.retire_others(self._cluster)

    def _restore(self) -> None:
        """To upload a withdrawn version again would put back what the owner has hidden since."""
        with self._restoring:
            if self._in_memory:
                return
            if self._version.is_withdrawn(self._cluster):
                progress.notice(f"OpenSearch has another version of {self._table.name}; this one is searched here.")
                self._in_memory = EmbeddedIndex.build(self._table, self._batches())
            else:
                self._publish()

    def _search(self, where: Filter, order: Order | None, limit: int | None) -> Selection:
        wanted = len(self._table) if limit is None else limit
        query = {"bool": {"filter": self._queries.of(where)}}
        body: Json = {"query": query, "sort": [{"row": "asc"}], "stored_fields": "_none_"}
        if order:
            # Rows with no value come last. The stand-in for their value is finite, so that JSON can carry it.
            direction, blank = ("desc", -1e308) if order.descending else ("asc", 1e308)
            body["sort"].insert(0, {self._queries.field("v", order.header): {"order": direction, "missing": blank}})
        total, rows = 0, list[int]()
        while True:
            first, asked = "search_after" not in body, min(wanted - len(rows), _PAGE_ROWS)
            page = body | {"size": asked, "track_total_hits": first}
            found = self._cluster.ask("POST", f"/{self.name}/_search", page, _SEARCH_PARAMS).get("hits", {})
            total = found["total"]["value"] if first else total
            places = [hit["sort"] for hit in found.get("hits", ()) if not order or hit["sort"][0] != blank]
            rows += [place[-1] for place in places]
            if len(places) < asked or len(rows) >= min(wanted, total):
                return Selection(total, rows)
            body["search_after"] = places[-1]
