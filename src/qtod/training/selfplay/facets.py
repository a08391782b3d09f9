"""What a visitor calls a table's rows and columns, and which phrasings suit each column."""

import re
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from qtod.catalog import Catalog
from qtod.generation.prompts import plain
from qtod.reading.bounds import holds_years
from qtod.reading.spelling import is_english
from qtod.tables import Column, Kind, Table
from qtod.text import label_of
from qtod.training.selfplay.phrasing import COLUMNS, Section, Unsayable, say
from qtod.units import UNITS, unit_of

_WORDS = COLUMNS["words"]
_SPECIFIC_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Facet:
    column: Column
    family: str  # a section of columns.toml
    noun: str
    sections: tuple[Section, ...]  # the most specific first

    @property
    def label(self) -> str:
        return plain(self.column.label)

    @property
    def weight(self) -> float:
        """Visitors seldom type a header such as "fb pos pct"."""
        return 0.15 if not is_everyday(self.noun) else 2 if "labels" in self.sections[0] else 1

    def has(self, key: str) -> bool:
        return any(key in section for section in self.sections)

    def say(self, key: str, rng: Random, **slots: str) -> str:
        offered = [section[key] for section in self.sections if key in section]
        while offered:
            phrasings = offered.pop(0 if rng.random() < _SPECIFIC_SHARE else rng.randrange(len(offered)))
            with suppress(Unsayable):
                return say(phrasings, rng, column=self.noun, **slots)
        raise Unsayable


def facets_of(table: Table) -> list[Facet]:
    """Every column but the naming one. Two that would be called the same keep their whole labels."""
    nouns = {column: _noun(column) for column in table.columns}
    facets = []
    for column, noun in nouns.items():
        if column != table.naming and column.filled and noun and "," not in noun:
            others = {other: name for other, name in nouns.items() if other != column}
            facets.append(_facet(column, plain(column.label) if noun in others.values() else noun, others))
    return facets


def things_of(catalog: Catalog) -> str:
    """A plural for the rows, from the table's name or else its naming column."""
    name = plain(label_of(catalog.table.name)).split()
    naming = re.sub(_WORDS["naming"], "", plain(catalog.table.naming.label)).split()
    options = name[-1:] + [re.sub(r"(?<=[^aeiou])y$", "ie", word) + "s" for word in naming[-1:]]
    reader = catalog.reader
    for word in options:
        taken = any(match.whole for match in reader.values.literal(word)) or re.fullmatch(_WORDS["not_things"], word)
        if _is_plural(word) and not taken and set(reader.columns.all(word)) <= {catalog.table.naming}:
            return word
    return str(_WORDS["things"])


def is_everyday(noun: str) -> bool:
    return all(is_english(word) and (len(word) > 2 or word in _WORDS["short"]) for word in noun.split())


def names_unit(noun: str, unit: str) -> bool:
    return unit in map(unit_of, (noun, *noun.split()))


def _is_plural(noun: str) -> bool:
    return bool(re.search(r"[a-z]{2}[^siu]s$", noun)) and is_everyday(noun)


def _noun(column: Column) -> str:
    words = re.sub(r"[()\[\]]", " ", plain(column.label)).split()
    if column.kind == Kind.NUMBER:
        bare = [word for word in words if unit_of(word) != column.unit and not re.fullmatch(_WORDS["marks"], word)]
        # Without their units, "rpm max" and "sick days" would name nothing.
        lost = all(unit_of(word) or re.fullmatch(_WORDS["qualifiers"], word) for word in bare)
        timed = column.unit in UNITS and UNITS[column.unit].dimension == "time"
        lost = lost or (timed and not re.fullmatch(_WORDS["periods"], bare[-1]))
        words = re.sub(_WORDS["counting"], "", " ".join(words if lost else bare)).split()
    return " ".join(_WORDS["abbreviations"].get(word, word) for word in words)


def _family(column: Column, noun: str) -> str:
    if column.identifier or column.kind in (Kind.PROSE, Kind.LINK):
        return "other"
    if column.kind == Kind.NUMBER:
        counts = _is_plural(noun) and not column.money and column.unit in ("", unit_of(noun.split()[-1]))
        return "year" if holds_years(column) else "count" if counts else "number"
    if column.kind == Kind.FLAG:
        return next(str(family) for family, labels in COLUMNS["flags"].items() if re.search(labels, noun))
    return "value" if column.kind in (Kind.TEXT, Kind.CATEGORY) else str(column.kind)


def _facet(column: Column, noun: str, others: dict[Column, str]) -> Facet:
    family = _family(column, noun)
    sections = [COLUMNS[name] for name in (family, *COLUMNS[family].get("also", ()))]
    dimension = UNITS[column.unit].dimension if column.unit in UNITS and not names_unit(noun, column.unit) else None
    if (
        family == "number"
        and dimension
        and all(o.unit not in UNITS or UNITS[o.unit].dimension != dimension for o in others)
    ):
        sections.insert(0, COLUMNS["only_unit"])
    for subject in COLUMNS["subject"]:
        if family in subject["families"] and re.fullmatch(subject["labels"], noun):
            # With "price" beside "delivery fee", "cheapest" could mean either.
            rivals = re.compile(rf"\b({subject['labels']}|{subject.get('rivals', '$^')})\b")
            dated = family in ("year", "date") and any(_family(o, n) in ("year", "date") for o, n in others.items())
            if not dated and not any(rivals.search(n) or (column.money and o.money) for o, n in others.items()):
                sections.insert(0, subject)
    if column.kind == Kind.FLAG:
        noun = re.sub(_WORDS["asserting"], "", noun)
    return Facet(column, family, noun, tuple(sections))
