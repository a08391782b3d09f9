"""The first step of a turn: the model writes a query, and code checks it against the message and the table."""

from functools import cache, partial

from qtod.errors import QueryError
from qtod.generation import Engine
from qtod.request import Act, Request
from qtod.understanding.clarifying import clarified
from qtod.understanding.completion import completed
from qtod.understanding.context import Context
from qtod.understanding.doubts import cost_of
from qtod.understanding.follow_ups import followed_up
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
    for width in (1, _BEAM):
        (candidates,) = engine.generate([prompt], candidates=width, max_tokens=_MAX_QUERY_TOKENS)
        for text, likelihood in candidates:
            if request := _checked(text, context):
                return completed(_or_better(request, likelihood, engine, prompt, context), context)
    return Request.chat(Act.UNCLEAR)


def _checked(text: str, context: Context) -> Request | None:
    try:
        return followed_up(tidied(traced(Request.parse(text), context), context), context)
    except (QueryError, Untraceable):
        return None


def _or_better(request: Request, likelihood: float, engine: Engine, prompt: str, context: Context) -> Request:
    costs = _with_less_doubtful(request, context)
    if min(costs.values()) >= _GRAVE:  # no small change helps, so the model's own next choices are tried
        (candidates,) = engine.generate([prompt], candidates=_BEAM, max_tokens=_MAX_QUERY_TOKENS)
        others = {
            other: cost_of(Review(other, context)) for text, _ in candidates if (other := _checked(text, context))
        }
        costs |= {other: cost for other, cost in others.items() if cost < costs[request]}
    if len(costs) == 1:
        return request
    scores = dict(zip(costs, engine.score(prompt, list(map(str, costs))), strict=True))
    scores[request] = max(scores[request], likelihood)  # mending a miscopy must not count against the query
    return max(costs, key=lambda each: scores[each] - costs[each])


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
