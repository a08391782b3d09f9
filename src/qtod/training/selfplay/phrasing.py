"""The phrasings in the data files beside this one, and how one is turned into words."""

import re
import tomllib
from pathlib import Path
from random import Random
from typing import Any, TypeVar

Section = dict[str, Any]
_T = TypeVar("_T")

MESSAGES, COLUMNS = (
    tomllib.loads((Path(__file__).parent / name).read_text("utf-8")) for name in ("messages.toml", "columns.toml")
)
_CHOICE = re.compile(r"\(([^()]*)\)")


class Unsayable(Exception):
    """This table, or this point of the conversation, gives no clear way to say it. The visitor tries something else."""


def say(phrasings: str | list[str], rng: Random, **slots: str) -> str:
    """One of the phrasings that the slots can fill, with one side of each `(this|that)`."""
    listed = [phrasings] if isinstance(phrasings, str) else phrasings
    text = pick([it for it in listed if all(slots.get(name) for name in re.findall(r"{(\w+)}", it))], rng)
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    return " ".join(text.format(**slots).split())


def pick(options: list[_T], rng: Random, weights: list[float] | None = None) -> _T:
    if not options:
        raise Unsayable
    return rng.choices(options, weights)[0]


def weighted(weights: dict[str, float], rng: Random) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]
