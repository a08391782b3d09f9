"""Augmentation: other names and codes in a dialogue, so that the model must copy them and cannot recall them."""

import re
import string
from collections.abc import Callable, Sequence
from random import Random

from qtod.corpora.corpus import Dialogue, name_of
from qtod.corpora.lexicon import short_name, whole_words

_SWAPPED_SHARE = 0.6
_CODES = ("phone", "postcode", "ref")


def value_swapper(dialogue: Dialogue, others: Sequence[Dialogue], rng: Random) -> Callable[[str], str]:
    """A function that makes the same replacements in any text. New names come from the tables of `others`."""
    cells = {name_of(row): "name" for row in dialogue.rows if "event" not in row}
    for row in [*dialogue.rows, dialogue.shared]:
        cells |= {row[column]: column for column in ("address", *_CODES) if column in row}
    cells = {value: column for value, column in cells.items() if len(value) > 4}
    if not cells:
        return str
    pattern = re.compile(whole_words("|".join(map(re.escape, sorted(cells, key=len, reverse=True)))))
    text = " | ".join(dialogue.utterances)
    rest = re.sub(r"[^a-z0-9|]", "", pattern.sub("|", text))
    taken, swaps = f"{text} {' '.join(cells)}", {}
    for value, column in cells.items():
        # A value that the dialogue also has in part, or respelt, would be left half replaced.
        if rng.random() > _SWAPPED_SHARE or any(part in rest for part in _parts(value, column)):
            continue
        new = _other_name(dialogue, value, others, rng) if column == "name" else _scrambled(value, column, rng)
        if new not in taken:
            swaps[value], taken = new, f"{taken} {new}"
    return lambda text: pattern.sub(lambda match: swaps.get(match[0], match[0]), text)


def _parts(value: str, column: str) -> list[str]:
    if column in _CODES:
        return [re.sub(r"\W", "", value)[-4:]]
    return [word[:4] for word in re.findall(r"\w+", short_name(value)) if len(word) > 2 or word.isdigit()]


def _other_name(dialogue: Dialogue, name: str, others: Sequence[Dialogue], rng: Random) -> str:
    kind = next(row.get("poi type") or row.get("type") for row in dialogue.rows if name_of(row) == name)
    rows = [row for other in rng.choices(others, k=12) if other.domain == dialogue.domain for row in other.rows]
    return rng.choice([name_of(row) for row in rows if (row.get("poi type") or row.get("type")) == kind] or [name])


def _scrambled(value: str, column: str, rng: Random) -> str:
    if column == "ref":
        return "".join(rng.choices(string.ascii_lowercase + string.digits, k=len(value)))
    kept = {"phone": 5, "postcode": 3}.get(column, 0)
    tail = re.sub(r"\d", lambda _: rng.choice("123456789"), value[kept:])
    if column == "postcode":
        tail = re.sub("[a-z]", lambda _: rng.choice("abdefghjlnpqrstuwxyz"), tail)
    return value[:kept] + tail
