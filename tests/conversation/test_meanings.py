"""Words that a table has in another form, or in another place than the obvious one."""

import csv
import io
import math
from dataclasses import replace

import pytest

from qtod import Settings
from qtod.catalog import Catalog
from qtod.generation import Candidate
from qtod.tables import read_table

TABLES = {
    "vans": """Maker,Model,Full,Engine maker,Engine model,Tyre maker,Noise value,Noise category,Heated,Towbar,Price,Roof
Orsa,100,Orsa 100,Kell,K1,Vint,0.2,Quiet,yes,no,$9,Open
Orsa,Swift 7,Orsa Swift 7,Vint,V2,Kell,0.8,Loud,no,yes,$7,Closed
Orsa,Swift 3,Orsa Swift 3,Kell,K 7,Vint,0.8,Loud,no,no,$5,Closed
Bram,Ox,Bram Ox,Kell,K1,Vint,0.2,Quiet,no,no,$8,Open
""",
    "players": """Name,Position,Club,Coaches,Notes
Ana,GK,Harbour Town,"Ivo, Una",She once played at Harbour Town and later wrote a long book about the Great Flood.
Bo,GK,Hill Rovers,"Ivo, Rex",He trains hard all winter and is often seen running along the old canal path.
Cy,DF,Hill Rovers,"Una, Lee",He has played at Hill Rovers for ten years and hopes to stay for ten more.
Di,DF,Harbour Town,Lee,She is the captain and takes most of the penalties whenever the team is behind.
Ed,MF,Hill Rovers,Una,He joined late last season and has not yet scored a goal for the first team.
""",
    "starters": "Name,Protein\nPrawn Toast,Mixed\nFalafel,Bean\n" + "".join(f"Dish {c},Shrimp\n" for c in "BCDEFGHJ"),
    "routes": "Stop,Route\nMill,10A\n" + "".join(f"Stop {chr(65 + at % 26) * 3}{at // 26},{at}\n" for at in range(30)),
    "noodles": "Name,Stars\nCurry,1/4\nPlain,2/5\nMint Flavour Bowl,3\nMint Cup,4\n"
    + "".join(f"Curry {chr(65 + at % 26)}{chr(97 + at // 26)}x,{at % 5}.5\n" for at in range(40)),
}


@pytest.fixture(scope="module")
def tables():
    read = {name: read_table(list(csv.DictReader(io.StringIO(text))), name) for name, text in TABLES.items()}
    return {name: Catalog.from_table(table, Settings()) for name, table in read.items()}


@pytest.mark.parametrize(
    ("table", "message", "written", "total"),
    [
        ("players", "the goalkeepers", "find; goalkeepers", 2),
        ("players", "no defenders", "find; not defenders", 3),
        ("players", "is the great flood a player", "find; named great flood", 0),
        ("players", "ana, bo or cy", "find; ana; bo or cy", 3),
        ("noodles", "curry", "find; curry", 41),
        ("noodles", "the one called curry", "find; named curry", 1),
        ("noodles", "mint flavour", "find; mint flavour", 2),
        ("noodles", "over 4 stars", "find; stars over 4", 8),
        ("vans", "heated or with a towbar", "find; heated or towbar", 2),
        ("vans", "neither heated nor a towbar", "find; not heated or towbar", 2),
        ("vans", "no heated or towbar ones", "find; no heated or towbar", 2),
        ("starters", "no prawns", "find; not prawns", 1),
        ("routes", "the 10a", "find; 10a", 1),
        ("vans", "with a vint engine", "find; engine model is vint", 1),
        ("vans", "closed-back ones", "find; closed-back", 2),
        ("vans", "the orsa swift 7", "find; named orsa swift 7", 1),
        ("vans", "how many orsas, of any style", "count; orsas; style", 3),
        ("vans", "how many are heated, by any maker", "count; heated; by maker", 1),
    ],
)
def test_a_search_finds_what_was_meant(talk, tables, table, message, written, total):
    reply = talk(tables[table])(message, written)
    assert reply.total == total
    assert not any(clause.startswith("by ") for clause in reply.reading)


def test_a_value_is_not_sought_in_prose_when_it_has_a_column(talk, tables):
    send = talk(tables["players"])
    assert send("who played at hill rovers", "find; played at hill rovers", plausible="find; hill rovers").total == 3


def test_instead_replaces_a_value_of_a_list_and_too_adds_one(talk, tables):
    for message, query in (("lee instead", "find; lee"), ("lee too", "find; ivo; lee")):
        send = talk(tables["players"])
        send("coached by ivo", "find; ivo")
        assert send(message, "find; ivo; lee").query == query


def test_an_exclusion_outlasts_a_new_value_of_its_column(talk):
    send = talk("dishes")
    send("no gluten", "find; not gluten")
    assert send("what about egg?", "find; not gluten; egg").total == 0


@pytest.mark.parametrize(
    ("table", "message", "written", "run"),
    [
        ("dishes", "is there dairy in here?", "find the allergens; named #same", None),
        ("dishes", "no walnut in the allergens", "find; allergens is not walnut", "find; not walnut"),
        ("dishes", "dishes free of any allergens", "find; allergens is not yes", None),
        ("lamps", "the highest average price of any maker", "average of price; by maker; top 1", None),
        ("lamps", "not in the colour red", "find; colour not red", "find; colour is not red"),
        ("lamps", "skip any made before 1990", "find; year under 1990", "find; year at least 1990"),
        ("lamps", "makers like norvik", "find; makers; norvik", "find; norvik"),
        ("lamps", "colours and warranties under 400", "find the colour, warranty; price under 400", None),
    ],
)
def test_tidying_keeps_what_was_asked(talk, table, message, written, run):
    send = talk(table)
    send("the cheapest", "find; lowest price")
    send.chat.state = replace(send.chat.state, search=())
    assert send(message, written).query == (run or written)


def test_a_few_bare_words_narrow_the_list_before_them(talk):
    send = talk("lamps")
    send("by norvik", "find; norvik")
    assert send("pendants", "find; pendants", plausible="find; norvik; pendants").total == 1


def test_a_maker_is_sought_in_names_when_they_have_it_most(talk):
    rows = [{"Name": f"Keyo K{at}", "Switch": f"{'Keyo' if at < 9 else 'Gat'} S{at % 40}"} for at in range(120)]
    assert talk(Catalog.from_source(rows, "boards"))("keyo ones", "find; keyo").total == 120


def test_a_model_is_called_by_its_full_name_where_the_table_has_one(talk, tables):
    assert talk(tables["vans"])("the dearest", "find; highest price").text.startswith("Orsa 100 has")


def test_a_word_that_two_columns_share_gets_both_cells(talk, tables):
    reply = talk(tables["vans"])("what is the noise like in the ox", "find the noise value; named ox")
    assert "0.2" in reply.text
    assert "Quiet" in reply.text


def test_what_the_table_has_is_answered_though_it_lacks_the_rest(talk):
    reply = talk("lamps")("price and warranty of the moth", "find the price, warranty; named moth")
    assert reply.text == "I don't have any information on warranty. The price of Moth is $88.00."
    assert reply.missing_column == "warranty"


@pytest.mark.parametrize(
    ("first", "second", "run"),
    [
        (0.6, 0.3, "find the finish, colour; named moth"),
        (0.8, 0.01, "find the finish; named moth"),
        (0.95, 0.3, "find the finish; named moth"),
    ],
)
def test_a_second_column_is_added_only_when_the_model_is_torn(talk, scripted, first, second, run):
    beam = [
        Candidate("find the finish; named moth", math.log(first)),
        Candidate("find the colour; named moth", math.log(second)),
    ]
    scripted.generate = lambda prompts, candidates, **options: [beam[:candidates]]
    assert talk("lamps")("what finish has the moth", "").query == run


def test_it_is_the_winner_of_a_comparison(talk):
    send = talk("lamps")
    send("is the moth or the glasshouse lighter", "find the wt kg; named moth; named glasshouse")
    assert send("what does it cost", "find the price; named #same").records[0]["Name"] == "Moth"


def test_asking_whether_a_name_is_listed_is_no_question_about_the_last_row(talk):
    send = talk("lamps")
    send("the moth", "find; named moth")
    assert send("is firefly in here?", "find the firefly; named #same").total == 0


def test_a_query_that_changes_nothing_gives_way_to_the_models_next(talk, scripted):
    send = talk("lamps")
    send("red ones", "find; red")
    beam = [Candidate("find; red", -0.3), Candidate("find; lanterns", -1.0)]
    scripted.generate = lambda prompts, candidates, **options: [beam[:candidates]]
    assert send("any lanterns", "").query == "find; lanterns"
