"""Turning one clause into a filter."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from qtod.reading.avoidance import FAMILY_NAMES, avoiding
from qtod.reading.bounds import day_names, holds_years, read_bound
from qtod.reading.columns import STOCK_LABEL, ColumnFinder
from qtod.reading.query import NO_ROW, Condition, MissingColumn, NotComparable
from qtod.reading.siblings import are_peers
from qtod.reading.values import Match, ValueFinder
from qtod.request import Bound, Value
from qtod.retrieval.protocol import EVERY_ROW, AnyOf, Between, Equals, Filled, Filter, Not
from qtod.retrieval.terms import is_text, key_of
from qtod.tables import ORDERED_KINDS, Column, Kind, Table, parse_quantity
from qtod.text import content_words, words

_AFFIRMING = frozenset(words("yes true y 1 included allowed required provided present"))
_STOCK = re.compile(r"(in)[ -]stock|out of stock|sold out")
_YEAR = re.compile(r"(19|20)\d\d")
_TEMPORAL = {"under": "before", "over": "after", "at most": "no later than", "at least": "no earlier than"}


class ConditionReader:
    def __init__(self, table: Table, columns: ColumnFinder, values: ValueFinder, today: Callable[[], date]) -> None:
        self._table, self._columns, self._values, self._today = table, columns, values, today

    def read(self, clause: Value | Bound) -> list[Condition]:
        """Usually one condition; none for filler, and one for each word of "red dell"."""
        if clause.column and not self._columns.all(clause.column):
            # "love is blind" and "all about eve" only look like conditions on a column.
            for text in (str(clause), clause.text) if isinstance(clause, Value) else (str(clause),):
                matches = self._values.literal(text) if text not in ("yes", "no") else []
                if matches and (matches[0].whole or text != clause.text):
                    return [self._either(clause, matches[:1], text == clause.text and _negated(clause))]
            if clause.column.endswith(" or") and self._options(str(clause), None):  # "vans or under armour"
                return self._anywhere(Value(str(clause)))
            raise MissingColumn(clause.column)
        if isinstance(clause, Bound):
            return [self._bound(clause)]
        if clause.column:
            return [self._in_column(clause, self._columns.one(clause.column))]
        return self._anywhere(clause)

    def _bound(self, clause: Bound) -> Condition:
        column = self._columns.one(clause.column)
        if column.kind not in ORDERED_KINDS:
            matches = [m for m in self._values.equal(key_of(f"{clause.operator} {clause.text}")) if m.column == column]
            if not matches:  # such as the age group "Under 12"
                raise NotComparable(column)
            return self._either(clause, matches[:1], False)
        filter = read_bound(column, clause.operator, clause.text, self._today())
        temporal = column.kind != Kind.NUMBER or holds_years(column)
        operator = _TEMPORAL.get(clause.operator, clause.operator) if temporal else clause.operator
        return Condition(clause, filter or NO_ROW, column, f"{operator} {clause.text}")

    def _in_column(self, clause: Value, column: Column) -> Condition:
        options = clause.text.split(" or ")
        if words(clause.text) == words(column.label) and not self._values.equal(key_of(clause.text)):
            clause = replace(clause, text="yes")  # "garden is garden"
        if column.kind == Kind.FLAG:
            denies = bool(re.match(r"(no|non|not|without|false|n|0)\b", clause.text))
            if denies or set(content_words(clause.text)) <= _AFFIRMING.union(words(column.label)):
                return _flag(clause, column, denies == clause.negated)
            return Condition(clause, NO_ROW, column, clause.text)  # the column holds only yes or no
        if clause.text in ("yes", "no", "none"):  # whether the cell says anything
            filled = Filled(column.header) if is_text(column) else Between(column.header, 1e-300)
            has = (clause.text == "yes") != clause.negated
            return Condition(
                clause,
                filled if has else Not(filled),
                column,
                ("given" if is_text(column) else "over zero") if has else "none",
            )
        if is_text(column):
            if matches := self._options(clause.text, column):
                return self._either(clause, matches, clause.negated)
        elif filters := [bound for text in options if (bound := read_bound(column, "is", text, self._today()))]:
            return _condition(clause, column, AnyOf(tuple(filters)), clause.text, clause.negated)
        return _condition(clause, column, NO_ROW, clause.text, clause.negated)

    def _anywhere(self, clause: Value) -> list[Condition]:
        literal = self._values.literal(clause.text)
        shared_value = literal and literal[0].whole and literal[0].column != self._table.naming
        if not shared_value and (flag := self._named_flag(clause)):
            return [flag]
        if not shared_value and (flags := self._named_flags(clause)):
            return flags
        if not shared_value and (stock := self._stock(clause)):
            return [stock]
        a_category = shared_value and literal[0].column.kind == Kind.CATEGORY
        if clause.negated and not a_category and " ".join(words(clause.text)) in FAMILY_NAMES:
            return [avoiding(clause, self._table, self._values)]
        telling = self._values.telling_words(clause.text)
        if not telling and not shared_value:
            return []
        matches = self._options(clause.text, None)
        in_passing = (
            not matches or matches[0].column.identifier or (_YEAR.fullmatch(clause.text) and not matches[0].whole)
        )
        if in_passing and (column := self._measuring(clause.text)):
            return [self._in_column(clause, column)]
        if matches:
            return [self._with_peers(self._either(clause, matches, clause.negated), matches, clause.negated)]
        each = [self._values.find(token) for token in telling]
        apart = all(each) and len({found[0].column for found in each}) == len(each) > 1
        if apart and not clause.negated and any(found[0].whole for found in each):
            return [self._either(clause, found[:1], False) for found in each]
        return [Condition(clause, EVERY_ROW if clause.negated else NO_ROW)]

    def _options(self, text: str, column: Column | None) -> list[Match]:
        """One match for each side of an "or", in one column if there is one that has them all."""
        whole = [match for match in self._values.literal(text) if match.whole and column in (None, match.column)]
        sides = [text] if whole else text.split(" or ")
        found = [matches for side in sides if (matches := self._values.find(side, column))]
        if not found:
            days = [day for side in sides for day in day_names(side, self._today())]
            found = [matches for day in days if (matches := self._values.find(day, column))]
        if not found:
            return []
        columns = [[match.column for match in matches] for matches in found]
        shared = next((option for option in columns[0] if all(option in others for others in columns)), None)
        return [next((match for match in matches if match.column == shared), matches[0]) for matches in found]

    def _either(self, clause: Value | Bound, matches: list[Match], negated: bool) -> Condition:
        first = matches[0]
        filters: list[Filter] = [match.filter for match in matches]
        if negated:  # "no nuts" rules out "tree nuts" too, and a sibling list such as "may contain"
            terms = [self._values.terms(self._values.spelling(match)) for match in matches]
            found = [match for each in terms for match in self._values.containing(each)]
            filters += [match.filter for match in found if match.column.kind == Kind.LIST == first.column.kind]
            if isinstance(clause, Value) and not clause.column:  # and "no prawns" the prawns, beside the shrimp
                as_typed = [self._values.literal(side) for side in clause.text.split(" or ")]
                filters += [m.filter for each in as_typed if set(each).isdisjoint(matches) for m in each]
        spellings = dict.fromkeys(map(self._values.spelling, matches))
        wording = "mentioning " * (not first.whole) + " or ".join(spellings)
        return _condition(clause, first.column, AnyOf(tuple(filters)), wording, negated)

    def _with_peers(self, condition: Condition, matches: list[Match], negated: bool) -> Condition:
        """A value with no column named is sought in "type 1" and "type 2" alike."""
        keys = [match.filter.key for match in matches if isinstance(match.filter, Equals)]
        peers = [peer for key in keys for peer in self._values.equal(key) if are_peers(peer.column, matches[0].column)]
        if not peers:
            return condition
        anywhere = AnyOf(tuple(match.filter for match in (*matches, *peers)))
        labels = dict.fromkeys(f"{'and' if negated else 'or'} {peer.column.label}" for peer in peers)
        wording = " ".join([*labels, condition.wording])
        return replace(condition, filter=Not(anywhere) if negated else anywhere, wording=wording)

    def _named_flag(self, clause: Value) -> Condition | None:
        """ "fragrant" and "no parking" name a yes/no column."""
        bare = re.sub(r"^(no|non|without)[ -]", "", clause.text)
        for column in (column for column in self._table.columns if column.kind == Kind.FLAG):
            if words(column.label) == words(clause.text):  # "non smoking" may be the label itself
                return _flag(clause, column, not clause.negated)
            if content_words(bare) and content_words(column.label) == content_words(bare):
                label_denies = words(column.label)[0] in ("no", "non", "not")
                return _flag(clause, column, ((bare == clause.text) != clause.negated) != label_denies)
        return None

    def _named_flags(self, clause: Value) -> list[Condition]:
        """ "vegan or halal" names two yes/no columns. To rule them out is to rule out each."""
        text = re.sub(r"^(no|without) ", "", clause.text)
        negated, sides = clause.negated or text != clause.text, text.split(" or ")
        flags = [replace(flag, clause=clause) for side in sides if (flag := self._named_flag(Value(side, "", negated)))]
        if len(flags) < max(len(sides), 2):
            return []
        wording = " or ".join([flags[0].wording, *map(str, flags[1:])])
        return (
            flags if negated else [replace(flags[0], filter=AnyOf(tuple(it.filter for it in flags)), wording=wording)]
        )

    def _stock(self, clause: Value) -> Condition | None:
        """ "in stock" and "sold out", of a column that counts the stock or flags it."""
        said = _STOCK.fullmatch(clause.text)
        columns = [
            column for column in self._table.columns if STOCK_LABEL.fullmatch(column.label) and not is_text(column)
        ]
        if not said or not columns:
            return None
        wanted = replace(clause, text="yes" if said[1] else "no")
        return replace(self._in_column(wanted, columns[0]), clause=clause)

    def _measuring(self, text: str) -> Column | None:
        """The one column that a bare "12 oz", "2019" or "tomorrow" can be a value of."""
        quantity = parse_quantity(text)

        def fits(column: Column) -> bool:
            if column.kind != Kind.NUMBER:
                return column.kind in ORDERED_KINDS and read_bound(column, "is", text, self._today()) is not None
            if re.fullmatch(r"\d{4}(s|-\d{4})?", text):
                return holds_years(column)
            return column.money if text == "free" else bool(quantity and quantity.unit == column.unit != "")

        fitting = [column for column in self._table.columns if fits(column)]
        return fitting[0] if len(fitting) == 1 else None


def _negated(clause: Value | Bound) -> bool:
    return isinstance(clause, Value) and clause.negated


def _flag(clause: Value, column: Column, wanted: bool) -> Condition:
    return Condition(clause, Between(column.header, float(wanted), float(wanted)), column, "yes" if wanted else "no")


def _condition(clause: Value | Bound, column: Column, filter: Filter, wording: str, negated: bool) -> Condition:
    condition = Condition(clause, filter, column, wording)
    return replace(condition, filter=Not(filter), wording=f"not {wording}") if negated else condition
