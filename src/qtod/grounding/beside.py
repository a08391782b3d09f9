"""Which cells a reply gives beside each row's name."""

import re

from qtod.answering.findings import Findings
from qtod.reading.columns import STOCK_LABEL
from qtod.retrieval.protocol import Between
from qtod.tables import ORDERED_KINDS, Column, Kind, Table

_MAX_DETAILS = 14
_MAX_BESIDE = 2
_BAD = r"cancel+ed|discontinued|sold ?out|out of stock|closed|recalled|postponed|unavailable|suspended|expired"
_GOOD_FLAG = re.compile(r"(is )?(in ?stock|available|active|open)")


def columns_beside(table: Table, findings: Findings) -> list[Column]:
    """Those asked for; else those sorted or bounded by, or the price; and one that tells namesakes apart."""
    query = findings.query
    columns = [column for column in query.targets if column != table.naming]
    if not columns:
        bounded = [
            c.column for c in query.conditions if c.column and c.column.kind in ORDERED_KINDS and not _fixed(c.filter)
        ]
        blamed = [findings.failed.column] if findings.failed and findings.failed.column else []
        ordered = [table.column(query.order.header)] if query.order else []
        priced = sorted((c for c in table.columns if c.money), key=lambda c: c.label != "price")[:1]
        wanted = dict.fromkeys([*ordered, *blamed, *bounded, *priced])
        columns = [c for c in wanted if c != table.naming and c.kind != Kind.PROSE][:_MAX_BESIDE]
    return columns + _telling_apart(table, findings.rows + findings.namesakes, columns)


def details(table: Table, row: int) -> list[Column]:
    """In the table's order, but links last. Links and codes are the first to be left out."""
    filled = [c for c in table.columns if c != table.naming and table.cells[row, c.header]]
    filled.sort(key=lambda column: column.kind == Kind.LINK)
    kept = sorted(filled, key=lambda column: column.identifier or column.kind == Kind.LINK)[:_MAX_DETAILS]
    return [column for column in filled if column in kept]


def warnings(table: Table, row: int) -> list[Column]:
    """The cells that say a row cannot be had: cancelled, out of stock."""
    return [column for column in table.columns if _warns(table, row, column)]


def _warns(table: Table, row: int, column: Column) -> bool:
    if column.kind == Kind.CATEGORY:
        return bool(re.fullmatch(_BAD, (table.cells[row, column.header] or "").lower().replace("_", " ")))
    if column.kind == Kind.FLAG and re.fullmatch(rf"(is )?({_BAD})", column.label):
        return bool(table.values[row, column.header] == 1)
    pattern = {Kind.FLAG: _GOOD_FLAG, Kind.NUMBER: STOCK_LABEL}.get(column.kind)
    return bool(pattern and pattern.fullmatch(column.label) and table.values[row, column.header] == 0)


def _fixed(filter: object) -> bool:
    return not isinstance(filter, Between) or filter.low == filter.high


def _telling_apart(table: Table, rows: tuple[int, ...], beside: list[Column]) -> list[Column]:
    def versions(*columns: Column) -> int:
        return len({tuple(table.cells[row, c.header] for c in (table.naming, *columns)) for row in rows})

    if versions() == len(rows):
        return []
    options = [c for c in table.columns if c not in beside and c.kind not in (Kind.PROSE, Kind.LINK)]
    best = max(
        options, key=lambda c: (versions(c) > versions(), not c.identifier, versions(c), c.kind == Kind.CATEGORY)
    )
    return [best] if versions(best) > versions() else []
