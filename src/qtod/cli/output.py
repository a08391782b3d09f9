"""Lines of text and of JSON. Nothing that comes from a table, a file name or a message can drive the terminal."""

import json
import re
import sys
from collections.abc import Mapping
from typing import Any

# Controls, line separators, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """One line, with a visible mark for each control character."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", str(text))


def say(text: object) -> None:
    print(printable(text), flush=True)


def notify(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def complain(error: object) -> None:
    notify(f"qtod: {error}")


def emit(fields: Mapping[str, Any]) -> None:
    line = json.dumps(fields, ensure_ascii=False)
    print(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line), flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shape(rows: int, columns: int) -> str:
    return f"{counted(rows, 'row')}, {counted(columns, 'column')}"
