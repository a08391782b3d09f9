"""What a row of a grid looks like."""

import re
from collections.abc import Sequence

Row = Sequence[str | None]

HEAD_ROWS = 60  # enough to show a grid's layout
_FIGURE = re.compile(r"[-+(]?[$£€¥₹]? ?\d[\d.,/: -]*[%$£€)]?")


def filled(row: Row) -> int:
    return len(row) - row.count(None)


def is_figure(cell: str | None) -> bool:
    return cell is not None and _FIGURE.fullmatch(cell) is not None


def figure_columns(rows: Sequence[Row]) -> list[int]:
    return [n for n, cells in enumerate(zip(*rows, strict=True)) if sum(map(is_figure, cells)) > 0.6 * filled(cells)]
