"""Which encoding a text file has."""

import math
from pathlib import Path

from qtod.errors import TableError

# What spreadsheets save. Among all code pages, a file with one "£" is often taken for Polish or Russian.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 1 << 20


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(_sample(path), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # Its own ranking can put Windows-1252 above valid UTF-8, so the order of the list decides.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or str(match).count("\0") > 2 or (match.encoding == "cp1252" and match.chaos > 1):
        raise TableError("it is not text, or not in a known encoding; save it as UTF-8")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _sample(path: Path) -> bytes:
    """The first lines that are not plain ASCII, since only they can tell encodings apart."""
    with path.open("rb") as file:
        first = block = file.read(_SAMPLE_BYTES)
        while block.isascii() and b"\0" not in block:
            if not (block := file.read(_SAMPLE_BYTES)):
                return first[:1024]
        if b"\0" in block:
            return block
        lines = (block + file.readline(_SAMPLE_BYTES)).splitlines(keepends=True)
    return b"".join(line for line in lines if not line.isascii())
