"""Building a table's index on the cluster."""

import math
import time
from collections.abc import Iterable
from typing import Any

import polars as pl

from qtod import progress
from qtod.errors import RetrieverError
from qtod.retrieval.opensearch.cluster import PASSING_FAULTS, PATIENCE_SECONDS, PAUSE_SECONDS, Cluster, Declined
from qtod.retrieval.terms import fields_of
from qtod.tables import Table

_BULK_ROWS, _BULK_BYTES = 5_000, 10_000_000
_ROWS_PER_SHARD = 5_000_000
_BUILD_SECONDS = 300
_HUGE = 1e300  # JSON has no infinity
_TYPES: dict[str, dict[str, Any]] = {
    "t": {"type": "text", "analyzer": "terms", "norms": False},
    "k": {"type": "keyword", "doc_values": False},
    "v": {"type": "double"},
    "u": {"type": "double"},
}
# The built-in whitespace analyzer cuts a word after 255 characters. This is longer than any message.
_ANALYSIS = {
    "tokenizer": {"spaces": {"type": "whitespace", "max_token_length": 8000}},
    "analyzer": {"terms": {"tokenizer": "spaces"}},
}


class Upload:
    """Each row's place is its id, so a build that is cut short or doubled does no harm."""

    def __init__(self, cluster: Cluster, index: str, table: Table) -> None:
        self._cluster, self._index, self._table = cluster, index, table
        # A write to a deleted index would make a new one with guessed types. A write to its alias fails.
        self._alias = f"{index}-rows"

    def run_once(self, batches: Iterable[pl.DataFrame]) -> None:
        known = self._ask("GET", "/_mapping", params={"ignore_unavailable": "true"}).get(self._index, {})
        if known.get("mappings", {}).get("_meta", {}).get("complete"):
            return
        self._create()
        number = pl.col(pl.Float64)
        # OpenSearch sorts -0.0 below 0.0.
        sendable = pl.when(number != 0).then(number.clip(-_HUGE, _HUGE)).otherwise(number.abs())
        for batch in batches:
            for rows in batch.with_columns(sendable).iter_slices(_BULK_ROWS):
                self._send(rows)
        self._ask("POST", "/_refresh")
        if self._ask("GET", "/_count")["count"] != len(self._table):
            raise RetrieverError(f"OpenSearch at {self._cluster.name} lost rows while it indexed them; try again")
        self._ask("PUT", "/_mapping", {"_meta": {"complete": True}})

    def _create(self) -> None:
        fields = {"row": {"type": "integer"}, "id": _TYPES["k"]} | {f: _TYPES[f[0]] for f in fields_of(self._table)}
        settings = {
            "number_of_shards": math.ceil(len(self._table) / _ROWS_PER_SHARD),
            "auto_expand_replicas": "0-2",
            "mapping.total_fields.limit": len(fields) + 100,
            "sort.field": "row",
            "analysis": _ANALYSIS,
        }
        # The cells stay with the table: the cluster holds only what it searches by.
        mappings = {"dynamic": "strict", "_source": {"enabled": False}, "properties": fields}
        try:
            self._ask("PUT", "", {"settings": {"index": settings}, "mappings": mappings, "aliases": {self._alias: {}}})
        except Declined as declined:
            if declined.kind != "resource_already_exists_exception":
                raise
        wait = {"wait_for_status": "green", "timeout": "20s"}
        try:
            self._cluster.ask("GET", f"/_cluster/health/{self._index}", params=wait, seconds=_BUILD_SECONDS)
        except Declined:
            progress.notice(f"OpenSearch has not placed every copy of {self._index}; is a disk nearly full?")

    def _send(self, rows: pl.DataFrame) -> None:
        lines = rows.write_ndjson().split("\n")[:-1]
        if len(lines) > 1 and sum(map(len, lines)) > _BULK_BYTES:
            for half in rows.iter_slices(math.ceil(len(lines) / 2)):
                self._send(half)
            return
        body = "".join(f'{{"index":{{"_id":"{row}"}}}}\n{line}\n' for row, line in zip(rows["row"], lines, strict=True))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while fault := self._first_fault(body):
            if fault["status"] not in PASSING_FAULTS or time.monotonic() >= deadline:
                reason = fault["error"]["reason"]
                raise RetrieverError(f"OpenSearch at {self._cluster.name} refused a row: {reason[:200]}")
            time.sleep(PAUSE_SECONDS)

    def _first_fault(self, body: str) -> dict[str, Any] | None:
        """A busy cluster accepts the request as a whole, and gives some of its rows a 429."""
        params = {"require_alias": "true", "filter_path": "items.*.error,items.*.status"}
        answer = self._cluster.ask("POST", f"/{self._alias}/_bulk", body, params, _BUILD_SECONDS)
        return next((item["index"] for item in answer["items"] if "error" in item["index"]), None)

    def _ask(self, method: str, path: str, body: Any = None, params: dict[str, str] | None = None) -> Any:
        return self._cluster.ask(method, f"/{self._index}{path}", body, params, _BUILD_SECONDS)
