import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from qtod.catalog import Catalog
from qtod.errors import CorpusError
from qtod.settings import Settings
from qtod.training.corrections import read_corrections
from qtod.training.mix import own_mix, shipped_mix

CAMREST = Path(__file__).parents[3] / "shared" / "corpora" / "camrest"


def sources(examples):
    return Counter(example.source for example in examples)


def tables(examples):
    return {found[1] for example in examples if (found := re.search(r"query: table: (.*?) ;", example.prompt))}


def test_the_shipped_mix_has_its_size_and_shares_and_keeps_the_dev_tables_out():
    examples, dev = shipped_mix(600, Random(0))
    assert len(examples) == 600
    assert sources(examples) == pytest.approx({"table-query": 348, "selfplay-query": 174, "table-reply": 78}, abs=20)
    assert len(dev) == 60
    assert tables(dev)
    assert tables(dev).isdisjoint(tables(examples))


@pytest.mark.skipif(not CAMREST.exists(), reason="needs the CamRest corpus")
def test_a_corpus_has_its_share_and_fewer_queries_than_replies():
    examples, dev = shipped_mix(300, Random(0), [CAMREST], corpus_share=0.8)
    counts = sources(examples)
    assert sum(count for source, count in counts.items() if source.startswith("camrest")) == 240
    assert 0.2 < counts["camrest-query"] / counts["camrest-reply"] < 0.6
    assert sources(dev)["camrest-reply"] > 20


@pytest.mark.skipif(not CAMREST.exists(), reason="needs the corpora")
def test_a_corpus_that_is_given_twice_weighs_double():
    def ratio(*folders):
        counts = sources(shipped_mix(3000, Random(0), folders, corpus_share=1).examples)
        return counts["smd-reply"] / counts["camrest-reply"]

    smd = CAMREST.with_name("smd")
    assert ratio(smd, smd, CAMREST) / ratio(smd, CAMREST) == pytest.approx(2, rel=0.2)


def test_hidden_data_is_never_trained_on(rows):
    def text(settings):
        mix = own_mix(500, Random(0), Catalog.from_source(rows, "bikes", settings))
        return " ".join(it.prompt + it.target for it in mix.examples + mix.dev if "table: bikes" in it.prompt)

    secrets = ("supplier", "zorblax", "embargo")
    shown, hidden = text(Settings()), text(Settings(hidden_columns=["supplier"], hidden_rows={"status": ["draft"]}))
    assert all(secret in shown for secret in secrets)
    assert "norvik" in hidden
    assert not any(secret in hidden for secret in secrets)


def test_an_owners_data_is_repeated_and_is_at_most_two_thirds(catalog, tmp_path):
    (tmp_path / "fixes.txt").write_text("> one for the train\n= find; foldable is yes\n")
    (tmp_path / "teas.txt").write_text("# teas\nname | price\nAssam | 4\nSencha | 6\n\n> sencha?\n= find; sencha\n")
    examples, _ = own_mix(400, Random(0), catalog, tmp_path / "fixes.txt", [tmp_path / "teas.txt"])
    counts = sources(examples)
    assert {it.target for it in examples if it.source == "corrected-query"} == {"find; foldable is yes"}
    assert (counts["corrected-query"], counts["dialogues-query"], counts["generated-query"]) == (30, 30, 122)
    assert counts["table-query"] + counts["selfplay-query"] + counts["table-reply"] >= len(examples) / 2


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("> hi\n= chat greeting\n\n> light ones\n= find; lowest heft", 'line 5: there is no column "heft" among name,'),
        ("> warm ones\n= find; orange", 'line 2: "orange" is in neither'),
        ("> warm ones\n= find; colour is orange", 'line 2: "orange" is in neither'),
        ("> the first\n= find the price; named #1", "line 2: the query would be answered"),
        ("> best\n= find; highest brand", "line 2: the query would be answered"),
        ("> red\n= fetch red", "line 2: a query starts with"),
        ("> red\n= find; red\n> green\n", "line 3: the last message has no"),
        ("", "line 1: expected"),
        ("# teas\nname | price\nAssam | 4\n\n> assam\n= find; assam", "a table of its own"),
    ],
)
def test_a_wrong_correction_is_refused_with_its_line(catalog, tmp_path, text, fault):
    (tmp_path / "fixes.txt").write_text(text)
    with pytest.raises(CorpusError, match=fault):
        read_corrections(tmp_path / "fixes.txt", catalog)


def test_a_correction_may_ask_for_what_the_table_lacks(catalog, tmp_path):
    lines = "> red\n= find; red\n> warranty of the first\n= find the warranty; named #1\n\n> orange?\n= find; orange"
    (tmp_path / "fixes.txt").write_text(lines)
    assert list(map(len, read_corrections(tmp_path / "fixes.txt", catalog))) == [2, 1]
