"""Whole conversations with the real model."""

import pytest

from qtod import Assistant


@pytest.fixture(scope="module")
def lamps(catalogs, engine):
    return Assistant([catalogs["lamps"]], engine)


def names(reply):
    return [next(iter(record.values())) for record in reply.records]


def test_a_conversation(lamps):
    chat = lamps.conversation()
    messages = ["hello", "show me floor lamps", "only the ones under $100", "how heavy is the second one?", "thanks"]
    hello, listing, refined, fact, thanks = replies = [chat.send(message) for message in messages]
    assert hello.query is thanks.query is None
    assert (listing.total, names(refined)) == (3, ["Halo 200", "Halo 300"])
    assert fact.text == "The wt of Halo 300 is 4.1 kg."
    assert not any(reply.plain for reply in replies)


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("how much is the Señal?", "Señal Ω {mk2} is $19.99"),
        ("how many lamps does Norvik make?", "There are 3"),
        ("what is the average price by maker?", "Norvik ($72.17)"),
        ("how long is the warranty on the Moth?", "I don't have any information"),
        ("please order two for me", "I can't do that"),
    ],
)
def test_one_turn(lamps, message, text):
    assert text in lamps.conversation().send(message).text


def test_fifty_turns_do_not_drift(lamps):
    chat = lamps.conversation()
    script = [
        "new search: pendants",
        "price of the first one?",
        "new search: anything by Ostrava",
        "cheers",
        "how many are there?",
    ]
    rounds = [[chat.send(message).text for message in script] for _ in range(10)]
    assert rounds == rounds[:1] * 10
    assert "$1,250.00" in rounds[0][1]


def test_the_table_is_chosen_by_meaning(catalogs, engine):
    assistant = Assistant([catalogs["lamps"], catalogs["dishes"]], engine)
    assert assistant.conversation().send("I'm hungry, what can I eat?").table == "dishes"
    assert assistant.conversation().send("I need something to light my room").table == "lamps"
