"""The cluster back end, on OpenSearch."""

import hashlib
import math
from collections.abc import Callable, Iterable
from typing import Any, assert_never

import polars as pl

from qtod import progress
from qtod.errors import RetrieverError
from qtod.retrieval import protocol as where
from qtod.retrieval.cluster import Cluster, Refusal
from qtod.retrieval.protocol import EVERY_ROW, Filter, Order, Selection
from qtod.retrieval.terms import FILLED, fields_of
from qtod.tables import Table

PREFIX = "qtod"
PAGE_ROWS = 10_000
_BULK_ROWS, _BULK_BYTES = 5_000, 10_000_000
_ROWS_PER_SHARD = 5_000_000
_KEPT_VERSIONS = 2  # servers that have yet to see a change still search the version before it
_BUILD_SECONDS = 300
_HUGE = 1e300  # JSON has no infinity
_MISSING = "index_not_found_exception"
_TYPES: dict[str, dict[str, Any]] = {
    "t": {"type": "text", "analyzer": "whitespace", "norms": False},
    "k": {"type": "keyword", "doc_values": False, "ignore_above": 8000},
    "v": {"type": "double"},
    "u": {"type": "double"},
}

Json = dict[str, Any]


class OpenSearchIndex:
    def __init__(
        self, cluster: Cluster, table: Table, batches: Callable[[], Iterable[pl.DataFrame]], owner: str, key: str
    ) -> None:
        """`key` stands for the content, and `owner` for what its versions share. The first to come builds the index."""
        self._cluster, self._table, self._batches = cluster, table, batches
        self._numbers = {column.header: number for number, column in enumerate(table.columns)}
        self._family = f"{PREFIX}-{_digest(owner)[:12]}-"
        self.name = self._family + _digest(key)[:24]
        self._build_once()

    def select(self, where: Filter, order: Order | None = None, limit: int | None = None) -> Selection:
        size = len(self._table)
        if where == EVERY_ROW and order is None:
            return Selection(size, range(size)[:limit])
        wanted = size if limit is None else limit
        body: Json = {"query": {"bool": {"filter": self._translate(where)}}, "sort": [{"row": "asc"}]}
        if order:
            field = f"v{self._numbers[order.header]}"
            # Rows with no value come last. The stand-in for their value is finite, so that JSON can carry it.
            blank = -1e308 if order.descending else 1e308
            body["sort"].insert(0, {field: {"order": "desc" if order.descending else "asc", "missing": blank}})
        total, rows = 0, list[int]()
        while True:
            first, asked = "search_after" not in body, min(wanted - len(rows), PAGE_ROWS)
            found = self._search(body | {"size": asked, "track_total_hits": first})
            total = found["total"]["value"] if first else total
            places = [hit["sort"] for hit in found.get("hits", ()) if not order or hit["sort"][0] != blank]
            rows += [place[-1] for place in places]
            if len(places) < asked or len(rows) >= min(wanted, total):
                return Selection(total, rows)
            body["search_after"] = places[-1]

    def _search(self, body: Json) -> Json:
        body = body | {"stored_fields": "_none_"}
        # By default a search that loses a shard answers from the others, with counts that are too low.
        params = {"allow_partial_search_results": "false", "filter_path": "hits.total,hits.hits.sort"}
        try:
            answer = self._cluster.ask("POST", f"/{self.name}/_search", body, params)
        except Refusal as refusal:
            if refusal.kind != _MISSING:
                raise
            self._build_once()
            answer = self._cluster.ask("POST", f"/{self.name}/_search", body, params)
        return dict(answer.get("hits", {}))

    def _translate(self, filter: Filter) -> Json:
        match filter:
            case where.Equals(header, key):
                return {"term": {f"k{self._numbers[header]}": key}}
            case where.Filled(header):
                return {"term": {f"k{self._numbers[header]}": FILLED}}
            case where.Contains(header, terms, adjacent):
                field = f"t{self._numbers[header]}"
                if adjacent and len(terms) > 1:
                    return {"match_phrase": {field: " ".join(terms)}}
                return _all([{"term": {field: term}} for term in terms])
            case where.Between(header, low, high):
                number = self._numbers[header]
                if self._table.columns[number].ranged:
                    return _all([_range(f"u{number}", low, math.inf), _range(f"v{number}", -math.inf, high)])
                return _range(f"v{number}", low, high)
            case where.Ids(ids):
                return {"terms": {"id": list(ids)}}
            case where.Not(inner):
                return {"bool": {"must_not": self._translate(inner)}}
            case where.AnyOf(filters):
                options = [self._translate(inner) for inner in filters]
                return {"bool": {"should": options, "minimum_should_match": 1}} if options else {"match_none": {}}
            case where.AllOf(filters):
                return _all([self._translate(inner) for inner in filters])
        assert_never(filter)

    def _build_once(self) -> None:
        """Each row's place is its id, so a build that is cut short or doubled does no harm."""
        known = self._ask("GET", "/_mapping", params={"ignore_unavailable": "true"}).get(self.name, {})
        if known.get("mappings", {}).get("_meta", {}).get("complete"):
            return
        try:
            self._ask("PUT", "", self._definition())
        except Refusal as refusal:
            if refusal.kind != "resource_already_exists_exception":
                raise
        self._await_copies()
        for batch in self._batches():
            number = pl.col(pl.Float64)
            # OpenSearch sorts -0.0 below 0.0.
            sendable = pl.when(number != 0).then(number.clip(-_HUGE, _HUGE)).otherwise(number.abs())
            for rows in batch.with_columns(sendable).iter_slices(_BULK_ROWS):
                self._upload(rows)
        self._ask("POST", "/_refresh")
        self._ask("PUT", "/_mapping", {"_meta": {"complete": True}})
        self._remove_old_versions()

    def _definition(self) -> Json:
        fields = {"row": {"type": "integer"}, "id": _TYPES["k"]} | {f: _TYPES[f[0]] for f in fields_of(self._table)}
        settings = {
            "number_of_shards": math.ceil(len(self._table) / _ROWS_PER_SHARD),
            "auto_expand_replicas": "0-2",
            "mapping.total_fields.limit": len(fields) + 100,
            "sort.field": "row",
        }
        # The cells stay with the table: the cluster holds only what it searches by.
        mappings = {"dynamic": "strict", "_source": {"enabled": False}, "properties": fields}
        return {"settings": {"index": settings}, "mappings": mappings}

    def _await_copies(self) -> None:
        wait = {"wait_for_status": "green", "timeout": "20s"}
        try:
            self._cluster.ask("GET", f"/_cluster/health/{self.name}", params=wait, seconds=_BUILD_SECONDS)
        except Refusal:
            progress.notice(f"OpenSearch has not placed every copy of {self.name}; is a disk nearly full?")

    def _upload(self, rows: pl.DataFrame) -> None:
        lines = rows.write_ndjson().split("\n")[:-1]
        if len(lines) > 1 and sum(map(len, lines)) > _BULK_BYTES:
            for half in rows.iter_slices(math.ceil(len(lines) / 2)):
                self._upload(half)
            return
        body = "".join(f'{{"index":{{"_id":"{row}"}}}}\n{line}\n' for row, line in zip(rows["row"], lines, strict=True))
        answer = self._ask("POST", "/_bulk", body, {"filter_path": "errors,items.*.error"})
        if answer["errors"]:
            reason = answer["items"][0]["index"]["error"]["reason"]
            raise RetrieverError(f"OpenSearch at {self._cluster.name} refused a row: {reason[:200]}")

    def _remove_old_versions(self) -> None:
        found = self._cluster.ask("GET", f"/{self._family}*/_settings/index.creation_date")
        oldest_first = sorted(found, key=lambda name: int(found[name]["settings"]["index"]["creation_date"]))
        for name in oldest_first[:-_KEPT_VERSIONS]:
            if name != self.name:
                self._cluster.ask("DELETE", f"/{name}", params={"ignore_unavailable": "true"})

    def _ask(self, method: str, path: str, body: Any = None, params: dict[str, str] | None = None) -> Any:
        return self._cluster.ask(method, f"/{self.name}{path}", body, params, _BUILD_SECONDS)


def _all(queries: list[Json]) -> Json:
    return {"bool": {"filter": queries}} if queries else {"match_all": {}}


def _range(field: str, low: float, high: float) -> Json:
    ends = {name: end + 0.0 for name, end in (("gte", low), ("lte", high)) if math.isfinite(end)}
    return {"range": {field: ends}} if ends else {"exists": {"field": field}}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
