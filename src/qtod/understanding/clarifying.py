"""The answer to "Do you mean adult price or child price?", which completes the query that raised it."""

from dataclasses import replace

from qtod.answering.currencies import currency_of, in_one_currency
from qtod.reading.query import AmbiguousColumn, MixedCurrencies
from qtod.request import LAST, Bound, Group, Request, Sort, Value
from qtod.tables import Column
from qtod.text import FILLER, content_words, fold, tokens, words
from qtod.understanding import cues
from qtod.understanding.context import Context
from qtod.understanding.review import Review


def clarified(context: Context) -> Request | None:
    """None unless a question is open and the message does nothing but choose."""
    asked = context.state.request
    if not asked:
        return None
    review = Review(asked, context)
    question = review.obstacle
    if question is None:
        return _in_chosen_currency(review)
    if not isinstance(question, AmbiguousColumn) or not (column := _chosen(question.options, context)):
        return None
    label = fold(column.label)
    clauses = [
        replace(c, column=label) if isinstance(c, Value | Bound | Sort | Group) and c.column == question.text else c
        for c in asked.clauses
    ]
    return Request(
        asked.head, tuple(label if text == question.text else text for text in asked.targets), tuple(clauses)
    )


def _in_chosen_currency(review: Review) -> Request | None:
    reader, message = review.context.reader, review.context.message
    try:
        in_one_currency(reader.table, reader.retriever, review.query)
    except MixedCurrencies as question:
        said = currency_of(" ".join(word for word in tokens(message) if word not in FILLER))
        for currency in question.currencies:
            if currency_of(currency) == said:
                return review.request.with_clauses([Value(fold(currency)), *review.request.clauses])
    return None


def _chosen(options: list[Column], context: Context) -> Column | None:
    said = set(content_words(context.message))
    if not said - set(words("1st 2nd 3rd")) and len(places := cues.places(context.message)) == 1:
        by_place = {str(place): column for place, column in enumerate(options, 1)} | {LAST: options[-1]}
        return by_place.get(places[0])
    named = [column for column in options if said and said <= set(words(column.label))]
    return named[0] if len(named) == 1 else None
