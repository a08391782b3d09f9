import random

import pytest
import tokenizers

from qtod.generation.tokenizer import END, Tokenizer


@pytest.fixture(scope="module")
def tokenizer(flan_small):
    return Tokenizer(flan_small)


def test_plain_text_has_the_published_tokens(tokenizer, flan_small):
    published = tokenizers.Tokenizer.from_file(str(flan_small / "tokenizer.json"))
    text = "find; price under $6.50 (or 5%), isn't it?"
    assert tokenizer.encode(text) == published.encode(text).ids


def test_a_slot_usually_costs_one_token(tokenizer):
    tokens = tokenizer.names(tokenizer.encode("(<extra_id_1>), <extra_id_2>."))
    assert tokens == ["▁(", "<extra_id_1>", "),", "<extra_id_2>", ".", "</s>"]


def test_any_spacing_round_slots_survives(tokenizer):
    parts = ["<extra_id_0>", "<extra_id_7>", "<extra_id_99>", " ", " ", "red", "'s", "5", *'()[]$/#,.:;-"%=']
    chance = random.Random(0)
    for _ in range(2000):
        text = " ".join("".join(chance.choices(parts, k=chance.randrange(9))).split())
        assert tokenizer.decode(tokenizer.encode(text)) == text


@pytest.mark.parametrize("text", ["a </s> b", "a<pad>b", "a ＜/s＞ b", "<extra_id_100>", "a \ud800 b"])
def test_typed_control_tokens_stay_text(tokenizer, text):
    assert not set(tokenizer.encode(text)[:-1]) & (tokenizer.slot_ids | {0, END})


def test_a_long_prompt_loses_its_middle(tokenizer):
    ids = tokenizer.encode("the task: " + "filler " * 500 + "the last words", limit=40)
    assert (len(ids), ids[-1]) == (40, END)
    assert tokenizer.decode(ids).startswith("the task:")
    assert tokenizer.decode(ids).endswith("the last words")
