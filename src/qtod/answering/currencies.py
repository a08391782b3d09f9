"""Prices are never converted, so where each row has a currency of its own they are compared within one."""

from dataclasses import replace

from qtod.answering.figures import gather
from qtod.reading.query import Condition, MixedCurrencies, Query
from qtod.request import Bound, Head
from qtod.retrieval.protocol import Equals, Retriever
from qtod.retrieval.terms import key_of
from qtod.tables import CURRENCIES, Table, parse_quantity


def in_one_currency(table: Table, retriever: Retriever, query: Query) -> Query:
    """Raises `MixedCurrencies` unless the rows share a currency, or a bound such as "under 50 euros" names one."""
    bounds = [it for it in query.conditions if isinstance(it.clause, Bound) and it.column and it.column.currency_header]
    compared = [it.column for it in bounds] + ([table.column(query.order.header)] if query.order else [])
    if query.head in (Head.AVERAGE, Head.TOTAL):
        compared += [it for it in query.targets if not query.group or query.group.header != it.currency_header]
    header = next((column.currency_header for column in compared if column and column.currency_header), "")
    if not header:
        return query
    unbounded = replace(query, conditions=tuple(it for it in query.conditions if it not in bounds))
    cells = gather(table.cells[header], retriever.select(unbounded.where).rows).drop_nulls()
    commonest_first = cells.rename("cell").value_counts().sort("count", "cell", descending=[True, False])["cell"]
    currencies = {currency_of(cell): cell for cell in commonest_first}
    for bound in bounds:
        assert isinstance(bound.clause, Bound)
        text = bound.clause.text.rpartition(" and ")[2]
        if "$" not in text and (amount := parse_quantity(text)) and amount.unit:  # the model sees every sign as "$"
            cell = currencies.get(amount.unit, amount.unit)
            named = Condition(bound.clause, Equals(header, key_of(cell)), table.column(header), cell)
            return replace(query, conditions=(*query.conditions, named))
    if len(currencies) > 1:
        raise MixedCurrencies(list(currencies.values()))
    return query


def currency_of(text: str) -> str:
    """The same for "EUR", "euros" and "€"."""
    return CURRENCIES.get(text.lower(), text.lower())
