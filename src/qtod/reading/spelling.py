"""Typos: a typed word is mended only if the table lacks it and it is no English word."""

import re
from collections.abc import Container
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from qtod.retrieval.lexicon import Lexicon
from qtod.retrieval.terms import key_of
from qtod.text import FILLER, stem

_MIN_ROOT, _MIN_NEAR_KEY = 4, 6
# Endings that leave a word about the same thing: "wooden", "Italian", "fishing", "golfer".
_ENDINGS = (*"ian ean ese ish ing ed en an ic al n y e a o er or ist ete on ion ia".split(), "")  # noqa: SIM905
_DOUBLED = re.compile(r"(?<=(\w))\1")


def is_typo(a: str, b: str) -> bool:
    short, long = sorted((len(a), len(b)))
    if short < 4 or a[0] != b[0] or (long == 4 and sorted(a) != sorted(b)):
        return False
    return OSA.distance(a, b) <= (2 if short >= 7 else 1)


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary)


def is_english(token: str) -> bool:
    return token in _english()


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.mend = lru_cache(1 << 12)(self._mend)

    def _mend(self, token: str) -> str:
        """The table's term for a typed word, or else the word's own stem."""
        term = stem(token)
        if len(token) < 4 or token in FILLER or not token.isalpha() or self._lexicon.with_term(term):
            return term
        for plural, singular in (("es", ""), ("ves", "f"), ("ves", "fe"), ("men", "man"), ("i", "us")):
            guess = stem(token.removesuffix(plural) + singular)
            if token.endswith(plural) and self._lexicon.with_term(guess):
                return guess
        near = process.extract(
            term, self._lexicon.terms_starting(term[0]), scorer=OSA.distance, score_cutoff=2, limit=20
        )
        ending = token.removeprefix(term) if token.startswith(term) else ""
        typos = [
            (distance, -self._rows(word), word)
            for word, distance, _ in near
            if is_typo(token, word + ending) or is_typo(term, word)
        ]
        return min(typos)[2] if typos and not is_english(token) else term

    def near_keys(self, key: str, typed: str) -> list[str]:
        """The nearest keys of whole values. Digits and short words tell one model from the next, so they must agree."""
        if self._lexicon.with_key(singular := key_of(typed.removesuffix("es"))):
            return [singular]
        if len(key) < _MIN_NEAR_KEY or any(char.isdigit() for char in key) or len(typed.split()[-1]) < 3:
            return []
        cutoff = 1 if len(key) < 10 or is_english(typed) else 2
        near = process.extract(key, self._lexicon.keys_starting(key[:2]), scorer=OSA.distance, score_cutoff=cutoff)
        if is_english(typed) and len(key) == _MIN_NEAR_KEY:  # "desert" may be a dessert, but a "carpet" is no carnet
            near = [found for found in near if _DOUBLED.sub("", found[0]) == _DOUBLED.sub("", key)]
        return [other for other, distance, _ in near if distance == near[0][1] and "_" not in other]

    def relatives(self, term: str) -> list[str]:
        """The table's terms with the same root."""
        roots = [term.removesuffix(end) for end in _ENDINGS if term.endswith(end) and len(term) - len(end) >= _MIN_ROOT]
        forms = dict.fromkeys(root + end for root in roots for end in _ENDINGS)
        forms |= {f"{term[:-2]}ing": None} if term.endswith("er") and len(term) > _MIN_ROOT else {}  # "rower"
        return [form for form in forms if form != term and self._lexicon.with_term(form)]

    def _rows(self, term: str) -> int:
        return sum(self._lexicon.with_term(term).values())
