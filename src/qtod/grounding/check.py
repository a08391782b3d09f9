"""The check of a model's reply.

The model never sees a cell, so a fact can enter its reply only through a slot or through a word. A reply passes when
it makes the same claims as the plain statement: the same rows in the same order, each cell under its own row and
column, each figure in its place, and no word that carries meaning added, lost or moved.
"""

import re

from qtod.grounding.slots import SLOT, Role, Statement

_PIECE = re.compile(rf"{SLOT.pattern}|[^\W\d_]+(?:'[a-z]+)?|[^\s.,:;!()\"]")
# Words that can come and go without changing what is claimed.
_NEUTRAL = frozenset(
    """a also an and are as at certainly course found has have here i including is it its listed of okay please see
    so sorry such sure that the there these they we which with you 's""".split()  # noqa: SIM905
)

Claim = tuple[object, ...]


def is_faithful(reply: str, statement: Statement) -> bool:
    """`reply` is the model's output, with its slots not yet filled."""
    known = all(int(number) < len(statement.slots) for number in SLOT.findall(reply))
    return known and bool(reply.strip()) and _claims(reply, statement) == _claims(statement.template, statement)


def _claims(template: str, statement: Statement) -> tuple[list[Claim], list[int], list[int]]:
    claims: list[Claim] = []
    rows: list[int] = []
    labels: list[int] = []
    for piece in _PIECE.finditer(re.sub(r"(?<=>)'s\b", "", template)):
        if piece[1] is None:
            if piece[0].lower() not in _NEUTRAL:
                claims.append((piece[0].lower(), rows[-1:], labels[-1:]))
            continue
        number = int(piece[1])
        match statement.slots[number].role:
            case Role.ROW:
                rows.append(number)
            case Role.LABEL:
                labels.append(number)
            case _:
                claims.append((number, rows[-1:], labels[-1:]))
    return claims, rows, labels
