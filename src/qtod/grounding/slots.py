"""A reply as words around slots. The model writes the words and points at the slots; code fills them in."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

SLOT = re.compile(r"<extra_id_(\d+)>")
_UNSAID = frozenset({"a", "and", "the", "i", "is", "are"})  # an outline leaves these, and punctuation, to the model


class Role(StrEnum):
    ROW = "row"  # a row's name
    LABEL = "label"  # a column's
    CELL = "cell"  # one or more cells of the row named last
    COUNT = "count"
    FIGURE = "figure"  # an average or a total
    THINGS = "things"  # what the rows are called
    SCOPE = "scope"  # the conditions
    TEXT = "text"  # a list of values, the user's own words, or the owner's


@dataclass(frozen=True)
class Slot:
    role: Role
    text: str


@dataclass(frozen=True)
class Sentence:
    act: str  # what it says, in a word or two that the model learns
    pieces: tuple[str | Slot, ...]


Piece = str | Slot | Iterable["Piece"]


def say(act: str, *pieces: Piece) -> Sentence:
    return Sentence(act, tuple(_flatten(pieces)))


def series(items: Sequence[Piece], conjunction: str = "and") -> list[Piece]:
    """ "a, b and c" """
    joints = [", "] * (len(items) - 2) + [f" {conjunction} ", ""] if len(items) > 1 else [""] * len(items)
    return [piece for pair in zip(items, joints, strict=True) for piece in pair]


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    return joined(series(items, conjunction))


def joined(pieces: Iterable[Piece]) -> str:
    """The pieces as plain text, to go in one slot."""
    return "".join(piece if isinstance(piece, str) else piece.text for piece in _flatten(pieces))


class Statement:
    """The plain wording of a turn's facts. It is the model's outline, its draft, and the measure of its reply."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.slots: list[Slot] = []
        outline, template = [], []
        for sentence in sentences:
            notes, text = [f"{sentence.act}:"], ""
            for piece in sentence.pieces:
                if isinstance(piece, Slot):
                    mark = f"<extra_id_{len(self.slots)}>"
                    self.slots.append(piece)
                    notes.append(f"{piece.role} {mark}")
                    text += mark
                else:
                    notes += [word for word in re.findall(r"[\w']+", piece) if word.lower() not in _UNSAID]
                    text += piece
            outline.append(" ".join(notes))
            template.append(text)
        self.outline = " ; ".join(outline)
        self.template = " ".join(template)

    @property
    def text(self) -> str:
        return self.fill(self.template)

    def fill(self, template: str) -> str:
        def text_of(found: re.Match[str]) -> str:
            text, stop = self.slots[int(found[1])].text, found[2]
            # A cell may end its own sentence, and a full stop would spoil a link.
            return text if stop and re.search(r"[.!?]$|://\S+$", text) else text + stop

        return re.sub(SLOT.pattern + r"(\.?)", text_of, template)


def _flatten(pieces: Iterable[Piece]) -> Iterable[str | Slot]:
    for piece in pieces:
        if isinstance(piece, str | Slot):
            yield piece
        else:
            yield from _flatten(piece)
