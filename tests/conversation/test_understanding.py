"""What code makes of the queries that a model may write."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtod import turn
from qtod.dialogue import State
from qtod.errors import QueryError
from qtod.request import Request


@pytest.mark.parametrize(
    ("message", "written", "run"),
    [
        ("under 5k", "find; price under 5000", "find; price under 5000"),
        ("under 5k", "find; price under 5", "find; price under 5000"),
        ("less than $6.50", "find; price under 6.65", "find; price under 6.5"),
        ("lighter than 900 grams", "find; wt kg under 900", "find; wt kg under 900 g"),
        ("from the eighties", "find; year between 1980 and 1989", "find; year between 1980 and 1989"),
        ("price of the halo 300", "find the price; named halo 200", "find the price; named halo 300"),
        ("how many by norvik", "count; named norvik", "count; norvik"),
        ("nothing by norvik", "find; norvik", "find; not norvik"),
        ("stock over 5", "find; wt kg over 5", "find; stock over 5"),
        ("made after 1990", "find; wt kg over 1990", "find; year over 1990"),
        ("sort by price", "find; lowest price", "find; lowest price; top 3"),
        ("which maker has most", "count; by maker", "count; by maker; top 1"),
        ("anything cheap?", "find; price under 30", None),
        ("what do you have", "find; named falcon x9", None),
        ("my aunt left me a norvik", "find; not norvik", "find; norvik"),
        ("lamps, no pendants", "find", "find; not pendants"),
        ("average price per unit", "average of price; by unit", "average of price"),
        ("hm", "price; of", None),
    ],
)
def test_a_query_is_held_to_its_message(talk, message, written, run):
    assert talk("lamps")(message, written, plausible=run).query == run


@pytest.mark.parametrize(
    ("message", "written", "run"),
    [
        ("make it 90", "find; norvik; price under 60; price under 90", "find; norvik; price under 90"),
        ("brandt", "find; norvik; price under 60; brandt", "find; price under 60; brandt"),
        ("just the red ones", "find; red", "find; norvik; price under 60; red"),
        ("start over: pendants", "find; norvik; price under 60; pendants", "find; pendants"),
        ("no. 1 stock", "find; norvik; price under 60; stock is 1", "find the stock; named #1"),
        ("what else", "find; norvik; price under 60", "find other; norvik; price under 60"),
    ],
)
def test_a_query_is_held_to_the_last_search(talk, message, written, run):
    send = talk("lamps")
    send("norvik under 60", "find; norvik; price under 60")
    assert send(message, written, plausible=run).query == run


WORDS = """find the other count average of total list each by top times named #1 #same not is or and under over between
about lowest highest first details ; ; ; , price wt kg colour red dimmable yes date starts ages name 0 3 -1 1e999 % 5k
6pm march 99999 31 february é""".split()  # noqa: SIM905


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(["lamps", "classes", "dishes"]),
    st.sampled_from(["find", "find other", "count", "find the", "average of", "total of", "list each", ""]),
    st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=9),
)
def test_any_query_is_answered_or_clearly_refused(catalogs, table, head, words):
    try:
        request = Request.parse(" ".join([head, *words]))
    except QueryError:
        return
    _, reply, state = turn.run(catalogs[table], request, State(), "")
    assert reply.text
    assert State.from_dict(state.to_dict()) == state


@pytest.mark.parametrize("answer", ["EUR", "in euros, please"])
def test_naming_a_currency_finishes_the_question(talk, answer):
    send = talk("rooms")
    assert "Do you mean EUR" in send("the cheapest?", "find; lowest price").text
    assert [record["Room"] for record in send(answer, "chat okay").records] == ["Cellar"]


@pytest.mark.parametrize(
    ("table", "message", "written", "run"),
    [
        ("lamps", "a desk one", "find; colour is desk", "find; desk"),
        ("lamps", "in stock, not brandt", "find; stock is not brandt", "find; not brandt"),
        ("lamps", "not made in the year 1984", "find; not year is 1984", "find; year is not 1984"),
        ("lamps", "hm. floor lamp or pendant", "find; hm. floor lamp or pendant", "find; floor lamp or pendant"),
        ("lamps", "brandt or, no, make it norvik", "find; brandt or norvik", "find; norvik"),
        ("lamps", "a red pendant", "find; red or pendant", "find; red; pendant"),
        ("lamps", "a pendant or anything red", "find; pendant or red", "find; pendant or red"),
        ("lamps", "pendants, any year", "find; pendants; year is yes", "find; pendants"),
        ("lamps", "which lamps are red", "count; red", "find; red"),
        ("lamps", "the dearest pendant", "total of price; pendant; highest first", "find; pendant; highest price"),
        ("runners", "who has the most wins", "count; by wins; top 1", "find; highest wins"),
        ("runners", "which wins figure is most common", "count; by wins; top 1", "count; by wins; top 1"),
        ("runners", "who is fastest", "find; highest best time", "find; lowest best time"),
        ("runners", "who is slowest", "find; lowest best time", "find; highest best time"),
    ],
)
def test_a_slip_with_one_reading_is_mended(talk, table, message, written, run):
    assert talk(table)(message, written).query == run


@pytest.mark.parametrize(
    ("message", "written", "run"),
    [
        ("any price", "find the price; named #same", "find; not red"),
        ("what makers are those", "find the maker; named #same", "list each maker; not red; price over 50"),
        ("and the cheapest?", "find the lowest price; named #same", "find; not red; price over 50; lowest price"),
        ("how much is the second model", "find the price; named #2 model", "find the price; named #2"),
        ("origin for number 2", "chat action", "find the origin; named #2"),
        ("is the first one black or white", "find the style; named #1", "find the colour; named #1"),
    ],
)
def test_a_follow_up_is_read_by_its_form(talk, message, written, run):
    send = talk("lamps")
    send("over 50, not red", "find; not red; price over 50")
    assert send(message, written, plausible=run).query == run


def test_scrapping_a_condition_does_not_turn_it_round(talk):
    send = talk("lamps")
    send("red ones by norvik", "find; red; norvik")
    assert send("scrap the red bit", "find; not red").query == "find; norvik"


def test_a_new_value_after_a_question_about_one_row_is_a_search(talk):
    send = talk("lamps")
    send("colour of the moth", "find the colour; named moth")
    assert send("and from denmark?", "list each colour; denmark").query == "find; denmark"


def test_a_question_about_the_winner_is_not_answered_with_the_same_search(talk):
    send = talk("lamps")
    cheapest, maker = "find; norvik or brandt; lowest price", "find the maker; named #same"
    send("cheapest by norvik or brandt", cheapest)
    assert send("which maker is that", cheapest, plausible=maker).query == maker
