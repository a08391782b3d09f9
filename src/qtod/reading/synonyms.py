"""Words that mean the same in any table, which `synonyms.toml` lists."""

import tomllib
from collections import defaultdict
from pathlib import Path

from qtod.text import stem, tokens

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_GROUPS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_COLUMN_PAIRS = {
    (stem(one), stem(other))
    for group in _GROUPS["columns"].split("|")
    for one in group.split()
    for other in group.split()
}
_VALUES: dict[str, list[str]] = defaultdict(list)
for _group in _GROUPS["values"].split("|"):
    for _text in (_texts := [text.strip() for text in _group.split(",")]):
        _VALUES[" ".join(tokens(_text))] += _texts


def name_one_column(one: str, other: str) -> bool:
    """Of two stems."""
    return (one, other) in _COLUMN_PAIRS


def other_words_for(text: str) -> list[str]:
    typed = " ".join(tokens(text))
    forms = (typed, typed.removesuffix("s"))
    others = [other for form in forms for other in _VALUES.get(form, ())]
    others.append(" ".join(str(_NUMBERS.index(word)) if word in _NUMBERS else word for word in typed.split()))
    return [other for other in dict.fromkeys(others) if other not in forms]
