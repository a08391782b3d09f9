"""What a person would call each row, and an id that stays with it."""

import re
from collections.abc import Sequence

import polars as pl

from qtod.errors import TableError
from qtod.tables.columns.cells import Cells
from qtod.tables.columns.headings import vocabulary
from qtod.tables.table import Column, Kind, Table
from qtod.text import fold, label_of, words

_NAMES = vocabulary("name nm title question nom nombre titel titre nome naam")
_THINGS = vocabulary("product item model dish course event subject headline label term topic service plan")
_OWN = vocabulary("full display common short official english")
_ASIDES = vocabulary(
    "brand maker manufacturer category type status city country state region color colour author owner manager "
    "contact address supplier vendor user parent"
)
_NEVER = vocabulary("email note comment description desc slug handle seo option file image alt answer tag")
_UNSTABLE = vocabulary("index idx row rowname unnamed column phone telephone tel fax zip zipcode postcode postal")
_SURNAME, _GIVEN_NAME = re.compile(r"(last|family|sur) ?name"), re.compile(r"(first|given|fore) ?name")
_KIND_SCORES = {Kind.TEXT: 0, Kind.CATEGORY: 0, Kind.PROSE: -3, Kind.LIST: -4, Kind.DATE: -4.5, Kind.TIME: -5}


def choose_naming(columns: Sequence[Column], cells: Sequence[Cells], table_name: str, wanted: str | None) -> Column:
    if wanted is not None:
        exact = [column for column in columns if column.header == wanted]
        for column in exact or [column for column in columns if fold(column.label) == fold(label_of(wanted))]:
            return column
        raise TableError(f'it has no column "{wanted}" to name the rows by')
    full_name = any(column.label in ("name", "full name") for column in columns)
    if not full_name and _given_names(columns):
        return next(column for column in columns if _SURNAME.fullmatch(column.label))
    subject = frozenset(words(label_of(table_name)))
    scores: list[float] = []
    place = 0
    for column, strings in zip(columns, cells, strict=True):
        leads = column.identifier and len(scores) < 3
        scores.append(_score(column, strings, subject) + 2.5 / (1 if leads else 1 + place))
        place += column.kind in (Kind.TEXT, Kind.CATEGORY) and not column.identifier
    return columns[scores.index(max(scores))]


def _given_names(columns: Sequence[Column]) -> Column | None:
    """The column of first names, where people's names are split over two."""
    if any(_SURNAME.fullmatch(column.label) for column in columns):
        return next((column for column in columns if _GIVEN_NAME.fullmatch(column.label)), None)
    return None


def name_of(table: Table, row: int) -> str:
    given = _given_names(table.columns) if _SURNAME.fullmatch(table.naming.label) else None
    name = " ".join(filter(None, (table.cells[row, column.header] for column in (given, table.naming) if column)))
    return _with_maker(name, table, row)


def _with_maker(name: str, table: Table, row: int) -> str:
    """ "Audi 100" for the model "100", where a third column joins the two."""
    makers = {f"{table.cells[row, c.header]} {name}" for c in table.columns if c.kind == Kind.CATEGORY}
    cells = (table.cells[row, column.header] for column in table.columns if column.kind == Kind.TEXT)
    return next((cell for cell in cells if cell in makers), name)


def _score(column: Column, cells: Cells, subject: frozenset[str]) -> float:
    if not column.filled:
        return -100
    stems = cells.heading.stems
    score = _KIND_SCORES.get(column.kind, -7) + 3 * column.distinct / column.filled
    score += 4 * column.filled / len(cells.series)
    if column.identifier:
        # People do say "flight AV210", which names a row better than a value that most rows share.
        sayable = cells.share(lambda cell: len(cell) <= 12 and cell[0].isalpha()) > 0.5 and stems.isdisjoint(
            {"id", "sku"}
        )
        score -= 1.4 if sayable else 4
    if stems & _NAMES:
        own = not stems - _NAMES - _THINGS - _OWN - subject
        score += (5 if own else 2) + 0.5 * ("name" in stems) + 3 * ("question" in stems and column.kind == Kind.PROSE)
    elif stems and stems <= _THINGS:
        score += 2.5
    elif stems and stems <= _THINGS | subject:
        score += column.distinct / column.filled
    if stems & _NEVER or (stems & _ASIDES - subject and stems & _NAMES):
        score -= 2
    elif stems & _ASIDES - subject and column.distinct < column.filled:
        score -= 1
    if cells.share(lambda cell: cell.endswith("?")) > 0.6:
        score += 4
    return score - 3 * cells.share(lambda cell: "@" in cell) - 2 * cells.share(lambda cell: len(cell) < 3)


def row_ids(cells: pl.DataFrame, columns: Sequence[Column], naming: Column) -> pl.Series:
    """A unique code where there is one, or else the name. Rows that share a name add a hash of their cells."""
    unique = [column for column in columns if column.distinct == cells.height]
    keys = [column for column in unique if column.identifier and not _may_change(column)]
    if keys or naming in unique:
        return cells[(keys or [naming])[0].header].alias("id")
    names = cells[naming.header].fill_null("row").alias("id")
    rows = (names.is_duplicated() | names.str.contains("~", literal=True)).arg_true()
    content = (cells[rows].hash_rows(seed=0) % (1 << 32)).cast(pl.String)
    marked = (names.gather(rows) + "~" + content).to_frame()
    copy = pl.int_range(pl.len()).over("id")
    return names.clone().scatter(rows, marked.select(pl.format("{}.{}", "id", copy)).to_series())


def _may_change(column: Column) -> bool:
    """Row numbers move when rows are reordered, and a phone number or a postcode is unique only by luck."""
    return not _UNSTABLE.isdisjoint(words(column.label))
