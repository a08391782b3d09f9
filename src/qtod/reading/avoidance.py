"""An allergy or the like: rule out a row if any of its cells speaks of the thing."""

from qtod.reading.query import Condition
from qtod.reading.values import ValueFinder
from qtod.request import Value
from qtod.retrieval.protocol import EVERY_ROW, AnyOf, Between, Filter, Not
from qtod.tables import Column, Kind, Table
from qtod.text import words

# An allergen's usual names on menus and labels. A row left out needlessly costs less than one let through.
_FAMILIES = [
    words(family)
    for family in (
        "nut peanut walnut hazelnut almond cashew pecan pistachio macadamia chestnut praline marzipan",
        "dairy lactose milk cheese butter cream yogurt yoghurt whey",
        "gluten wheat barley rye spelt",
        "shellfish crustacean mollusc shrimp prawn crab lobster mussel oyster clam scallop",
        "soy soya soybean tofu",
    )
]
_WHOLE_FAMILY = frozenset(words("nut dairy lactose milk gluten shellfish soy soya"))
_ABSENCE = frozenset({"free", "no", "non", "without", "safe"})


def avoiding(clause: Value, table: Table, values: ValueFinder) -> Condition:
    thing = values.terms(clause.text)[-1:]  # "tree nuts" are nuts
    family = next((family for family in _FAMILIES if set(thing) & set(family)), thing)
    # One member, such as peanuts, may be listed only under the family's name.
    terms = family if set(thing) & _WHOLE_FAMILY else (*thing, *family[:1])
    unsafe: list[tuple[Column, Filter]] = []
    for column in table.columns:
        label = set(words(column.label))
        if column.kind == Kind.FLAG and label & set(terms):
            safe = float(bool(label & _ABSENCE))
            unsafe.append((column, Not(Between(column.header, safe, safe))))
    unsafe += [(match.column, match.filter) for term in terms for match in values.containing((term,))]
    if not unsafe:
        return Condition(clause, EVERY_ROW)
    column = min((column for column, _ in unsafe), key=lambda column: column == table.naming)
    wording = f"not mentioning {clause.text}"
    if column.kind == Kind.FLAG:
        wording = "yes" if set(words(column.label)) & _ABSENCE else "no"
    return Condition(clause, Not(AnyOf(tuple(filter for _, filter in unsafe))), column, wording)
