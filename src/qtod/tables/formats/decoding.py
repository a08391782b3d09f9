"""Which encoding a text file has."""

import re
from pathlib import Path
from typing import NamedTuple

from qtod import progress
from qtod.errors import TableError
from qtod.tables.sheets.cleaning import plain_text

# What spreadsheets save. With Windows-1250 or -1254 among them, "crème" is often read as "crčme".
_CODE_PAGES = {
    "cp1252": "Windows-1252",
    "mac-roman": "Mac Roman",
    "cp1251": "Windows-1251",
    "cp1253": "Windows-1253",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
    "cp932": "Shift-JIS",
    "gb18030": "GB 18030",
    "big5hkscs": "Big5",
    "cp949": "Windows-949",
}
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", *_CODE_PAGES]
_SAMPLE_BYTES = 1 << 20
_ACCENTED_WORD = re.compile(r"\w{0,12}[^\0-\x7f][\w\x80-\U0010ffff]{0,12}")


class Encoding(NamedTuple):
    codec: str
    warnings: list[str]  # a code page is only ever a guess, so the owner is shown what it gives


def encoding_of(path: Path) -> Encoding:
    import chardet

    sample = _sample(path)
    codec = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None)["encoding"]
    if codec is None:
        raise TableError("it is not text, or not in a known encoding; save it as UTF-8")
    if codec not in _CODE_PAGES:
        return Encoding(codec, [])
    shown = plain_text(", ".join(list(dict.fromkeys(_ACCENTED_WORD.findall(sample.decode(codec, "replace"))))[:3]))
    warning = f'{path.name} is read as {_CODE_PAGES[codec]}, which gives "{shown}". If that is wrong, save it as UTF-8.'
    progress.notice(warning)
    return Encoding(codec, [warning])


def _sample(path: Path) -> bytes:
    """The first lines that are not plain ASCII, since only they can tell encodings apart."""
    with path.open("rb") as file:
        while block := file.read(_SAMPLE_BYTES):
            if block.count(b"\0") > block.count(b"\n") / 2:  # UTF-16 or UTF-32, with zeros in every line
                return block
            if not block.isascii():
                lines = (block + file.readline(_SAMPLE_BYTES)).splitlines(keepends=True)
                return b"".join(line for line in lines if not line.isascii())
    return b""
