"""Query, retrieval and reply for each system turn of a corpus, given the reference dialogue before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from qtod import progress
from qtod.corpora.annotation import Conversation, Turn
from qtod.corpora.corpus import Row
from qtod.corpora.favourites import favourites_first
from qtod.corpora.overlap import NOTHING
from qtod.corpora.prompts import TOP_N, query_prompt, reply_prompt
from qtod.corpora.spelling import for_corpus
from qtod.evaluation.decoding import least_risky, preset
from qtod.evaluation.journal import JournalledEngine
from qtod.evaluation.retrievers import Indexer, OracleRetriever, load_indexer
from qtod.generation import Candidate


@dataclass(frozen=True)
class Setup:
    retriever: str = "overlap"
    top_n: int = TOP_N
    decoding: str = "mbr"
    queries: Literal["model", "dialogue", "annotation"] = "model"
    """Who writes the query: the model, nobody (the paper's Q^I-TOD), or the annotation rule."""
    favourites: bool = True
    """Whether rows that fit equally are put in the order that the training split favours."""


@dataclass(frozen=True)
class Prediction:
    turn: Turn
    reply: str
    query: str = ""
    rows: list[Row] | None = None
    """The retrieved rows; None for a reply that came from a file."""


def predict(
    engine: JournalledEngine, conversations: Sequence[Conversation], setup: Setup, favour: Mapping[str, float]
) -> list[list[Prediction]]:
    decoding, indexer = preset(setup.decoding), load_indexer(setup.retriever)
    turns = [turn for conversation in conversations for turn in conversation]
    if setup.queries == "model":
        queries = _write_queries(engine, conversations)
    else:
        queries = [turn.query if setup.queries == "annotation" else turn.history_as_query for turn in turns]
    retrieved = _retrieve(indexer, turns, queries, setup, favour)
    prompts = [
        reply_prompt(turn.dialogue, turn.position, "" if setup.queries == "dialogue" else query, rows)
        for turn, query, rows in zip(turns, queries, retrieved, strict=True)
    ]
    outputs = engine.generate(prompts, decoding.beam, decoding.candidates, "Writing replies")
    predictions = map(_chosen, turns, queries, retrieved, outputs)
    return [[next(predictions) for _ in conversation] for conversation in conversations]


def _chosen(turn: Turn, query: str, rows: list[Row], candidates: list[Candidate]) -> Prediction:
    corpus, replies = turn.dialogue.corpus, [candidate.text for candidate in candidates]
    reply = least_risky(replies, query, [*rows, turn.dialogue.shared], corpus)
    return Prediction(turn, for_corpus(corpus, reply), query, rows)


def _write_queries(engine: JournalledEngine, conversations: Sequence[Conversation]) -> list[str]:
    """A query builds on the model's own earlier ones, so all first turns are decoded, then all second turns."""
    written: list[list[str]] = [[] for _ in conversations]
    for depth in range(max(map(len, conversations), default=0)):
        going = [(turns[depth], own) for turns, own in zip(conversations, written, strict=True) if depth < len(turns)]
        prompts = [query_prompt(turn.dialogue, turn.position, own) for turn, own in going]
        outputs = engine.generate(prompts, 1, 1, f"Writing the queries of turn {depth + 1}")
        for (_, own), candidates in zip(going, outputs, strict=True):
            own.append(candidates[0].text)
    return [query for own in written for query in own]


def _retrieve(
    indexer: Indexer, turns: list[Turn], queries: list[str], setup: Setup, favour: Mapping[str, float]
) -> list[list[Row]]:
    indexed = None  # turns that follow each other mostly share a table
    retrieved: list[list[Row]] = []
    with progress.task("Retrieving", len(turns)) as advance:
        for turn, query in zip(turns, queries, strict=True):
            found = []
            if turn.dialogue.rows and query != NOTHING:
                if indexed is not turn.dialogue.rows:
                    indexed = turn.dialogue.rows
                    table = favourites_first(indexed, favour) if setup.favourites else indexed
                    index = indexer(table)
                used = [table.index(row) for row in turn.used if row in table] if setup.retriever == "oracle" else []
                found = [table[at] for at in OracleRetriever(used, index).rank(query, setup.top_n)]
            retrieved.append(found)
            advance()
    return retrieved
