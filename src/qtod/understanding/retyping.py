"""One clause of a query, put back to what the user typed where the model strayed from it."""

import re
from dataclasses import replace
from itertools import pairwise

from qtod.reading.bounds import holds_years
from qtod.reading.links import means
from qtod.reading.mentions import FEW_KINDS
from qtod.reading.siblings import plainer
from qtod.reading.spelling import is_english
from qtod.request import LAST, Bound, Clause, Group, Named, Reference, Request, Sort, Value
from qtod.retrieval.terms import is_text
from qtod.tables import ORDERED_KINDS, Column, Kind
from qtod.text import content_words, fold, tokens, words
from qtod.understanding import cues
from qtod.understanding.context import Context

SIDES = {"under": "upper", "at most": "upper", "over": "lower", "at least": "lower"}
_MERIT = re.compile(r"\b(rating|score|points|stars)\b")
_TECHNICAL = frozenset(words("id code link url img image"))
_HOW_MUCH_IS = re.compile(r"(?:and )?how much (?:is|are) (.+?)\W*")
_PACE = re.compile(r"\b(fast|quick|slow)est\b")
_SPEED, _TIME = re.compile(r"\b(speed|tempo|mph|kmh)\b"), re.compile(r"\b(time|duration|secs?|seconds|minutes)\b")
_AGE = cues.phrases(r"(old|young|new)(er|est)")


def as_typed(clause: Clause, request: Request, context: Context) -> Clause:
    if clause in context.carried:
        return clause
    if isinstance(clause, Value) and clause.column.startswith("not ") and not context.only_column(clause.column):
        clause = Value(clause.text, clause.column.removeprefix("not "), not clause.negated)
    if isinstance(clause, Value) and not clause.column and " not " in clause.text:  # "colour not red"
        label, _, text = clause.text.partition(" not ")
        clause = Value(text, label, negated=True) if context.only_column(label) else clause
    if isinstance(clause, Value | Bound | Sort | Group) and clause.column:
        clause = replace(clause, column=_unqualified(clause.column, context))
    match clause:
        case Named():
            return _as_place(clause, context) or _whole_name(clause, context)
        case Sort():
            return _sort_as_typed(clause, context)
        case Bound():
            return _as_codes(clause, context) or _bound_as_typed(clause, context)
        case Value():
            if clause.column and cues.excludes(context.message, f"{clause.column} {clause.text}"):
                return replace(clause, negated=True)
            clause = _out_of_wrong_column(_with_sides_trimmed(clause, context), context)
            return _as_codes(clause, context) or _whole_phrase(clause, request, context)
    return clause


def target_as_typed(text: str, request: Request, context: Context) -> str:
    """A bare "how much is it?" asks for a price, even of a table that has none."""
    column, asked = context.only_column(text), _HOW_MUCH_IS.fullmatch(context.message)
    names = {"it", "that", "this", *(mention.text for mention in context.mentions if mention.match.whole)}
    priceless = not any(other.money for other in context.reader.table.columns) and not context.reader.columns.all(
        "price"
    )
    if column and asked and asked[1] in names and priceless:
        return "price"
    offered = _column_of_options(context)
    if column and is_text(column) and f"how many {fold(column.label)}" in context.message:
        counts = (context.only_column(form.format(text)) for form in ("num {}", "number of {}", "{} count"))
        text = next((fold(it.label) for it in counts if it and it.kind == Kind.NUMBER), text)
    said = any(link.column == column for link in context.links)
    return fold(offered.label) if offered and not said and request.picks_rows else _unqualified(text, context)


def _column_of_options(context: Context) -> Column | None:
    """ "Is it cotton or linen?" asks for the column that holds both."""
    for one, other in pairwise(context.mentions):
        column = one.match.column
        both = one.match.whole and other.match.whole and column == other.match.column
        if both and column.kind == Kind.CATEGORY and f"{one.text} or {other.text}" in context.message:
            return column if re.search(r"\b(is|was) (it|that|this|he|she|the \w+ one)\b", context.message) else None
    return None


def _unqualified(text: str, context: Context) -> str:
    """The plain sibling of a column whose cryptic qualifier was not said: "who hosts it" wants no host id."""
    column = context.only_column(text)
    sibling = plainer(column, context.reader.table) if column else None
    if not sibling or any(link.column == column and link.complete for link in context.links):
        return text
    plain, qualifiers = sibling
    cryptic = all(word in _TECHNICAL or (word.isalpha() and not is_english(word)) for word in qualifiers)
    said = any(means(word, typed) for word in qualifiers for typed in tokens(context.message))
    meant = qualifiers <= {"id", "code"} or any(link.column == plain for link in context.links)
    return fold(plain.label) if cryptic and meant and not said else text


def oldest_is_highest(column: Column) -> bool | None:
    """None for a column that tells no age."""
    if column.kind == Kind.DATE or holds_years(column):
        return False
    return True if column.kind == Kind.NUMBER and "age" in words(column.label) else None


def by_age(sort: Sort, context: Context) -> Sort:
    """The oldest has the highest age, but the lowest year."""
    said, column = _AGE.search(context.message), context.only_column(sort.column)
    if not said or not column:
        return sort
    if oldest_is_highest(column) is None:
        telling = [other for other in context.reader.table.columns if oldest_is_highest(other) is not None]
        if len(telling) != 1 or len(cues.SUPERLATIVE.findall(context.message)) != 1 or not said[0].endswith("est"):
            return sort
        column = telling[0]
    return Sort(fold(column.label), said[0].startswith("old") == oldest_is_highest(column))


def _sort_as_typed(sort: Sort, context: Context) -> Sort:
    if _MERIT.search(sort.column) and re.search(r"\bworst\b", context.message):
        return replace(sort, descending=False)
    pace, timed = _PACE.findall(context.message), _TIME.search(sort.column)
    if len(pace) == 1 and (timed or _SPEED.search(sort.column)) and not re.search(r"\b(least|not)\b", context.message):
        return replace(sort, descending=(pace[0] == "slow") == bool(timed))
    return by_age(sort, context)


def _as_place(named: Named, context: Context) -> Reference | None:
    """The model may copy the noun of "the second pair"."""
    place = re.match(rf"#([1-5]|{LAST}) ", named.name)
    return Reference(place[1]) if place and place[1] in cues.places(context.message) else None


def _with_sides_trimmed(value: Value, context: Context) -> Value:
    """One side of an "or" that matches nothing would be passed over, so it is cut down to the value that it holds."""

    def trimmed(side: str) -> str:
        held = [m.text for m in context.mentions if m.firm and f" {side} ".endswith(f" {m.text} ")]
        return held[0] if held and not context.reader.values.find(side) else side

    sides = value.text.split(" or ")
    return replace(value, text=" or ".join(map(trimmed, sides))) if len(sides) > 1 else value


def _out_of_wrong_column(value: Value, context: Context) -> Value:
    """A value that its column lacks, and that another has, where the column was the model's guess or cannot hold it."""
    column, bare = context.only_column(value.column), Value(value.text)
    if not column or value.text in ("yes", "no", "none"):
        return value
    guessed = all(link.column != column or link.said <= set(tokens(value.text)) for link in context.links)
    digits = any(map(str.isdigit, value.text))
    unfit = (column.kind == Kind.NUMBER and not digits) or (column.kind == Kind.FLAG and digits)
    if context.finds(replace(value, negated=False)) or not (holder := context.finds(bare) and context.column_of(bare)):
        return value
    matches, label = context.reader.values.find(value.text.split(" or ")[0]), set(content_words(column.label))
    # "An Acme motor" may be under "motor maker" and not "motor model".
    if kin := [m.column for m in matches if m.whole and not label.isdisjoint(words(m.column.label)[:-1])]:
        return replace(value, column=fold(kin[0].label))
    exact = not value.text.isdigit() and (any(m.whole for m in matches) or holder == context.reader.table.naming)
    telling = holder.kind in (Kind.CATEGORY, Kind.LIST, Kind.DATE) or (unfit and holder.kind == Kind.TEXT)
    a_kind = holder.kind == Kind.CATEGORY and holder.distinct <= FEW_KINDS
    moves = (telling and (unfit or (guessed and not digits))) or (
        exact and is_text(column) and (guessed or a_kind or value.negated)
    )
    return replace(value, column="") if moves else value


def _whole_name(named: Named, context: Context) -> Named:
    names = (m.text for m in context.mentions if m.match.whole and m.match.column == context.reader.table.naming)
    holding = [name for name in names if f" {named.name} " in f" {name} "]
    return Named(holding[0].removeprefix("the ")) if len(holding) == 1 else named


def _whole_phrase(value: Value, request: Request, context: Context) -> Value:
    for mention in context.mentions:
        rest = set(words(mention.text)) - set(words(value.text))
        cut_short = f" {value.text} " in f" {mention.text} " and rest and rest.isdisjoint(words(str(request)))
        in_names = mention.match.column == context.reader.table.naming == context.column_of(value)
        if cut_short and in_names and mention.match.rows > 1 and rest.isdisjoint(context.reader.columns.noun_words):
            return replace(value, text=mention.text)
    return value


def _as_codes(clause: Value | Bound, context: Context) -> Value | None:
    """A postcode is no latitude."""
    column = context.only_column(clause.column)
    codes = re.split(" and | or ", clause.text)
    known = {mention.text for mention in context.mentions if mention.match.column.identifier}
    highest = column.highest if column and column.kind in ORDERED_KINDS else None
    if highest is not None and all(code.isdecimal() and code in known and int(code) > highest for code in codes):
        return Value(" or ".join(codes), negated=isinstance(clause, Value) and clause.negated)
    return None


def _bound_as_typed(bound: Bound, context: Context) -> Clause:
    message, column = context.message, context.only_column(bound.column)
    first = re.split("[ %]", bound.text)[0]
    if either := re.search(rf"(?<![\w.]){re.escape(first)} or \d+(?![\d.,]?\d)", message):
        return Value(either[0], bound.column) if not cues.LIMITING.search(message) else bound
    typed = [number.text for number in context.numbers if first == number.digits]
    if bound.operator not in SIDES or len(typed) != 1:
        return bound
    if operator := cues.operator_for(message, typed[0]) or cues.operator_ruled_out(message, typed[0]):
        return replace(bound, operator=operator)
    replaces_a_limit = any(isinstance(old, Bound) and old.column == bound.column for old in context.carried)
    if not column or column.money or column.kind == Kind.TIME or replaces_a_limit or cues.LIMITING.search(message):
        return bound
    lead_ins = "from|in|of|the" if oldest_is_highest(column) is False else "with|at|the|has|have"
    exact = re.search(rf"(^|\b({lead_ins}) ){re.escape(typed[0])}(?![\d'+]|s\b)", message)
    return Value(bound.text, bound.column, cues.excludes(message, typed[0])) if exact else bound
