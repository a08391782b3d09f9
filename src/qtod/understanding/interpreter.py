"""The first step of a turn: the model writes a query, and code checks it against the message and the table."""

from collections.abc import Callable
from functools import cache, partial

from qtod.errors import QueryError
from qtod.generation import Engine
from qtod.request import Act, Request
from qtod.understanding.clarifying import clarified
from qtod.understanding.completion import completed
from qtod.understanding.context import Context
from qtod.understanding.doubts import cost_of
from qtod.understanding.follow_ups import followed_up
from qtod.understanding.hedging import Beam, hedged
from qtod.understanding.review import Review
from qtod.understanding.rivals import rivals
from qtod.understanding.tidying import tidied
from qtod.understanding.tracing import Untraceable, traced

_MAX_QUERY_TOKENS = 80
_BEAM = 4
_GRAVE = 3  # a cost
_MAX_RIVALS = 3  # each costs a pass through the model


def interpret(engine: Engine, context: Context) -> Request:
    if answered := clarified(context):
        return answered
    prompt = engine.prompts["query"] + context.prompt()

    @cache
    def written(width: int = _BEAM) -> list[tuple[Request, float]]:
        (candidates,) = engine.generate([prompt], candidates=width, max_tokens=_MAX_QUERY_TOKENS)
        return [(request, score) for text, score in candidates if (request := _checked(text, context))]

    for request, likelihood in written(1) or written():
        best = _or_better(request, likelihood, written, partial(engine.score, prompt), context)
        return hedged(completed(best, context), likelihood, written, context)
    return Request.chat(Act.UNCLEAR)


def _checked(text: str, context: Context) -> Request | None:
    try:
        return followed_up(tidied(traced(Request.parse(text), context), context), context)
    except (QueryError, Untraceable):
        return None


def _or_better(
    request: Request, likelihood: float, beam: Beam, score: Callable[[list[str]], list[float]], context: Context
) -> Request:
    costs = _with_less_doubtful(request, context)
    scores = dict(zip(costs, score(list(map(str, costs))), strict=True)) if len(costs) > 1 else {request: likelihood}
    scores[request] = max(scores[request], likelihood)  # mending a miscopy must not count against the query
    merits = {each: scores[each] - costs[each] for each in costs}
    if max(merits.values()) <= scores[request] - _GRAVE:  # no small change helps, so the model's next choices are tried
        for other, its_score in beam():
            merits.setdefault(other, its_score - cost_of(Review(other, context)))
    return max(merits, key=merits.__getitem__)


def _with_less_doubtful(request: Request, context: Context) -> dict[Request, float]:
    """The costs of a request and of its best rivals. Their own rivals count too, since one slip brings another."""
    review = cache(partial(Review, context=context))
    costs = {request: cost_of(review(request))}
    best = [request]
    for _ in range(2):
        for parent in [each for each in best if costs[each]]:
            costs |= {rival: cost_of(review(rival)) for rival in rivals(review(parent)) if rival not in costs}
        best = sorted((each for each in costs if costs[each] < costs[request]), key=costs.__getitem__)[:_MAX_RIVALS]
    return {each: costs[each] for each in (request, *best)}
