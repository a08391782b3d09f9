"""Filters in OpenSearch's query language."""

import math
from collections.abc import Sequence
from typing import Any, assert_never

from qtod.retrieval import protocol as where
from qtod.retrieval.protocol import Filter
from qtod.retrieval.terms import FILLED, id_key
from qtod.tables import Table

Json = dict[str, Any]

_BAND_HOLDS_A_VALUE = """
if (doc[params.low].size() == 0) return false;
int at = Collections.binarySearch(params['values'], doc[params.low].value);
if (at < 0) at = -at - 1;
return at < params['values'].size() && params['values'][at] <= doc[params.high].value;
"""


class Queries:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._numbers = {column.header: number for number, column in enumerate(table.columns)}

    def field(self, letter: str, header: str) -> str:
        return f"{letter}{self._numbers[header]}"

    def of(self, filter: Filter) -> Json:
        match filter:
            case where.Equals(header, key):
                return {"term": {self.field("k", header): key}}
            case where.Filled(header):
                return {"term": {self.field("k", header): FILLED}}
            case where.Contains(header, terms, adjacent):
                if adjacent and len(terms) > 1:
                    return {"match_phrase": {self.field("t", header): " ".join(terms)}}
                return _all([{"term": {self.field("t", header): term}} for term in terms])
            case where.Between(header, low, high):
                if self._table.column(header).ranged:
                    reaching = _range(self.field("u", header), low, math.inf)
                    return _all([reaching, _range(self.field("v", header), -math.inf, high)])
                return _range(self.field("v", header), low, high)
            case where.Ids(ids):
                return {"terms": {"id": list(map(id_key, ids))}}
            case where.Not(inner):
                return {"bool": {"must_not": self.of(inner)}}
            case where.AnyOf(filters):
                return self._any(filters)
            case where.AllOf(filters):
                return _all([self.of(inner) for inner in filters])
        assert_never(filter)

    def _any(self, filters: Sequence[Filter]) -> Json:
        """ "On a weekday" is thousands of single days. A query may have 1,024 clauses, so they are sent as one."""
        points: dict[str, list[float]] = {}
        options = []
        for each in filters:
            if isinstance(each, where.Between) and each.low == each.high:
                points.setdefault(each.header, []).append(each.low + 0.0)
            else:
                options.append(self.of(each))
        options += [self._holding(header, values) for header, values in points.items()]
        return {"bool": {"should": options, "minimum_should_match": 1}} if options else {"match_none": {}}

    def _holding(self, header: str, values: list[float]) -> Json:
        if not self._table.column(header).ranged:
            return {"terms": {self.field("v", header): values}}
        params = {"low": self.field("v", header), "high": self.field("u", header), "values": sorted(values)}
        return {"script": {"script": {"source": _BAND_HOLDS_A_VALUE, "params": params}}}


def _all(queries: list[Json]) -> Json:
    return {"bool": {"filter": queries}} if queries else {"match_all": {}}


def _range(field: str, low: float, high: float) -> Json:
    ends = {name: end + 0.0 for name, end in (("gte", low), ("lte", high)) if math.isfinite(end)}
    return {"range": {field: ends}} if ends else {"exists": {"field": field}}
