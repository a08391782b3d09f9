"""Negative numbers that a file writes where it has no value."""

import polars as pl

_PLACEHOLDERS = ("-1", "-9", "-99", "-999", "-9999")


def without_placeholders(frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """A "-1" among words shows what it means, and then it goes wherever it is the only negative. Also gives notes."""
    notes = []
    for placeholder in _PLACEHOLDERS:
        counts = frame.select((pl.all() == placeholder).sum()).row(0, named=True)
        others = {header: frame[header].filter(frame[header] != placeholder) for header in counts if counts[header]}
        if any(counts[header] > 1 and _are_words(cells) for header, cells in others.items()):
            headers = [header for header, cells in others.items() if not cells.str.starts_with("-").any()]
            frame = frame.with_columns(pl.col(headers).replace(placeholder, None))
            notes.append(f'"{placeholder}" is taken for an empty cell in: {", ".join(headers)}.')
    return frame, notes


def _are_words(cells: pl.Series) -> bool:
    return len(cells) > 0 and cells.str.contains(r"^\pL").all()
