import json

import pytest

from qtod import Assistant, QtodError, Settings
from qtod.catalog import Catalog
from qtod.errors import MessageError, SettingsError


def names(reply):
    return [next(iter(record.values())) for record in reply.records]


def test_places_and_pronouns(talk):
    send = talk("lamps")
    listed = names(send("floor lamps", "find; floor lamps"))
    assert names(send("price of the second", "find the price; named #2")) == [listed[1]]
    send("thanks", "chat thanks")
    assert names(send("its colour", "find the colour; named #same")) == [listed[1]]
    send("red ones instead, any style", "find; red; named #9")
    assert names(send("and the last one's price", "find the price; named #last")) == [listed[2]]


def test_only_a_question_about_both_rows_compares_them(talk):
    send = talk("lamps")
    send("pendants", "find; pendants")
    assert send("which is cheaper", "find the price; named #same").text.endswith("Moth has the lower price.")
    assert send("price of the second", "find the price; named #2").text == "The price of Moth is $88.00."


def test_more_never_repeats_a_row(talk):
    send = talk("lamps")
    seen = names(send("show me lamps", "find")) + names(send("more", "find other")) + names(send("more", "find other"))
    assert len(set(seen)) == len(seen) == 7
    assert send("more", "find other").text == "There are no more matches."


def test_a_saved_conversation_goes_on_over_a_reordered_table(talk, rows, scripted):
    send = talk("lamps")
    second = names(send("norvik", "find; norvik"))[1]
    saved = json.loads(json.dumps(send.chat.to_dict()))
    chat = Assistant.from_table(rows["lamps"][::-1], name="lamps", model=scripted).conversation(saved)
    scripted.query = "find the price; named #2"
    assert names(chat.send("price of the second")) == [second]


def test_format_1_opens(talk, catalogs, scripted):
    saved = {"format": 1, "table": "lamps", "search": ["norvik"], "request": "find; norvik", "lasting": ["not nuts"]}
    saved |= {"listings": [["Moth"]], "focus": ["Moth"], "seen": ["Moth"]}
    assistant = Assistant([catalogs["lamps"]], scripted)
    assert assistant.conversation(saved).to_dict() == saved
    with pytest.raises(QtodError, match="upgrade"):
        assistant.conversation(saved | {"format": 2})


@pytest.mark.parametrize("written", ["find; nuts", "find; not nuts", "chat okay", "find; allergens is nuts"])
def test_an_allergy_lasts_and_is_never_inverted(talk, written):
    send = talk("dishes")
    assert send("I'm allergic to nuts", written).total == 4
    assert names(send("new topic: desserts", "find; desserts")) == ["Sorbet"]
    assert names(send("starters", "find; starters")) == ["Green Salad"]
    assert "may not meet" in send("how much is the brownie", "find the price; named brownie").text
    for no_lifting in (
        "I'm not allergic to eggs",
        "don't forget my allergy",
        "so nuts are fine?",
        "no nuts is fine",
        "I'm not sure I can eat nuts",
        "my wife can eat nuts but I can't",
        "forget the diet drinks",
    ):
        send(no_lifting, "chat okay")
        assert send("desserts", "find; desserts").total == 1
    assert send("actually nuts are fine", "chat okay").text.endswith('I dropped your condition "not nuts".')
    assert send("desserts", "find; desserts").total == 3


@pytest.mark.parametrize(
    ("message", "lasting"),
    [
        ("I have a nut, egg and dairy allergy", {"not nut", "not egg", "not dairy"}),
        ("allergic to eggs & nuts, what can I have?", {"not eggs", "not nuts"}),
        ("I'm allergic to both kiwi fruit and also peanuts", {"not kiwi fruit", "not peanuts"}),
        ("my son has a severe sesame seed allergy", {"not sesame"}),
        ("I'm allergic to nuts so show me desserts", {"not nuts"}),
        ("I can't have gluten", {"not gluten"}),
        ("I'm vegan", {"vegan"}),
        ("I can't have it today", set()),
        ("do you have any allergy information?", set()),
        ("I'm not allergic to nuts", set()),
    ],
)
def test_constraints_are_read_whole(talk, message, lasting):
    send = talk("dishes")
    send(message, "chat okay")
    assert set(send.chat.to_dict()["lasting"]) == lasting


def test_a_constraint_that_cannot_be_checked_is_said_so(talk):
    menu = Catalog.from_source([{"dish": "Pie", "notes": "Not nut free"}, {"dish": "Stew", "notes": "nut free"}])
    send = talk(menu)
    assert "never mentions vegan" in send("I'm vegan", "find; vegan").text
    assert names(send("and allergic to nuts", "find; not nuts")) == ["Stew"]


def test_each_turn_finds_its_table(talk):
    send = talk("lamps", "dishes")
    assert send("any desserts?", "find; desserts").table == "dishes"
    assert send("price of the first", "find the price; named #1").text == "The price of Walnut Tart is $6.00."
    assert send("now a red lamp", "find; red").table == "lamps"


def test_the_nearest_question_is_answered_whole(talk, rows):
    send = talk("help")
    assert rows["help"][0]["Answer"] in send("can I return something I bought?", "chat action").text
    assert send("thanks a lot", "chat thanks").query is None


def test_the_owners_settings(tmp_path, scripted):
    (tmp_path / "sofas.csv").write_text(
        "name,kind,cost,status\nNook,sofa,90,live\nDen,sofa,70,Draft\nPerch,stool,5,live\n"
    )
    (tmp_path / "sofas.qtod.toml").write_text(
        'greeting = "Welcome in."\ncontact = "Call 555 0100."\nhidden_columns = ["cost"]\n'
        'hidden_rows = { status = ["draft"] }\nsynonyms = { couch = "sofa" }\n'
    )
    assistant = Assistant.from_table(tmp_path / "sofas.csv", model=scripted)

    def ask(message, query):
        scripted.query = query
        return assistant.conversation().send(message)

    assert ask("hi", "chat greeting").text == "Welcome in."
    assert ask("order one", "chat action").text.endswith("Call 555 0100.")
    assert ask("couches?", "find; sofa").records == [{"name": "Nook", "kind": "sofa", "status": "live"}]
    assert ask("how many", "count").total == 2
    for query in ("find the cost; named nook", "find; cost over 80", "find; highest cost", "total of cost"):
        assert ask("nook cost over 80", query).missing_column == "cost"


def test_a_misspelt_setting_is_refused(tmp_path, rows):
    (tmp_path / "a.toml").write_text('hide_columns = ["cost"]')
    with pytest.raises(SettingsError, match="no setting"):
        Settings.load(tmp_path / "a.toml")
    with pytest.raises(SettingsError, match="no such column"):
        Catalog.from_source(rows["lamps"], settings=Settings(hidden_columns=["prise"]))


@pytest.mark.parametrize("message", ["", " \n", "x" * 2001])
def test_an_empty_or_huge_message_is_refused(talk, message):
    with pytest.raises(MessageError):
        talk("lamps")(message, "find")
