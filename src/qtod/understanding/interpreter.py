"""The first step of a turn: the model writes a query, and code checks it against the message and the table."""

from qtod.errors import QueryError
from qtod.generation import Engine
from qtod.request import Act, Request
from qtod.understanding.completion import completed
from qtod.understanding.context import Context
from qtod.understanding.doubts import Review
from qtod.understanding.rivals import rivals
from qtod.understanding.tidying import tidied
from qtod.understanding.tracing import Untraceable, traced

_MAX_QUERY_TOKENS = 80
_BEAM = 4
_MAX_RIVALS = 3  # each costs a pass through the model


def interpret(engine: Engine, context: Context) -> Request:
    prompt = engine.prompts["query"] + context.prompt()
    ((greedy,),) = engine.generate([prompt], max_tokens=_MAX_QUERY_TOKENS)
    first, likelihood = _reviewed(greedy.text, context), greedy.log_probability
    if first is None:
        (beam,) = engine.generate([prompt], candidates=_BEAM, max_tokens=_MAX_QUERY_TOKENS)
        usable = [(review, each.log_probability) for each in beam if (review := _reviewed(each.text, context))]
        if not usable:
            return Request.chat(Act.UNCLEAR)
        first, likelihood = max(usable, key=lambda pair: pair[1] - pair[0].cost)
    return completed(_best(first, likelihood, engine, prompt), context)


def _best(first: Review, likelihood: float, engine: Engine, prompt: str) -> Request:
    reviews = [first, *_less_doubtful(first)]
    if len(reviews) == 1:
        return first.request
    scores = engine.score(prompt, [str(review.request) for review in reviews])
    scores[0] = max(scores[0], likelihood)  # mending a miscopy must not count against the query
    return max(zip(reviews, scores, strict=True), key=lambda pair: pair[1] - pair[0].cost)[0].request


def _reviewed(text: str, context: Context) -> Review | None:
    try:
        return Review(tidied(traced(Request.parse(text), context), context), context)
    except (QueryError, Untraceable):
        return None


def _less_doubtful(review: Review) -> list[Review]:
    """Rivals and their own rivals, since one slip often brings another."""
    found: dict[Request, Review] = {review.request: review}
    frontier = [review]
    for _ in range(2):
        requests = dict.fromkeys(request for parent in frontier if parent.cost for request in rivals(parent))
        fresh = [Review(request, review.context) for request in requests if request not in found]
        found |= {rival.request: rival for rival in fresh}
        frontier = sorted((rival for rival in fresh if rival.cost < review.cost), key=lambda rival: rival.cost)[
            :_MAX_RIVALS
        ]
    return sorted((r for r in found.values() if r.cost < review.cost), key=lambda rival: rival.cost)[:_MAX_RIVALS]
