"""Cells made safe to show: no padding, markup or terminal controls, and null for "N/A"."""

import html
import re

import polars as pl

from qtod.tables import limits
from qtod.tables.sheets.sheet import Sheet

_EMPTY = ["", "-", "--", "---", "–", "—", "N/A", "n/a", "N/a", "n.a.", "N.A.", "null", "NULL", "NaN", "nan", "\\N"]
_EMPTY += ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
_CONTROL = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff"
_CONTROLS = re.compile(rf"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[{_CONTROL}]")
_INLINE = "a|b|i|u|s|em|strong|span|font|sub|sup|small|code|mark"
_BLOCK = "p|br|hr|div|ul|ol|li|h[1-6]|table|thead|tbody|tr|td|th|img|meta|blockquote|pre|section|html|body|iframe"
_HIDDEN = re.compile(r"<(script|style)\b[^<>]*>.*?(?:</\1>|$)|<!--.*?(?:-->|$)", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(rf"</?(?:({_INLINE})|{_BLOCK})(?:\s[^<>=]*+=[^<>]*+)?\s*/?>", re.IGNORECASE)
_NEXT_ITEM = re.compile(r"\.?\s?</li>\s*<li\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")
_NEEDS_WORK = rf"[{_CONTROL}\t\n\r\xa0\u2028\u2029]|<[a-zA-Z/!]|&#?[a-zA-Z0-9]+;"


def plain_text(text: str) -> str:
    """One line without HTML or control characters. Only real tags go, so "a <b and c> d" and "<none>" stay."""
    if "<" in text:
        text = _TAG.sub(lambda tag: "" if tag[1] else " ", _NEXT_ITEM.sub("; ", _HIDDEN.sub(" ", text)))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return " ".join(_CONTROLS.sub("", text).split())


def _trimmed(strings: pl.Expr) -> pl.Expr:
    cell = strings.str.strip_chars()
    return pl.when(~cell.is_in(_EMPTY)).then(cell)


def clean(sheet: Sheet) -> None:
    """Clean the sheet's cells in place. A column that had markup or line breaks keeps them among the originals."""
    texts = [header for header in sheet.cells if header not in sheet.numbers]
    if not texts:
        return
    frame = pl.DataFrame({header: sheet.cells[header] for header in texts}).select(_trimmed(pl.all()))
    longest = frame.select(pl.all().str.len_bytes().max()).row(0)
    marked = frame.select(pl.all().str.contains(_NEEDS_WORK).any()).row(0)
    for header, series, size, needs_work in zip(texts, frame, longest, marked, strict=True):
        limits.check_cell(size or 0, header)
        if needs_work:
            sheet.originals.setdefault(header, series.str.replace_all(f"[{_CONTROL}]", ""))
            series = series.replace(_changes(series))
        sheet.cells[header] = series
    for header, members in sheet.lists.items():
        if marked[texts.index(header)]:
            changes = _changes(members.explode())
            sheet.lists[header] = members.list.eval(pl.element().replace(changes).drop_nulls())


def _changes(series: pl.Series) -> dict[str, str | None]:
    return {cell: plain_text(cell) or None for cell in series.filter(series.str.contains(_NEEDS_WORK)).unique()}
