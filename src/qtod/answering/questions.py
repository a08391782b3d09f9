"""Question-and-answer tables, where the nearest question wins and no word is a hard condition."""

import math
import re
from collections import Counter

from qtod.reading.reader import Reader
from qtod.retrieval.protocol import Contains, Retriever
from qtod.tables import Column, Table
from qtod.text import FILLER, tokens

_ROWS_PER_TERM = 200
_ANSWER_WEIGHT = 0.6
_ENOUGH = 0.34  # of the message's weight


def answer_column(table: Table) -> Column | None:
    if not re.search(r"\b(questions?|q|faq)\b", table.naming.label):
        return None
    return next((c for c in table.columns if re.search(r"\b(answers?|a|response|reply)\b", c.label)), None)


def nearest_question(reader: Reader, retriever: Retriever, answer: Column, message: str) -> int | None:
    table, speller = reader.table, reader.values.speller
    scores: Counter[int] = Counter()
    available = 0.0
    for term in {speller.mend(token) for token in tokens(message) if token not in FILLER}:
        weights: dict[int, float] = {}
        for column, weight in ((answer, _ANSWER_WEIGHT), (table.naming, 1)):
            for form in (term, *speller.relatives(term)):
                rows = retriever.select(Contains(column.header, (form,)), limit=_ROWS_PER_TERM).rows
                weights |= dict.fromkeys(rows, weight)
        rarity = math.log(1 + len(table) / max(len(weights), 1))
        available += rarity if weights else rarity / 2
        for row, weight in weights.items():
            scores[row] += weight * rarity  # type: ignore[assignment]
    return next((row for row, score in scores.most_common(1) if score >= _ENOUGH * available), None)
