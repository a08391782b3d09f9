"""An allergy or the like: rule out a row if any of its cells speaks of the thing."""

from qtod.reading.query import Condition
from qtod.reading.values import ValueFinder
from qtod.request import Value
from qtod.retrieval.protocol import EVERY_ROW, AnyOf, Between, Filter, Not
from qtod.tables import Column, Kind, Table
from qtod.text import content_words, words

_FISH = "fish salmon tuna cod haddock trout anchovy sardine mackerel halibut seabass"
_SHELLFISH = "shellfish crustacean mollusc shrimp prawn crab lobster mussel oyster clam scallop squid calamari"
# The names for a whole family of foods, and its usual members on menus and labels. A row that is left out needlessly
# costs less than one that is let through.
_FAMILIES = {
    words(names): words(f"{names} {members}")
    for names, members in {
        "nut": "peanut walnut hazelnut almond cashew pecan pistachio macadamia chestnut praline marzipan",
        "dairy milk lactose": "cheese butter cream yogurt yoghurt whey mozzarella cheddar parmesan feta brie paneer",
        "gluten": "wheat barley rye spelt",
        "egg": "omelette omelet mayonnaise meringue",
        "soy soya": "soybean tofu",
        "sesame": "tahini",
        "fish": _FISH,
        "shellfish": _SHELLFISH,
        "seafood": f"{_FISH} {_SHELLFISH}",
        "pork": "bacon ham chorizo salami pepperoni",
        "meat": "beef pork lamb chicken turkey duck bacon ham sausage steak chorizo salami pepperoni",
    }.items()
}
FAMILY_NAMES = frozenset(name for names in _FAMILIES for name in names)
FOOD_WORDS = frozenset(word for members in _FAMILIES.values() for word in members)
_ABSENCE = frozenset({"free", "no", "non", "without", "safe"})
_GENERIC = frozenset(words("fruit seed product"))
_MIN_PREFIX = 4  # "cheese" is in cheesecake, but "nut" is not in nutmeg


def avoiding(clause: Value, table: Table, values: ValueFinder) -> Condition:
    terms = _kin(values.terms(" ".join(content_words(clause.text))))
    unsafe: list[tuple[Column, Filter]] = []
    for column in table.columns:
        if column.kind == Kind.FLAG and terms.intersection(words(column.label)):
            safe = float(_says_absent(column))
            unsafe.append((column, Not(Between(column.header, safe, safe))))
    compounds = {found for term in terms if len(term) >= _MIN_PREFIX for found in values.lexicon.terms_starting(term)}
    unsafe += [
        (match.column, match.filter) for term in sorted(terms | compounds) for match in values.containing((term,))
    ]
    if not unsafe:
        return Condition(clause, EVERY_ROW)
    column = min((column for column, _ in unsafe), key=lambda column: column == table.naming)
    flag = "yes" if _says_absent(column) else "no"
    wording = flag if column.kind == Kind.FLAG else f"not mentioning {clause.text}"
    return Condition(clause, Not(AnyOf(tuple(filter for _, filter in unsafe))), column, wording)


def _kin(typed: tuple[str, ...]) -> set[str]:
    terms = FOOD_WORDS.intersection(typed) or set(typed) - _GENERIC or set(typed)
    kin = set(terms)
    for names, members in _FAMILIES.items():
        if not terms.isdisjoint(names):
            kin.update(members)
        elif not terms.isdisjoint(members):
            kin.add(names[0])  # a member, such as peanuts, may be listed only under the family's name
    return kin


def _says_absent(column: Column) -> bool:
    return not _ABSENCE.isdisjoint(words(column.label))
