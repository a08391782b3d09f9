import re
from itertools import pairwise
from random import Random

import polars as pl
import pytest

from qtod import turn
from qtod.catalog import Catalog
from qtod.dialogue import State
from qtod.request import Bound, Group, Head, Named, Reference, Request, Sort, Top, Value
from qtod.settings import Settings
from qtod.tables import read_table
from qtod.training.selfplay import conversations, sampled
from qtod.training.selfplay.facets import facets_of, things_of
from qtod.training.selfplay.phrasing import COLUMNS, MESSAGES, Unsayable, say
from qtod.understanding.context import Context
from qtod.understanding.tracing import traced


@pytest.fixture(scope="module")
def talk(catalog):
    return list(conversations(catalog, Random(0), 700))


def conditions(request):
    return {clause for clause in request.clauses if isinstance(clause, Value | Bound)}


def test_a_seed_fixes_the_conversations(catalog):
    first, again, other = (list(conversations(catalog, Random(seed), 30)) for seed in (1, 1, 2))
    assert first == again != other
    assert sum(map(len, first)) == 30


def test_every_kind_of_query_is_asked(talk):
    requests = [request for conversation in talk for _, request in conversation]
    clauses = [clause for request in requests for clause in request.clauses]
    assert {request.head for request in requests} == set(Head)
    assert {type(clause) for clause in clauses} >= {Value, Bound, Sort, Group, Top, Named, Reference}
    operators = {clause.operator for clause in clauses if isinstance(clause, Bound)}
    assert operators == {"under", "over", "at most", "at least", "about", "between"}
    assert any(clause.negated for clause in clauses if isinstance(clause, Value))
    assert any(" or " in clause.text for clause in clauses if isinstance(clause, Value))


def test_each_value_and_number_passes_the_products_check_and_each_reference_finds_a_row(catalog, talk):
    for conversation in talk:
        state = State()
        for message, request in conversation:
            assert Request.parse(str(request)) == request
            assert traced(request, Context.of(message, catalog.reader, state)) == request, message
            outcome = turn.run(catalog, request, state, message)
            if request.picks_rows and request.head == Head.CELLS and not outcome.reply.missing_column:
                assert outcome.reply.records, message
            state = outcome.state


@pytest.mark.parametrize(
    ("idiom", "operator"),
    [
        (r"\b(no more than|or less|at most|up to \d|no heavier than)", "at most"),
        (r"\b(no less than|or more|at least|or later)\b", "at least"),
        (r"\b(cheaper than|strictly under|prior to)\b", "under"),
        (r"\b(in excess of|greater than|newer than)\b", "over"),
    ],
)
def test_an_idiom_has_its_operator(talk, idiom, operator):
    found = [request for conversation in talk for message, request in conversation if re.search(idiom, message)]
    assert found
    assert all(any(getattr(clause, "operator", "") == operator for clause in it.clauses) for it in found)


def test_a_searching_visitor_makes_long_searches_and_drops_conditions(catalog):
    talk = list(conversations(catalog, Random(0), 200, "searching"))
    sizes = [len(conditions(request)) for conversation in talk for _, request in conversation]
    drops = sum(set() < conditions(b.request) < conditions(a.request) for it in talk for a, b in pairwise(it))
    assert sum(size >= 3 for size in sizes) > 50
    assert drops > 15


def test_a_value_that_two_columns_hold_comes_with_its_column():
    towns = ["Oslo", "Lima", "Cairo"]
    rows = [{"flight": f"Hop {n}", "origin": towns[n % 3], "destination": towns[n // 3 % 3]} for n in range(9)]
    talk = conversations(Catalog.from_source(rows, "flights"), Random(0), 60)
    asked = [c for it in talk for _, request in it for c in conditions(request) if re.search("oslo|lima", c.text)]
    assert {clause.column for clause in asked} == {"origin", "destination"}


def test_cheapest_is_not_said_where_there_are_two_prices(catalog):
    table = read_table([{"name": "Zoo", "price": "$9", "booking fee": "$1"}], "sights")
    assert not any(facet.has("lowest_adjective") for facet in facets_of(table))
    assert [facet.noun for facet in facets_of(catalog.table) if facet.has("priced")] == ["price"]
    assert things_of(catalog) == "bikes"


def test_the_owners_synonyms_are_said_and_the_tables_words_written(rows):
    catalog = Catalog.from_source(rows, "bikes", Settings(synonyms={"shade": "colour"}))
    turns = [it for conversation in conversations(catalog, Random(0), 200) for it in conversation]
    said = [str(request) for message, request in turns if "shade" in message]
    assert any("colour" in query for query in said)
    assert not any("shade" in query for query in said)


@pytest.mark.parametrize("rows", [[{"name": "Solo"}], [{"a": "", "b": "1e400"}, {"a": "東京", "b": "{x} (y|z)"}]])
def test_a_table_with_little_to_ask_about_still_gives_its_turns(rows):
    assert sum(map(len, conversations(Catalog.from_source(rows, "odd"), Random(0), 40))) == 40


def test_a_large_table_is_sampled_in_whole_rows():
    table = read_table(pl.DataFrame({"name": [f"Part {n}" for n in range(500)], "price": range(500)}), "parts")
    sample = sampled(table, Settings(), Random(0), rows=20)
    found = sample.look_up(Request.parse("find; highest price"))
    (record,) = sample.table.records(found.rows)
    assert found.total == 20
    assert record["name"] == f"Part {record['price']}"
    assert record["price"] > 20


def test_a_phrasing_is_used_only_when_its_slots_are_filled():
    assert say(["{a} (x|x) {b}", "only {a}"], Random(0), a="(1|2)") == "only (1|2)"
    with pytest.raises(Unsayable):
        say("{b}", Random(0), a="1")


def test_the_phrasings_have_balanced_brackets():
    def texts(entry):
        if isinstance(entry, dict | list):
            return [text for it in (entry.values() if isinstance(entry, dict) else entry) for text in texts(it)]
        return [entry] if isinstance(entry, str) else []

    assert [text for text in texts([MESSAGES, COLUMNS]) if text.count("(") != text.count(")")] == []
