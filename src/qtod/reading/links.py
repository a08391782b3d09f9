"""The columns that a message names outright: by their words, their abbreviations or their units."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from qtod.reading.spelling import is_typo
from qtod.reading.synonyms import name_one_column
from qtod.tables import Column, Kind, Table
from qtod.text import FILLER, label_of, stem, tokens, words
from qtod.units import unit_of

MAX_LINKS = 4
_ENDING = re.compile(r"(?<=\w{3})(ivity|ive|ing|ed|ance|ant|ence|ent|ion|e)$")
_PEOPLE = frozenset(words("writer maker person man woman owner keeper holder"))  # a songwriter is no song
_QUALIFIERS = frozenset(
    {"total", "average", "count", "name", "first", "last", "make", "kind", "number", "num", "avg", "n"}
)  # filler, outside a label


@dataclass(frozen=True)
class Link:
    column: Column
    said: frozenset[str]  # the message's words for it
    complete: bool  # every word of the label was said


@lru_cache(1 << 16)
def means(label_word: str, typed: str) -> bool:
    """Whether a word of a header can stand for a typed one: "grad" for graduation, "wt" for weight, "oz" for ounces."""
    short, long = stem(label_word), stem(typed)
    if short == long or (unit_of(typed) and unit_of(typed) == unit_of(label_word)):
        return True
    if name_one_column(short, long):
        return True
    if not (short.isalpha() and long.isalpha()) or short[0] != long[0]:
        return False
    rest = long.removeprefix(short)
    clipped = (len(short) >= 3 and 3 <= len(rest) < len(long) and rest not in _PEOPLE) or (
        len(long) > 3 and short.startswith(long)
    )
    return (
        clipped
        or _is_skeleton(short, long)
        or (min(len(short), len(long)) > 5 and is_typo(short, long))
        or _ENDING.sub("", short) == _ENDING.sub("", long)
    )


def is_short_form(one: str, other: str) -> bool:
    """Whether either word abbreviates the other: "intro" or "mtn"."""
    short, long = sorted((one, other), key=len)
    return (4 <= len(short) <= len(long) - 4 and long.startswith(short)) or _is_skeleton(short, long)


def _is_skeleton(short: str, long: str) -> bool:
    consonants = len(short) > 1 and len(long) > 4 and not set(short[1:]) & set("aeiou")
    return consonants and bool(re.fullmatch(".*".join(map(re.escape, short)), long))


def find_links(message: str, table: Table) -> list[Link]:
    """Best first. A column whose words are part of a better one's is left out: "price", in "max price"."""
    typed = tokens(message)
    nouns = set(words(label_of(table.name)))
    spoken = [token for token in dict.fromkeys(typed) if token not in FILLER or token in _QUALIFIERS]
    spoken += ["id"] * bool(re.search(r"(?<!^)\bids?\b(?! (like|love|prefer|rather))", message))
    spoken += ["maker"] * bool(re.search(r"\bwho (makes|made|builds|built)\b|\bmade by\b", message))
    numbered = set(re.findall(r"\b([a-z]{3}) ?\d", message)) - FILLER
    initials = "".join(token[0] for token in typed)
    scored = []
    for column in table.columns:
        label = [token for token in tokens(column.label) if token not in FILLER or token in (*_QUALIFIERS, "id")]
        matches = {word: {token for token in spoken if means(word, token)} for word in label}
        matches |= {word: {word} for word in label if unit_of(word) and len(word) > 2 and word in initials}
        for word in label:  # "gen 2"
            matches[word] |= {short for short in numbered if word.startswith(short)}
        for pair in pairwise(label):  # "wi fi"
            matches |= dict.fromkeys(pair, {joined}) if (joined := "".join(pair)) in spoken else {}
        said = frozenset(token for found in matches.values() for token in found)
        said |= {token for token in spoken if column.unit and unit_of(token) == column.unit}
        telling = [w for w in label if w not in _QUALIFIERS and (unit_of(w) != column.unit or len(label) == 1)]
        link = Link(column, said, all(matches[word] for word in telling))
        # The table's own name names no column, unless it is all of a measure's label: "sleep total", of animal sleep.
        idle = _QUALIFIERS | (set() if link.complete and column.kind == Kind.NUMBER else nouns)
        idle -= {"number"} if label == ["number"] else set()
        if any(token.isalpha() and token not in idle and stem(token) not in idle for token in said):
            share = sum(bool(matches[word]) for word in label) / max(len(label), 1)
            scored.append(((len(said), link.complete, len(said & set(label)), share), link))
    ranked = [link for _, link in sorted(scored, key=lambda pair: pair[0], reverse=True)]
    kept = [
        link
        for link in ranked
        if not any(
            link.said < other.said or (link.said == other.said and other.complete > link.complete) for other in ranked
        )
    ]
    return kept[:MAX_LINKS]
