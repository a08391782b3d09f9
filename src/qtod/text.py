"""One reading of words, shared by the index, the queries and the prompts."""

import re
from functools import lru_cache

from anyascii import anyascii

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+(?:\+\+|#)?")
_IGNORED = re.compile(r"'|(?<=\d),(?=\d{3}\b)")
_SIBILANT_E = re.compile(r"(ss|x|ch|sh|o|z)e$")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z0-9])(?=[A-Z][a-z]{2})")
_CURRENCY_SIGNS = str.maketrans(dict.fromkeys("£€¥₹", "$"))


def fold(text: str) -> str:
    """Lower-case ASCII, which T5 can spell: "Jalapeño" gives "jalapeno" and "Αθήνα" gives "athina"."""
    return (text if text.isascii() else anyascii(text.translate(_CURRENCY_SIGNS))).lower()


def tokens(text: str) -> list[str]:
    """Folded words and numbers. Letters and digits part, so "27in" and "27 in" agree."""
    return _TOKEN.findall(_IGNORED.sub("", fold(text).replace("&", " and ")))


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
