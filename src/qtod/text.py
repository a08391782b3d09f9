"""One reading of words, shared by the index, the queries and the prompts."""

import re
from functools import lru_cache

from anyascii import anyascii

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+(?:\+\+|#)?")
_IGNORED = re.compile(r"'|(?<=\d),(?=\d{3}\b)")
_BY = re.compile(r"(?<=\d) ?x ?(?=\d)")
_SIBILANT_E = re.compile(r"(ss|x|ch|sh|o|z)e$")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z0-9])(?=[A-Z][a-z]{2})")
_SIGNS = str.maketrans(dict.fromkeys("£€¥₹", "$") | dict.fromkeys("™®©℠", ""))

# Words that carry a request but never pick rows.
FILLER = frozenset(
    """a about above actually after again all also am an and another any anyone anything anywhere are around as at
    available average be because been before below best between both but by can cant cheaper cheapest could count
    details did do does doesnt dont each either else even ever every everything find first for from get give go going
    good got great had has have he hello her here hey hi highest him his how i id if ill im in instead into is isnt it
    its ive just kind know last least less let lets like list look looking lot lowest make many maybe me mean more most
    much my name named need no none nor not nothing now of off oh ok okay on one ones only option options or other
    others our out over per please pls really same say second see she should show so some something somewhere sort
    still stuff sure tell than thank thanks that thats the their them then there theres these they thing things think
    third this those though to too total u um under up us very want was we well were what whats when where which while
    who whos why will with without would yeah yes yet you your""".split()  # noqa: SIM905
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def fold(text: str) -> str:
    """Lower-case ASCII, which T5 can spell: "Jalapeño" gives "jalapeno" and "Αθήνα" gives "athina"."""
    return (text if text.isascii() else anyascii(text.translate(_SIGNS))).lower()


def tokens(text: str) -> list[str]:
    """Folded words and numbers. Letters and digits part, so "27in" and "27 in" agree."""
    return _TOKEN.findall(_BY.sub(" ", _IGNORED.sub("", fold(text).replace("&", " and "))))


@lru_cache(1 << 16)
def stem(token: str) -> str:
    """One form for a word's singular and plural, and nothing more: "organ" must not find "organic"."""
    if len(token) > 2 and token.endswith("s") and not token.endswith("ss"):
        token = token[:-1]
    if len(token) > 3 and token.endswith("e"):
        return token[:-2] + "y" if token.endswith("ie") else _SIBILANT_E.sub(r"\1", token)
    return token


def words(text: str) -> tuple[str, ...]:
    """The stems of a text, in order."""
    return tuple(map(stem, tokens(text)))


def label_of(header: str) -> str:
    """A header as words for a sentence: "avg.userRating" gives "avg user rating"."""
    return " ".join(re.sub(r"[_.\-;,|:?]", " ", _CAMEL.sub(" ", header)).lower().split())


def content_words(text: str) -> tuple[str, ...]:
    """The stems of a text, less filler."""
    return tuple(stem(token) for token in tokens(text) if token not in FILLER)
