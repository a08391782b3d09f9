"""What fastexcel does not report of a sheet in an .xlsx file: its extent, merges, percentages and formulas."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from qtod.tables import limits

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_STYLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*? s="(\d+)"[^<>/]*>')
_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built in, so a workbook does not list them
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_MERGE = re.compile(rb'<mergeCell ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_BLOCK = 1 << 22


@dataclass
class Survey:
    """Rows and columns count from 0."""

    left: int = 0
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)  # left, top, right, bottom
    percents: dict[int, set[int]] = field(default_factory=dict)  # the rows of each column that are shown as such
    uncalculated: bool = False


def survey_sheet(path: Path, name: str) -> Survey:
    """Also refuses a sheet with a far-flung cell, for which the reader would set aside the whole rectangle."""
    survey = Survey()
    if not zipfile.is_zipfile(path):
        return survey
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return survey
        letters, bottom, rest = set[bytes](), 0, b""
        percent_styles = _percent_styles(archive)
        with archive.open(_member(archive, name)) as file:
            while block := file.read(_BLOCK):
                text, rest = rest + block, block[-100:]
                if cells := _FILLED_CELL.findall(text):
                    letters.update(cell[0] for cell in cells)
                    bottom = max(bottom, int(cells[-1][1]))
                for column, row, style in _STYLED_CELL.findall(text) if percent_styles else ():
                    if int(style) in percent_styles:
                        survey.percents.setdefault(_place(column), set()).add(int(row) - 1)
                survey.merges += [(_place(a), int(b) - 1, _place(c), int(d) - 1) for a, b, c, d in _MERGE.findall(text)]
                survey.uncalculated |= _UNCALCULATED.search(text) is not None
    places = list(map(_place, letters)) or [0]
    survey.left = min(places)
    limits.check_sheet_area(bottom, max(places) - survey.left + 1)
    return survey


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    """A "%" in a format multiplies by 100, unless it is quoted or escaped."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {it.get("numFmtId", ""): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _PERCENT_FORMATS | own
    codes = (formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {place for place, code in enumerate(codes) if "%" in _FORMAT_LITERAL.sub("", code)}


def _member(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = {s.get("name"): value for s in sheets for key, value in s.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[links[name]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _place(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
