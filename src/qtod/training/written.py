"""Files of written dialogues: the package's own, and an owner's corrections. docs/training.md has the format."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from qtod.errors import CorpusError, QueryError
from qtod.generation.prompts import plain
from qtod.request import Request

DIALOGUES = Path(__file__).parent / "dialogues"


class Turn(NamedTuple):
    message: str
    request: Request


@dataclass
class Script:
    """Conversations, with the table that they are about where the file gives one."""

    name: str = ""
    headers: list[str] = field(default_factory=list)
    rows: list[dict[str, str]] = field(default_factory=list)
    conversations: list[list[Turn]] = field(default_factory=list)


def packaged_scripts() -> Iterator[Script]:
    for path in sorted(DIALOGUES.glob("*.txt")):
        yield from read_scripts(path)


def read_scripts(path: Path) -> list[Script]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise CorpusError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    scripts, message, fresh = [Script()], "", True
    for number, line in enumerate(map(str.strip, lines), 1):
        script = scripts[-1]
        if line.startswith("# ") and "|" not in line:
            scripts.append(Script(line[2:]))
        elif line.startswith(">") and not message:
            message = line[1:].strip()
        elif line.startswith("=") and message:
            script.conversations += [[]] if fresh or not script.conversations else []
            script.conversations[-1].append(Turn(message, _request(line[1:], f"{path}, line {number}")))
            message, fresh = "", False
        elif "|" in line and not script.conversations:
            cells = [cell.strip() for cell in line.split("|")]
            script.rows += [dict(zip(script.headers, cells, strict=False))] if script.headers else []
            script.headers = script.headers or cells
        elif line:
            raise CorpusError(f'{path}, line {number}: expected "{"= query" if message else "> message"}"')
        else:
            fresh = True
    if message:
        raise CorpusError(f'{path}, line {len(lines)}: the last message has no "= query" line')
    return [script for script in scripts if script.conversations]


def _request(text: str, place: str) -> Request:
    try:
        return Request.parse("; ".join(map(plain, text.split(";"))))
    except QueryError as error:
        raise CorpusError(f"{place}: {error}") from error
