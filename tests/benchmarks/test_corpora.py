import json
from random import Random

import pytest

from qtod.corpora import Dialogue, load_corpus, training_examples
from qtod.corpora.annotation import Annotator
from qtod.corpora.corpus import name_of
from qtod.corpora.favourites import favourites_first, learn_favour
from qtod.corpora.forecast import WEEKDAYS
from qtod.corpora.leaks import safe_training_dialogues
from qtod.corpora.overlap import OverlapRetriever
from qtod.corpora.prompts import reply_prompt, shown_rows
from qtod.corpora.spelling import for_corpus, for_model
from qtod.errors import CorpusError


def first_conversation(folder):
    corpus = load_corpus(folder)
    return Annotator(corpus).annotate(corpus.split("train")[0])


def rewrite(folder, change):
    records = json.loads((folder / "train.json").read_bytes())
    change(records[0])
    (folder / "train.json").write_text(json.dumps(records))


def test_queries_follow_the_latest_wishes_and_names(restaurants):
    assert [(turn.query, list(map(name_of, turn.used))) for turn in first_conversation(restaurants)] == [
        ("find restaurant; welsh; south", []),
        ("find restaurant; thai; south", ["golden reed"]),
        ("find restaurant; thai; south; named golden reed", ["golden reed"]),
        ("[NOTHING]", []),
    ]


@pytest.mark.parametrize("position", [2, 3])
def test_an_annotated_query_is_kept_from_either_turn(restaurants, position):
    rewrite(restaurants, lambda record: record["dialogue"][position].update(query="find a thai place in the south"))
    turn = first_conversation(restaurants)[1]
    assert turn.query == "find a thai place in the south"
    assert OverlapRetriever(turn.dialogue.rows).rank(turn.query, 1) == [2]


def test_the_prompts_of_a_turn(restaurants):
    examples = {example.target: example for example in training_examples([restaurants], Random(0))}
    assert examples["find restaurant; thai; south"].prompt == (
        "translate dialogue context to query: last search: find restaurant; welsh; south ; "
        "dialogue: system: there is none. | user: how about thai?"
    )
    reply = examples["blue lantern is in the north."]
    assert reply.source == "camrest-reply"
    assert reply.prompt == (
        "generate system response based on knowledge and dialogue context: style: camrest ; "
        "query: find restaurant; north ; matches: 1 ; "
        "knowledge: name: blue lantern | area: north | food: thai | phone: 01223 111111 ; "
        "dialogue: user: anything in the north?"
    )


def test_swapped_values_agree_between_prompt_and_reply(restaurants):
    examples = [it for seed in range(8) for it in training_examples([restaurants], Random(seed), augment=True)]
    phones = {it.target[6:-1]: it.prompt for it in examples if it.target.startswith("it is ")}
    assert len(phones) > 2
    assert all(f"phone: {phone}" in prompt for phone, prompt in phones.items())


def test_a_forecast_is_cut_to_the_days_asked_about():
    week = dict.fromkeys(WEEKDAYS, "dry, low of 40f, high of 50f") | {"sunday": "raining, low of 20f, high of 30f"}
    rows = [{"location": city, **week, "today": "monday"} for city in ("boston", "exeter")]
    dialogue = Dialogue("smd", "weather", ["rain in boston this weekend?", ""], rows)
    assert (
        "matches: sunday ; knowledge: location: boston | saturday: dry 40f to 50f | sunday: raining 20f to 30f ; "
        in reply_prompt(dialogue, 1, "find weather; rain; weekend; named boston", rows)
    )
    assert "saturday: dry | sunday: raining 20f to 30f ; " in reply_prompt(
        dialogue, 1, "find weather; rain; week; named boston", rows
    )
    assert "| lowest: 20f sunday | highest: 50f monday ; " in reply_prompt(
        dialogue, 1, "find weather; week; named boston", rows
    )


def test_places_of_one_kind_are_ranked_by_distance_whatever_their_names():
    places = (("peets coffee", "coffee or tea place", 5), ("home", "home", 1), ("coupa", "coffee or tea place", 2))
    rows = [{"poi": name, "poi type": kind, "distance": f"{miles} miles"} for name, kind, miles in places]
    assert OverlapRetriever(rows).rank("find coffee or tea place", 3) == [2, 0, 1]


def test_a_place_of_another_kind_is_shown_only_when_none_is_of_the_kind_sought():
    rows = [{"poi": "dominos", "poi type": "pizza restaurant"}, {"poi": "tai pan", "poi type": "chinese restaurant"}]
    assert shown_rows("find chinese restaurant", rows) == rows[1:]
    assert shown_rows("find chinese restaurant", rows[:1]) == rows[:1]


def test_the_sooner_event_comes_first():
    rows = [{"event": "yoga", "date": date} for date in ("the 12th", "friday", "the 3rd", "monday")]
    assert OverlapRetriever(rows).rank("find event; yoga", 4) == [3, 1, 2, 0]


def test_favourites_are_the_rows_that_training_replies_chose_among_equals(tmp_path):
    def dialogue(offered):
        rows = [{"name": name, "area": "south"} for name in ("amber", "birch", "cedar")]
        turns = [{"turn": "user", "utterance": "in the south"}, {"turn": "system", "utterance": f"try {offered}"}]
        table = {"items": rows, "column_names": ["name", "area"]}
        return {"dialogue": turns, "scenario": {"kb": table, "task": {"intent": "restaurant"}}}

    (tmp_path / "dev.json").write_text(json.dumps([dialogue("amber")] * 9))
    assert learn_favour(load_corpus(tmp_path)) == {}
    (tmp_path / "train.json").write_text(json.dumps([dialogue(name) for name in ("cedar", "cedar", "birch")]))
    corpus = load_corpus(tmp_path)
    ordered = favourites_first(corpus.split("dev")[0].rows, learn_favour(corpus))
    assert list(map(name_of, ordered)) == ["cedar", "birch", "amber"]


@pytest.mark.parametrize(
    ("corpus", "written", "ordinary"),
    [
        ("camrest", "i do n't know , it 's c.b 2, 1 a.b .", "I don't know, it's c.b 2, 1 a.b."),
        ("mwoz", "i ' m booked at 19 : 45 . ok ?", "I'm booked at 19:45. ok?"),
    ],
)
def test_spelling_goes_both_ways(corpus, written, ordinary):
    assert for_model(written) == ordinary
    assert for_corpus(corpus, ordinary) == written


def test_nothing_marks_the_right_row(restaurants):
    def mark(record):
        rows = record["scenario"]["kb"]["items"]
        record["scenario"]["kb"]["items"] = [{**row, "ref": "abc123"} for row in rows] + [rows[2]]
        record["scenario"]["kb"]["column_names"].append("ref")

    unmarked = load_corpus(restaurants).split("train")[0].rows
    rewrite(restaurants, mark)
    dialogue = load_corpus(restaurants).split("train")[0]
    assert (dialogue.rows, dialogue.shared) == (unmarked, {"ref": "abc123"})


def test_camrests_held_out_dialogues_leave_multiwoz(shared):
    corpus = load_corpus(shared / "mwoz")
    assert len(corpus.split("train")) - len(safe_training_dialogues(corpus, [])) == 272


@pytest.mark.parametrize(("name", "least"), [("smd", 0.99), ("camrest", 0.98), ("mwoz", 0.87)])
def test_derived_queries_retrieve_the_used_rows(shared, name, least):
    corpus = load_corpus(shared / name)
    annotator = Annotator(corpus)
    found = [
        dialogue.rows.index(row) in OverlapRetriever(dialogue.rows).rank(turn.query, 3)
        for dialogue in corpus.split("dev")
        for turn in annotator.annotate(dialogue)
        for row in turn.used
    ]
    assert len(found) > 200 and sum(found) / len(found) >= least


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda record: record.pop("scenario"), "'scenario' is missing"), (lambda it: it["dialogue"].pop(0), "alternate")],
)
def test_a_wrong_layout_is_named(restaurants, change, cause):
    rewrite(restaurants, change)
    with pytest.raises(CorpusError, match=cause):
        load_corpus(restaurants).split("train")


def test_a_folder_that_is_no_corpus(tmp_path):
    with pytest.raises(CorpusError, match="has no train.json"):
        load_corpus(tmp_path)


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("find gas station", "2, least traffic: far fuel"),
        ("find gas station; named far fuel", "1"),
        ("find place; named moon cafe", "no moon cafe"),
        ("find hospital", "0"),
    ],
)
def test_the_prompt_counts_the_places_and_says_which_is_absent(query, matches):
    rows = [
        {"poi": "near fuel", "poi type": "gas station", "distance": "1 miles", "traffic info": "heavy traffic"},
        {"poi": "far fuel", "poi type": "gas station", "distance": "4 miles", "traffic info": "no traffic"},
    ]
    assert f" ; matches: {matches} ; " in reply_prompt(Dialogue("smd", "navigate", ["hm", ""], rows), 1, query, rows)
