"""The two prompts for a corpus turn. Training and evaluation both build them here."""

from collections.abc import Sequence

from qtod.corpora import forecast
from qtod.corpora.corpus import CONTACT_COLUMNS, Dialogue, Row, name_of
from qtod.corpora.overlap import NOTHING, Query
from qtod.corpora.spelling import for_model
from qtod.corpora.ties import congestion
from qtod.generation.card import DEFAULT_PROMPTS

TOP_N = 3


def query_prompt(dialogue: Dialogue, position: int, earlier_queries: Sequence[str]) -> str:
    """The last search stands for everything before the last two utterances."""
    last_search = next((query for query in reversed(earlier_queries) if query != NOTHING), "")
    return DEFAULT_PROMPTS["query"] + _fields({"last search": last_search, "dialogue": _recent(dialogue, position, 2)})


def reply_prompt(dialogue: Dialogue, position: int, query_text: str, rows: Sequence[Row]) -> str:
    """`rows` are the retrieved rows, best first. An empty query leaves the reply to the dialogue and the rows."""
    query = Query.parse(query_text)
    knowledge = shown_rows(query_text, rows) + ([dialogue.shared] if dialogue.shared and rows else [])
    utterances = 5 if dialogue.corpus == "smd" else 3  # SMD's are short, and its queries leave out what to schedule
    return DEFAULT_PROMPTS["reply"] + _fields(
        {
            "style": dialogue.corpus,
            "query": query_text,
            "matches": _matches(query, rows),
            "knowledge": _knowledge(knowledge),
            "dialogue": _recent(dialogue, position, 1 if query_text == NOTHING else utterances),
        }
    )


def shown_rows(query_text: str, rows: Sequence[Row]) -> list[Row]:
    """The retrieved rows, less the rows and cells that the query shows to be beside the point."""
    query = Query.parse(query_text)
    if rows and forecast.is_forecast(rows[0]):
        if query.kind == "weather":
            rows = [row for row in rows if query.names_row(row)]
        return [forecast.narrowed(row, query.wishes) if forecast.is_forecast(row) else row for row in rows]
    if any(map(query.is_of_kind, rows)):
        rows = [row for row in rows if query.is_of_kind(row) or query.names_row(row)]
    shown = []
    for rank, row in enumerate([row for row in rows if query.fit(row)] or rows):
        in_full = rank == 0 or "poi" in row or query.names_row(row) or (not query.names and query.is_met_by(row))
        hidden = ("domain", *(() if in_full else CONTACT_COLUMNS))
        shown.append({column: cell for column, cell in row.items() if column not in hidden and cell != "restaurant"})
    return shown


def _matches(query: Query, rows: Sequence[Row]) -> str:
    """How many retrieved rows meet every wish; for weather, which days do."""
    if rows and "poi" in rows[0]:
        return _places_matching(query, rows)
    if not rows or not query.wishes:
        return ""
    if forecast.is_forecast(rows[0]):
        days = forecast.days_with_condition(rows[0], query.wishes) if query.names_row(rows[0]) else None
        return "" if days is None else ", ".join(days) or "0"
    return str(sum(map(query.is_met_by, rows)))


def _places_matching(query: Query, rows: Sequence[Row]) -> str:
    """The named places that are absent; or how many are of the kind, and which has a clearer road than the first."""
    if absent := [name for name in query.names if not any(map(Query("", [], [name]).names_row, rows))]:
        return ", ".join(f"no {name}" for name in absent)
    places = [row for row in rows if (query.names_row(row) if query.names else query.is_of_kind(row))]
    clearest = min(places, key=congestion, default=None)
    return f"{len(places)}" + (f", least traffic: {name_of(clearest)}" if clearest and clearest != places[0] else "")


def _knowledge(rows: Sequence[Row]) -> str:
    """A column is named once, in the first row that has it."""
    named: set[str] = set()
    texts = []
    for row in rows:
        texts.append(" | ".join(cell if column in named else f"{column}: {cell}" for column, cell in row.items()))
        named.update(column for column in row if column not in forecast.WEEKDAYS)
    return for_model(" || ".join(texts))


def _recent(dialogue: Dialogue, position: int, count: int) -> str:
    positions = range(max(0, position - count), position)
    return " | ".join(f"{'system' if at % 2 else 'user'}: {for_model(dialogue.utterances[at])}" for at in positions)


def _fields(fields: dict[str, str]) -> str:
    return " ; ".join(f"{name}: {value}" for name, value in fields.items() if value)
