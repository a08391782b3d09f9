"""Columns, cells, figures and conditions as they read in a sentence."""

import re
from collections.abc import Sequence

from qtod.grounding.slots import listed
from qtod.reading.query import Condition
from qtod.tables import Column, Kind, Table, name_of
from qtod.text import label_of, tokens
from qtod.units import spelt, unit_of

_BARE_NUMBER = re.compile(r"-?[\d,]*\.?\d+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_ADJECTIVE = re.compile(
    r"(in|on) \w+|(\w+ ?)?(free|friendly|safe|ready|proof|resistant)|\w{2,}(able|ible|less|ous|[^e ]ed)"
)
_VERBS = frozenset(
    """serves sleeps opens closes departs arrives leaves starts ends contains includes requires needs fits holds
    expires covers supports treats feeds lasts meets takes accepts allows offers""".split()  # noqa: SIM905
)
_SUPERLATIVE = re.compile(r"(highest|lowest|latest|earliest)\b")
_MAX_SCOPE = 90


def things(table: Table, count: int = 0) -> str:
    """What to call `count` rows: "laptops" where the table's name serves."""
    noun = " ".join(word for word in label_of(table.name).split() if word.isalpha())
    return "entry" if count == 1 else noun if is_plural(noun) and noun.count(" ") < 2 else "entries"


def is_plural(label: str) -> bool:
    head = re.split(r" (?:per|of|in) ", label)[0]
    return bool(re.search(r"\w{2}[^siu\W]s$", head)) and not head.endswith(("series", "species", "lens", "news"))


def label(column: Column) -> str:
    """Without the unit, which goes with the figure: "weight kg" gives "weight"."""
    found = re.fullmatch(r"(.+?)(?: in)? [(\[]?([^ ()\[\]]+)[)\]]?", column.label)
    named_unit = found and column.unit and column.unit in (found[2], unit_of(found[2]))
    return (
        found[1] if found and named_unit and not re.search(r"\b(per|of|max|min|avg|total)$", found[1]) else column.label
    )


def ranked_label(column: Column) -> str:
    """To follow "highest" or "lowest". A label that starts with such a word is quoted: the highest "highest point"."""
    return f'"{label(column)}"' if _SUPERLATIVE.match(column.label) else label(column)


def name(table: Table, row: int) -> str:
    return name_of(table, row) or "an unnamed entry"


def cell(table: Table, row: int, column: Column) -> str:
    """As the table has it, with the header's unit after a bare number; "" when empty."""
    return _with_unit(table.cells[row, column.header] or "", column)


def tag(table: Table, row: int, column: Column) -> str:
    """A cell with its label: "colour Red", but "$5" needs none."""
    text = cell(table, row, column)
    if not text:
        return f"{label(column)} not listed"
    if column.money and text[0] in "$£€¥₹" and sum(other.money for other in table.columns) == 1:
        return text
    return f"{label(column)}{':' * (column.kind != Kind.NUMBER or column.label[-1].isdigit())} {text}"


def flag(column: Column, yes: bool) -> str | None:
    """What follows a row's name for a yes/no cell, where the label makes a sentence: "is not washable"."""
    verb, _, rest = column.label.partition(" ")
    if verb == "has" and rest:
        return f"has {'' if yes else 'no '}{rest}"
    if (verb == "is" and rest) or _ADJECTIVE.fullmatch(column.label):
        return f"is {'' if yes else 'not '}{rest if verb == 'is' else column.label}"
    return None


def predicate(column: Column, text: str) -> str | None:
    """What follows a row's name, where the label is a verb or a thing counted: "sleeps 4", "has 5 seats"."""
    if column.label in _VERBS:
        return f"{column.label} {'at ' * (column.kind == Kind.TIME)}{text}"
    counted = is_plural(column.label) and " " not in column.label and _BARE_NUMBER.fullmatch(text) and text != "1"
    return f"has {text} {column.label}" if counted and not column.unit else None


def figure(value: float, column: Column | None = None) -> str:
    if column and column.money and len(column.unit) == 1:
        return f"{'-' * (value < 0)}{column.unit}{abs(value):,.2f}"
    decimals = 2 if abs(value) >= 1 or not value else 3 - int(f"{value:e}".partition("e")[2])
    digits = f"{value:{',' if abs(value) >= 10_000 else ''}.{decimals}f}".rstrip("0").rstrip(".")
    return _with_unit(digits, column) if column else digits


def scope(conditions: Sequence[Condition], message: str) -> str:
    """The conditions, to follow "with". It is "" if too long, or if it would put a number in the user's mouth."""
    text = listed(
        [f"{c.column.label} {'marked ' * (c.column.kind == Kind.FLAG)}{c.wording}" for c in conditions if c.column]
    )
    return text if len(text) <= _MAX_SCOPE and echoes(" ".join(c.wording for c in conditions), message) else ""


def echoes(text: str, message: str) -> bool:
    """Whether each number in the text is one that the message has in digits."""
    return {token for number in _NUMBER.findall(text) for token in tokens(number)} <= set(tokens(message))


def _with_unit(text: str, column: Column) -> str:
    if label(column) == column.label or not _BARE_NUMBER.fullmatch(text):
        return text
    return text + ("" if column.unit == "%" else " ") + spelt(column.unit)
