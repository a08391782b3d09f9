"""The text that goes into a reply's slots, and the questions that are suggested."""

import pytest

from qtod.catalog import Catalog
from qtod.request import Request
from qtod.search import run_query
from qtod.suggestions import suggestions
from qtod.tables import read_table

HEADERS = ("Name", "Page", "Snow", "Highest point", "Range", "Rock")
HILLS = [
    dict(zip(HEADERS, cells, strict=True))
    for cells in (
        ("Arden", "https://hills.example/a", "12", "900", "North", "granite"),
        ("Brock", "https://hills.example/b", "", "700", "North", "slate"),
        ("Cairn", "https://hills.example/c", "", "500", "South", "granite"),
        ("Dunmore", "https://hills.example/d", "", "300", "North", "granite"),
    )
]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("find; highest highest point", 'Arden has the highest "highest point": 900.'),
        ("find the highest point; named arden", "The highest point of Arden is 900."),
        ("count; granite; by range", "The number of hills with rock granite by range: North (2) and South (1)."),
        ("average of highest point; granite; by range", "point of hills with rock granite by range: North (600)"),
        ("average of highest point; by rock", "The average highest point by rock:"),
        ("find the details; named brock", "rock: slate, page: https://hills.example/b"),
    ],
)
def test_slot_text(query, said):
    assert said in run_query(Catalog.from_table(read_table(HILLS, "hills")), Request.parse(query))[0].text


def test_no_question_is_suggested_about_a_column_that_is_mostly_empty():
    questions = " ".join(suggestions(read_table(HILLS, "hills")))
    assert "snow" not in questions
    assert 'Which has the highest "highest point"?' in questions
