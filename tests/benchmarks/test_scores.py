import json
import runpy

import pytest

from qtod.corpora import load_corpus
from qtod.errors import CorpusError

REPLIES = [
    "try casa verde .",  # the reference has no entity, so the metric skips it
    "golden reed serves spanish food in the south .",  # 2 right, 1 wrong, 1 missed
    "it is 01223 333333 .",  # 1 right
    "you 're welcome .",
    "blue lantern .",  # 1 right, 1 missed
]


@pytest.fixture
def score(command, tmp_path):
    def run(folder, replies, *options):
        (tmp_path / "replies.json").write_text(json.dumps(replies))
        return command("eval", folder, "--split", "dev", "--predictions", tmp_path / "replies.json", *options)

    return run


def test_entity_f1_by_hand(score, restaurants):
    scores = json.loads(score(restaurants, REPLIES, "--json"))
    assert (scores["entity_f1"], scores["turns"], scores["recall"]) == (round(100 * 8 / 11, 2), 5, None)
    # A resample of two dialogues is at worst the second twice, and at best the first twice.
    assert scores["entity_f1_interval"] == [66.67, 75.0]
    assert scores["domains"]["restaurant"]["entity_f1"] == scores["entity_f1"]
    assert "corpus:camrest|split:dev|limit:none" in scores["signature"]
    assert "72.73 (66.7-75.0)" in score(restaurants, REPLIES)


def test_an_entity_in_neither_the_table_nor_the_dialogue_is_unsupported(score, restaurants):
    (restaurants / "entities.json").write_text(json.dumps({"food": ["welsh", "greek"], "area": ["west"]}))
    replies = ["no welsh food .", "it is greek .", "the lowest price .", "bye ."]
    assert json.loads(score(restaurants, replies, "--json", "--limit", 1))["unsupported"] == 25.0


@pytest.mark.parametrize("name", ["smd", "camrest", "mwoz"])
def test_scores_equal_the_reference_scorers(score, shared, name):
    dialogues = load_corpus(shared / name).split("dev")
    references = [dialogue.utterances[at] for dialogue in dialogues for at in dialogue.reply_positions]
    replies = [
        (text, references[at - 1], text.replace(" .", ".").title(), "")[at % 4] for at, text in enumerate(references)
    ]
    expected = runpy.run_path(str(shared / "score.py"))["score"](shared / name, replies, "dev")
    scores = json.loads(score(shared / name, replies, "--json"))
    assert {key: scores[key] for key in expected} == expected
    assert scores["bleu_interval"][0] < scores["bleu"] < scores["bleu_interval"][1]
    assert sum(domain["turns"] for domain in scores["domains"].values()) == scores["turns"]


@pytest.mark.parametrize(("replies", "cause"), [(["one"], "1 replies, but there are 5"), ({"a": 1}, "a JSON list")])
def test_wrong_predictions_are_refused(score, restaurants, replies, cause):
    with pytest.raises(CorpusError, match=cause):
        score(restaurants, replies)
