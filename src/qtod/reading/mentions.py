"""The stretches of a message that the table holds: the model's only view of the cells."""

import re
from dataclasses import dataclass

from qtod.reading.columns import ColumnFinder
from qtod.reading.spelling import is_english
from qtod.reading.values import Match, ValueFinder
from qtod.tables import Kind
from qtod.text import FILLER, content_words, fold, stem, tokens

MAX_MENTIONS = 8
_MAX_WORDS, _MAX_REWORDED = 10, 3
FEW_KINDS = 30
_PAUSE = re.compile(r"[;?!|]|[,.:](?!\S)|\.{2,}")


@dataclass(frozen=True)
class Mention:
    text: str
    match: Match
    capitalised: bool = False  # in mid-sentence, as a name is

    @property
    def firm(self) -> bool:
        """Whether it is unlikely to be a word that the table holds by chance."""
        several_words = len(content_words(self.text)) > 1
        recurring = self.match.rows > 1 and self.match.column.kind in (Kind.CATEGORY, Kind.LIST)
        if self.capitalised and self.match.column.kind != Kind.PROSE:
            return True
        if self.match.whole:
            return several_words or recurring or not is_english(self.text)
        plural_kind = recurring and self.match.column.distinct <= FEW_KINDS and stem(self.text) + "s" == self.text
        return self.match.column.kind != Kind.PROSE and (
            several_words or plural_kind or (self.match.rows > 1 and not is_english(self.text))
        )

    def __str__(self) -> str:
        return f"{self.text} {'=' if self.match.whole else 'in'} {fold(self.match.column.label)}"


def find_mentions(message: str, values: ValueFinder, columns: ColumnFinder) -> list[Mention]:
    """The longest matches from left to right. Past the limit, whole values and long phrases are kept."""
    capitals = set(re.findall(r"\b[A-Z]{2,}\b", message)) if not message.isupper() else set()
    names = set(map(fold, re.findall(r"(?<=[a-z] )[A-Z][a-z]{2,}", message))) if not message.istitle() else set()
    found: dict[str, Mention] = {}
    for stretch in _PAUSE.split(fold(message)):
        typed = [word for piece in stretch.split() if tokens(word := piece.strip("\"'()[]*.,"))]
        start = 0
        while start < len(typed):
            for end in range(min(start + _MAX_WORDS, len(typed)), start, -1):
                phrase = " ".join(typed[start:end])
                if match := _telling_match(phrase, values, columns, phrase.upper() in capitals):
                    found.setdefault(phrase, Mention(phrase, match, phrase in names))
                    start = end - 1
                    break
            start += 1
    kept = sorted(found.values(), key=lambda mention: (not mention.match.whole, -len(mention.text)))[:MAX_MENTIONS]
    return [mention for mention in found.values() if mention in kept]


def _telling_match(phrase: str, values: ValueFinder, columns: ColumnFinder, in_capitals: bool) -> Match | None:
    typed = tokens(phrase)
    if re.fullmatch(r"\d{5,}", phrase):  # a postcode
        return next((m for m in values.literal(phrase) if m.whole and m.column.identifier and m.rows > 1), None)
    lettered = [token for token in typed if token not in FILLER and token.isalpha() and (token != "s" or not typed[1:])]
    if not lettered and not in_capitals and not re.search(r"\d[:/x-]\d", phrase):
        return None
    telling = [token for token in lettered if stem(token) not in columns.label_words | columns.noun_words]
    matches = values.literal(phrase)
    a_term = len(typed) <= _MAX_REWORDED and FILLER.isdisjoint(typed[typed[0] == "all" :])
    if a_term and telling and (matches or len(telling) == len(lettered)):
        matches = values.likelier(phrase, matches)
    for match in matches:
        a_row_word = match.rows == 1 and stem(phrase) in columns.noun_words  # a phone called "Phone"
        if match.column.kind == Kind.LINK or (not lettered and match.column.identifier) or a_row_word:
            continue
        if match.column.kind == Kind.PROSE and not match.whole and not FILLER.isdisjoint(typed):
            continue  # "sold at acme" would hide the value in it
        if match.whole and (len(phrase) > 1 or in_capitals):
            return None if typed[0] == "the" and match.column != values.naming else match
        if _is_a_phrase(typed, telling, values) and (in_capitals or not _is_by_chance(typed, match, values)):
            return match
    return None


def _is_a_phrase(typed: list[str], telling: list[str], values: ValueFinder) -> bool:
    if typed[0] in FILLER or typed[-1] in FILLER or not any(len(token) > 2 or typed[1:] for token in telling):
        return False
    # "cream for dry" may be in a name, but "cream" is a kind.
    return FILLER.isdisjoint(typed) or not any(first.whole and first.rows > 1 for first in values.literal(typed[0]))


def _is_by_chance(typed: list[str], match: Match, values: ValueFinder) -> bool:
    """In a long table nearly every word is in some title or description; one that is in few says little."""
    column = match.column
    varied = column.kind == Kind.TEXT and column.distinct > 200 and (column == values.naming or match.rows < 3)
    return (varied or column.kind == Kind.PROSE) and len(typed) == 1 and match.rows < 10 and is_english(typed[0])
