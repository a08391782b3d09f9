"""Values and columns in other words than the table's, and queries that stray from what was typed."""

import pytest

from qtod.catalog import Catalog
from qtod.grounding.numbers import numbers_in
from qtod.understanding import cues


def names(reply):
    return [record["Name"].split()[0] for record in reply.records]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("find; women", ["Ana", "Di", "Flo"]),
        ("find; rowers", ["Ana", "Bo"]),
        ("find; triathletes", ["Ed", "Flo"]),
        ("find; germany", ["Di"]),
        ("find; french", ["Cy"]),
        ("find; sprint", ["Ana", "Di"]),
        ("find; relay; not brazil", ["Bo", "Cy"]),
        ("find; height over 185 cm", ["Bo"]),
        ("find; best time over 3 hours", ["Cy", "Ed", "Flo"]),
        ("find; born between 13 and 18 december 2000", ["Di", "Ed"]),
    ],
)
def test_a_value_is_found_in_other_words(talk, query, found):
    assert names(talk("runners")(query.replace(";", ""), query)) == found


def test_a_value_in_two_like_columns_is_said_to_be_in_either(talk):
    reply = talk("runners")("distance", "find; distance")
    assert reply.total == 4
    assert "or type 2 Distance" in reply.reading[0]


def test_the_model_is_told_of_values_in_other_words(catalogs):
    mentions = catalogs["runners"].reader.mentions("women rowers from brazil in 28801")
    assert list(map(str, mentions)) == ["women = sex", "rowers = sport", "brazil = nation", "28801 = zip"]


@pytest.mark.parametrize(
    ("message", "written", "run"),
    [
        ("who coaches bo kim", "find the coach id; named bo kim", "find the coach name; named bo kim"),
        ("the coach id of bo kim", "find the coach id; named bo kim", "find the coach id; named bo kim"),
        ("most wins", "find; highest wins ytd", "find; highest wins"),
        ("most wins ytd", "find; highest wins ytd", "find; highest wins ytd"),
        ("who is youngest", "find; lowest height", "find; highest born"),
        ("with 3 wins", "find; wins at least 3", "find; wins is 3"),
        ("with 3 wins or better", "find; wins at least 3", "find; wins at least 3"),
        ("3 or 20 wins", "find; wins between 3 and 20", "find; wins is 3 or 20"),
        ("not the ones from 2000", "find; born at least 2000", "find; born is not 2000"),
        ("from 2000 on", "find; born at least 2000", "find; born at least 2000"),
        ("boxers and rowers", "find; boxers; rowers", "find; boxers or rowers"),
        ("anyone in 28805", "find; height is 28805", "find; 28805"),
        (
            "sports of bo kim and di wolf",
            "list each sport; bo kim; di wolf",
            "find the sport; named bo kim; named di wolf",
        ),
    ],
)
def test_a_clause_is_put_back_as_typed(talk, message, written, run):
    assert talk("runners")(message, written).query == run


def test_the_winner_of_a_comparison_comes_first(talk):
    reply = talk("runners")("who is older, bo kim or cy roux", "find the born; named bo kim; named cy roux")
    assert names(reply) == ["Cy", "Bo"]


def test_the_commonest_value_counts_its_own_rows(talk):
    reply = talk("runners")("which nation has most", "count; by nation")
    assert (reply.total, "BRA, at 3" in reply.text) == (3, True)


def test_an_absent_row_matters_more_than_an_absent_column(talk):
    reply = talk("runners")("shoe size of zed", "find the shoe size; named zed")
    assert (reply.total, reply.missing_column) == (0, None)


@pytest.mark.parametrize(
    ("message", "excluded"),
    [
        ("anything that isn't red, blue or dark green?", ["red", "blue", "dark green"]),
        ("leave the blue ones out", ["blue"]),
        ("red should be omitted", ["red"]),
        ("no red, blue is fine", ["red"]),
        ("no red, i suppose?", []),
    ],
)
def test_exclusions(message, excluded):
    assert [colour for colour in ("red", "blue", "dark green") if cues.excludes(message, colour)] == excluded


@pytest.mark.parametrize(
    ("message", "values"), [("25 to 29 thousand", [25_000, 29_000]), ("between 800 and 2k", [800, 2000])]
)
def test_a_range_shares_its_scale(message, values):
    assert [number.value for number in numbers_in(message)] == values


@pytest.mark.parametrize("answer", ["child", "the child price please", "the second one"])
def test_the_answer_to_which_column_finishes_the_query(talk, answer):
    rows = [
        {"Name": "Zoo", "Adult price": "$20", "Child price": "$8"},
        {"Name": "Spa", "Adult price": "$9", "Child price": "$12"},
    ]
    send = talk(Catalog.from_source(rows))
    assert send("under 10", "find; price under 10").text == "Do you mean adult price or child price?"
    assert names(send(answer, "chat okay")) == ["Zoo"]
    assert send(answer, "chat okay").query is None


def test_a_sum_over_a_row_leaves_it_the_one_discussed(talk):
    send = talk("lamps")
    send("price of the moth", "find the price; named moth")
    send("4 of them", "total of price; named #same; times 4")
    assert names(send("its colour", "find the colour; named #same")) == ["Moth"]


def test_a_common_value_comes_before_a_rare_phrase_with_the_tables_own_noun(talk):
    rows = [{"Name": f"Tomme {n}", "Milk": ("goat", "cow")[n % 2], "Known as": ""} for n in range(20)]
    rows[1]["Known as"] = "Mock goat cheese"
    send = talk(Catalog.from_source(rows, "cheeses"))
    assert send("goat cheeses", "find; goat cheeses").total == 10
    assert send("how much is tomme 4?", "find the milk; named tomme 4").missing_column == "price"
    assert send("start over", "chat action").total == 20


def test_rows_of_one_name_are_not_summed(talk):
    send = talk("shirts")
    send("price of the tee", "find the price; named tee")
    assert "72" not in send("3 of those", "total of price; named #same; times 3").text
