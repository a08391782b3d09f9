"""The values that a derived query can hold, and where an utterance mentions them. Only annotation uses this."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from qtod.corpora.corpus import CONTACT_COLUMNS, Corpus, name_of
from qtod.corpora.forecast import CONDITIONS, WEEKDAYS

NAMED = "named"
_MOST_VALUES = 30  # a column with more distinct values identifies rows; it is not something to wish for

_PLACES = {
    "gas station": r"gas|fuel|petrol",
    "parking garage": r"park|parking|garages?",
    "coffee or tea place": r"coffee|tea|cafes?|caffeine|latte",
    "pizza restaurant": r"pizzas?|pizzeria",
    "chinese restaurant": r"chinese",
    "grocery store": r"grocer\w*|supermarkets?|markets?",
    "shopping center": r"shopping|malls?|to shop|clothes",
    "rest stop": r"rest|hotels?|motels?|sleep|lodging|inn|place to stay",
    "hospital": r"hospitals?|medical|doctor|emergency|sick|clinic",
    "friends house": r"friend\S*",
    "home": r"home|my house|my address|i live",
    "restaurant": r"restaurants?|eat|food|hungry|lunch|dinner",
    "certain address": r"certain address",
}
_PERIODS = {
    "today": r"today\S*|tonight|now|current\w*",
    "tomorrow": r"tomm?orr?ow\S*",
    "weekend": r"week ?end",
    "two days": r"(?:two|2)\W?days?|48 hours",
    "week": r"week\w*|(?:7|seven|few|several|couple(?: of)?)\W?days?",
}
_SYNONYMS = {
    "centre": r"center|central\w*|downtown",
    "moderate": r"moderately|mid\W*(?:range|price)\w*|reasonabl\w+",
    "cheap": r"inexpensive|cheap\w+|budget|affordable|not (?:too )?expensive",
    "expensive": r"expensively|upscale|high\W*end|fancy|pricey|luxur\w+",
    "guesthouse": r"guest houses?",
    "swimmingpool": r"swim\w*|pools?",
    "nightclub": r"night clubs?|clubs?",
    "concerthall": r"concerts?",
    "mutliple sports": r"sports?",
    "theatre": r"theaters?",
    "boat": r"boating",
    "architecture": r"architectural",
    "asian oriental": r"asian|oriental",
    "gastropub": r"gastro pub",
    "north american": r"american",
    "downtown chicago": r"chicago",
    "los angeles": r"la|l\.a",
    "new york": r"nyc?",
    "san francisco": r"sf|san fran",
    **{side: rf"{side}ern(?! european)|{side}side" for side in ("north", "south", "east", "west")},
    **{
        f"{stars} star": rf"(?:{stars}|{word})\W*stars?|(?:stars?|rating)(?: rating)? of (?:{stars}|{word})"
        for stars, word in enumerate(("zero", "one", "two", "three", "four", "five"))
    },
}
_EVENTS = {
    **{
        word: rf"{word}\w*" for word in ("medicine", "dinner", "lab", "yoga", "tennis", "doctor", "meeting", "football")
    },
    "conference": r"conference(?! room)s?",
    "dentist": r"dent\w+",
    "optometrist": r"opto\w+|eye doctor",
    "swimming": r"swim\w*",
}
# Users ask for these, and no restaurant serves them: the query must say so for the reply to.
_ABSENT_FOODS = (
    "afghan|afternoon tea|australasian|australian|austrian|barbeque|basque|belgian|bistro|brazilian|canapes|cantonese|"
    "caribbean|catalan|christmas|corsica|creative|crossover|cuban|danish|eastern european|english|eritrean|fusion|"
    "german|greek|halal|hungarian|indonesian|irish|jamaican|kosher|latin american|light bites|malaysian|"
    "middle eastern|modern american|modern eclectic|modern global|molecular gastronomy|moroccan|new zealand|"
    "north african|north indian|northern european|panasian|persian|polish|polynesian|romanian|russian|scandinavian|"
    "scottish|singaporean|south african|south indian|sri lankan|steakhouse|swedish|swiss|thai and chinese|"
    "the americas|traditional|tuscan|unusual|vegetarian|venetian|welsh|world"
)
_GENERIC_WORDS = re.compile(
    r"^the |^restaurant (?=a)| (?:guest ?house|bed and breakfast|b and b|hotel|restaurant(?: (?:and )?bar)?"
    r"|(?:noodle|and) bar|market|shopping center)$"
)
_TOO_COMMON = ("place", "cambridge", "stanford", "hotpot")


class Mention(NamedTuple):
    slot: str
    value: str


_Entry = tuple[str, Mention]


def whole_words(pattern: str) -> str:
    return rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])"


def short_name(name: str) -> str:
    """A name as people say it: "acorn" for "the acorn guest house"."""
    short = _GENERIC_WORDS.sub("", name)
    return short if len(short) > 3 and short not in _TOO_COMMON else name


class Lexicon:
    """Built from the corpus as a whole, so a query never depends on which rows one dialogue happens to have."""

    def __init__(self, corpus: Corpus, domain: str) -> None:
        entries = _smd_entries(corpus, domain) if corpus.name == "smd" else _table_entries(corpus, domain)
        self._entries = [(re.compile(whole_words(pattern)), mention) for pattern, mention in entries]
        # Users often misspell a city, and without it there is no forecast.
        self._cities = [mention for _, mention in self._entries if domain == "weather" and mention.slot == NAMED]
        self._known: dict[str, list[Mention]] = {}

    def mentions(self, text: str) -> list[Mention]:
        """In order of appearance. A longer match hides those that it overlaps."""
        if text not in self._known:
            matches = [(match.span(), mention) for regex, mention in self._entries for match in regex.finditer(text)]
            kept: list[tuple[tuple[int, int], Mention]] = []
            for (start, end), mention in sorted(matches, key=lambda match: match[0][0] - match[0][1]):
                if all(end <= other_start or other_end <= start for (other_start, other_end), _ in kept):
                    kept.append(((start, end), mention))
            found = list(dict.fromkeys(mention for _, mention in sorted(kept)))
            if all(mention.slot != NAMED for mention in found):
                found += [city for city in self._cities if _is_misspelt_in(text, city.value)][:1]
            self._known[text] = found
        return self._known[text]

    def values(self, text: str, slot: str) -> list[str]:
        return [mention.value for mention in self.mentions(text) if mention.slot == slot]


def _is_misspelt_in(text: str, name: str) -> bool:
    words, length = re.findall(r"\w+", text), len(name.split())
    return any(fuzz.ratio(name, " ".join(words[at : at + length])) >= 82 for at in range(len(words)))


def _values(slot: str, values: Iterable[str]) -> Iterator[_Entry]:
    for value in values:
        yield "|".join(filter(None, [re.escape(value) + "s?", _SYNONYMS.get(value)])), Mention(slot, value)


def _patterns(slot: str, patterns: dict[str, str]) -> Iterator[_Entry]:
    return ((pattern, Mention(slot, value)) for value, pattern in patterns.items())


def _names(names: Iterable[str]) -> Iterator[_Entry]:
    for form in dict.fromkeys(form for name in names for form in (name, short_name(name))):
        if letters := re.findall(r"\w", form):
            yield r"\W{0,3}".join(letters), Mention(NAMED, form)


def _smd_entries(corpus: Corpus, domain: str) -> Iterator[_Entry]:
    def known(slot: str) -> list[str]:
        return [value.lower().removeprefix("the ") for value in corpus.entities[slot]]

    if domain == "navigate":
        yield from _names(place["poi"].lower() for place in corpus.entities["poi"] if place["poi"] != "home")
        yield from _patterns("kind", _PLACES)
    elif domain == "weather":
        yield from _values(NAMED, known("location"))
        yield from _patterns("period", _PERIODS | {day: rf"{day}\S*" for day in WEEKDAYS})
        yield from _patterns("condition", CONDITIONS)
    else:
        yield from _patterns("event", _EVENTS)
        yield from _values("date", known("date"))
        yield from _values("party", known("party"))


def _table_entries(corpus: Corpus, domain: str) -> Iterator[_Entry]:
    if corpus.has("full_kb"):
        rows = [row for row in corpus.full_table if row.get("domain", domain) == domain]
    else:
        rows = [row for dialogue in corpus.split("train") if dialogue.domain == domain for row in dialogue.rows]
    yield from _names(map(name_of, rows))
    for column in dict.fromkeys(column for row in rows for column in list(row)[1:] if column not in CONTACT_COLUMNS):
        values = {row[column] for row in rows if column in row} - {domain, "free", "yes", "no"}
        if len(values) <= _MOST_VALUES:
            yield from _values(column, sorted(values))
    if domain == "restaurant":
        yield from _values("food", _ABSENT_FOODS.split("|"))
