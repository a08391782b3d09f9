"""Queries against small tables, with no model."""

import pytest

from qtod import turn
from qtod.catalog import Catalog
from qtod.dialogue import State
from qtod.request import Request

HERON, SENAL = "The Heron (Tall Edition)", "Señal Ω {mk2}"


def run(catalog, query, message=None):
    return turn.run(catalog, Request.parse(query), State(), query if message is None else message).reply


def names(reply):
    return [next(iter(record.values())) for record in reply.records]


@pytest.mark.parametrize(
    ("table", "query", "expected"),
    [
        ("lamps", "find; red", ["Halo 200", SENAL]),
        ("lamps", "find; pendants", ["Glasshouse", "Moth"]),
        ("lamps", "find; ostarva", ["Pebble", HERON]),
        ("lamps", "find; red norvik", ["Halo 200"]),
        ("lamps", "find; green or white", ["Glasshouse", HERON, "Moth"]),
        ("lamps", "find; norvik; not black", ["Halo 200", "Moth"]),
        ("lamps", "find; italian; dimmable", ["Halo 200", "Halo 300"]),
        ("lamps", "find; italy; dimmable is no", [HERON]),
        ("lamps", "find; price under 49.5", [SENAL]),
        ("lamps", "find; price at most 49.5", ["Halo 200", SENAL]),
        ("lamps", "find; wt kg under 900 g", [SENAL, "Pebble"]),
        ("lamps", "find; weight between 1 and 4", ["Halo 200", "Moth"]),
        ("lamps", "find; 1980s", ["Halo 200", "Glasshouse"]),
        ("lamps", "find; lowest price", [SENAL]),
        ("lamps", "find; highest price; top 2", ["Glasshouse", HERON]),
        ("lamps", "find; named glass house", ["Glasshouse"]),
        ("lamps", "find; named the heron", [HERON]),
        ("lamps", "find; named senal", [SENAL]),
        ("lamps", "find; named norvik halo 300", ["Halo 300"]),
        ("dishes", "find; price is 0", ["Tap Water"]),
        ("dishes", "find; gluten", ["Walnut Tart", "Brownie"]),
        ("dishes", "find; nuts", ["Brownie"]),
        ("dishes", "find; dessert; not soy", ["Walnut Tart", "Sorbet"]),
        ("classes", "find; ages is 4", ["Clay", "Circus"]),
        ("classes", "find; starts over 6pm", ["Clay", "Choir"]),
        ("classes", "find; date is next month", ["Choir", "Circus"]),
        ("classes", "find; date is friday", ["Clay", "Choir"]),
        ("classes", "find; days is tuesday", ["Clay"]),
        ("classes", "find; starts between 7pm and 10am", ["Chess", "Choir"]),
        ("classes", "find; starts between 10 and 4pm", ["Chess", "Circus"]),
        ("classes", "find; starts over 6", ["Clay", "Choir"]),
        ("dishes", "find; dessert; not nuts", ["Sorbet"]),
        ("lamps", "find; out of stock", ["Halo 300"]),
        ("shirts", "find; blue", ["Tee", "Tee"]),
        ("shirts", "find; size is extra large", ["Oxford"]),
        ("shirts", "find; pets is yes", ["Tee", "Oxford"]),
        ("shirts", "find; area over 4", ["Oxford"]),
        ("staff", "find; california", ["E1", "E3"]),
    ],
)
def test_rows(catalogs, table, query, expected):
    reply = run(catalogs[table], query)
    assert names(reply) == expected
    assert reply.total


@pytest.mark.parametrize("words", ["blue", "block", "zentrovia", "named halo 900", "named pebbledash"])
def test_an_absent_value_matches_nothing(catalogs, words):
    reply = run(catalogs["lamps"], f"find; {words}")
    assert (reply.total, reply.records) == (0, [])
    assert "nothing matching" in reply.text


def test_filler_picks_no_row(catalogs):
    assert run(catalogs["lamps"], "count; the; some lamps").total == 7


@pytest.mark.parametrize(
    ("table", "query", "text"),
    [
        ("lamps", "count; norvik", "There are 3 lamps with maker Norvik."),
        ("lamps", "average of price; norvik", "The average price of the 3 lamps with maker Norvik is $72.17."),
        ("lamps", "total of stock", "The total stock of the 7 lamps is 34."),
        ("lamps", "total of price; named moth; times 3", "For 3, the total price comes to $264.00."),
        ("lamps", "count; by maker", "The number of lamps by maker: Norvik (3), Brandt (2) and Ostrava (2)."),
        ("lamps", "average of wt kg; by maker; lowest first; top 1", "lowest average wt is Norvik, at 2.8 kg."),
        ("lamps", "list each style", "There are 3 options for style: floor lamp, desk lamp and pendant."),
        ("lamps", "average of price; black or red", "That leaves out those with an empty cell."),
        ("lamps", "find the price; named senal", f"The price of {SENAL} is $19.99."),
        ("lamps", "find the price; named pebble", "I have no price listed for Pebble."),
        ("lamps", "find the dimmable; named pebble", "Pebble is not dimmable."),
        ("lamps", "find the wt kg; named moth; named pebble; lowest wt kg", "Pebble has the lower wt."),
        ("lamps", "find the shipping weight; named moth", "I don't have any information on shipping weight."),
        ("lamps", "find; lowest colour", "colour does not hold numbers"),
        ("lamps", "find; black; floor lamp", "Halo 300 ($79.00, stock 0)"),
        ("lamps", "find; not asbestos", "The table never mentions asbestos, so I could not check that."),
        ("lamps", "find; pendant; price under 20", "None of those has price under 20. Closest to it: Moth ($88.00)"),
        ("classes", "find; sat", "Chess (status: cancelled)"),
        ("shirts", "total of price; named tee; times 3", "Tee ($14, colour: Navy Blue). Which one do you mean?"),
        (
            "shirts",
            "find the price; named tee; named oxford; lowest price",
            "Tee ($10, size: S) and Oxford ($30, size: XL)",
        ),
        ("shirts", "total of price; highest price; top 2", "is $70.00"),
        ("people", "find the phone; named ann lee", "The phone of Ann Lee is 555 0101."),
        ("lamps", "find; dimmable is by remote", "I found nothing"),
        ("staff", "find the manager id; named cy amari", "The manager id of Cy Amari is E2 (Bo Lind)."),
    ],
)
def test_statement(catalogs, table, query, text):
    assert text in run(catalogs[table], query).text


def test_a_reply_repeats_a_number_only_as_the_user_typed_it(catalogs):
    assert run(catalogs["lamps"], "count; price under 50", "under fifty").text == "There are 2 matching lamps."


@pytest.mark.parametrize(
    "query",
    ["find; lowest price", "find; price under 70", "find; price under $70", "average of price", "total of price"],
)
def test_prices_in_several_currencies_are_not_compared(catalogs, query):
    reply = run(catalogs["rooms"], query)
    assert reply.text == "I can only compare within one currency. Do you mean EUR, GBP or JPY?"
    assert not reply.records


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("find; eur; lowest price", ["Cellar"]),
        ("find; lyon; price over 50", ["Attic"]),
        ("find; price under 70 euros", ["Cellar", "Loft"]),
        ("find; price between 50 and €90", ["Attic", "Loft"]),
        ("find; highest beds", ["Tower"]),
        ("find the price; named garden", ["Garden"]),
    ],
)
def test_prices_in_one_of_several_currencies_are_compared(catalogs, query, expected):
    assert names(run(catalogs["rooms"], query)) == expected


def test_a_bound_in_one_currency_does_not_match_prices_in_another(catalogs):
    assert run(catalogs["rooms"], "find; leeds; price under 70 euros").total == 0
    assert "61.67" in run(catalogs["rooms"], "average of price; by currency").text


@pytest.fixture(scope="module")
def courses():
    lines = ["Introduction to Logic,101,Gluten", "Skiddaw Mtn. Walks,101,Milk", "Formal Logic,340,Milk"]
    rows = [dict(zip(("Title", "Number", "Snack"), line.split(","), strict=True)) for line in lines]
    return Catalog.from_source(rows)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("find; number over 300", ["Formal Logic"]),
        ("find; named intro to logic", ["Introduction to Logic"]),
        ("find; named skiddaw mountain walks", ["Skiddaw Mtn. Walks"]),
        ("find; named modal logic", []),
        ("find; snack is gluten-free", []),
    ],
)
def test_course_numbers_short_names_and_suffixes(courses, query, expected):
    reply = run(courses, query)
    assert names(reply)[: reply.total] == expected
