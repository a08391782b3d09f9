"""The short forms that tables use for what people say in full, and the reverse."""

from collections import defaultdict
from functools import cache

from qtod.text import tokens


def codes_of(text: str) -> list[str]:
    """Initials, and the codes of countries, states and languages: "fwd", "ca", "eng"."""
    typed = tokens(text)
    if not typed or not all(token.isalpha() for token in typed):
        return []
    codes = _codes().get(name := " ".join(typed), [])
    if name in _countries() and not long_forms(name[:3]):  # sport has "ger" and "fij"; "ind" is not Indonesia
        codes = [*codes, name[:3]]
    return [*codes, *["".join(token[0] for token in typed)] * (len(typed) > 2)]


def clipped_forms(text: str) -> list[str]:
    """ "auto" for automatic, longest first."""
    word = " ".join(tokens(text))
    return [word[:size] for size in range(len(word) - 3, 2, -1)] if word.isalpha() and word not in _countries() else []


def long_forms(text: str) -> list[str]:
    """The countries that a code such as "usa" stands for."""
    code = "".join(tokens(text))
    if not 2 <= len(code) <= 3:
        return []
    return [name for name, codes in _countries().items() if code in codes] + _countries().get(code, [])


@cache
def _countries() -> dict[str, list[str]]:
    import pycountry

    codes = {"united kingdom": ["uk"], "britain": ["uk", "gb"], "uk": ["gb"], "america": ["us", "usa"], "usa": ["us"]}
    for country in pycountry.countries:
        name = " ".join(tokens(getattr(country, "common_name", country.name)))
        codes.setdefault(name, []).extend([country.alpha_2.lower(), country.alpha_3.lower()])
    return codes


@cache
def _codes() -> dict[str, list[str]]:
    import pycountry

    codes = defaultdict(list, {name: list(found) for name, found in _countries().items()})
    for state in pycountry.subdivisions:
        if state.country_code in ("US", "CA", "AU"):
            codes[" ".join(tokens(state.name))].append(state.code[3:].lower())
    for language in pycountry.languages:
        if hasattr(language, "alpha_2"):
            codes[" ".join(tokens(language.name))] += [
                language.alpha_2,
                getattr(language, "bibliographic", language.alpha_3),
            ]
    return codes
