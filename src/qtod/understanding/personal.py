"""Personal constraints. They are read by rule, so that they last across topics and no model can invert them."""

import re
from dataclasses import replace

from qtod.dialogue import State
from qtod.request import Act, Clause, Head, Request, Value
from qtod.text import FILLER, content_words

_FOOD = r"(?:any )?((?:[a-z]+(?:, | and | or |, and |, or ))*(?:tree |sesame |cow'?s )?[a-z]+)"
_AVOIDED = re.compile(
    rf"\b(?:allergic|intolerant|allergy|allergies|intolerance) to {_FOOD}"
    rf"|\b(?:can'?t|cannot|mustn'?t|must not|don'?t|doesn'?t|do not|does not) (?:eat|tolerate|digest) {_FOOD}"
    r"|\b((?:[a-z]+ (?:and|or) )?[a-z]+)[ -](?:allergy|allergies|intolerant|intolerance)\b"
)
_NOT_A_FOOD = frozenset({"food", "severe", "serious", "bad", "mild", "known", "im", "special", "dietary"})
_DIET = re.compile(
    r"\b(?:i'?m|i am|we'?re|we are) (?:an? |both |all |strictly )?(vegan|vegetarian|pescatarian|co?eliac)"
)
_LIFTED = re.compile(
    r"\b(?:(?:'m|am|'re|are|'s|is) (?:not|no longer)(?: really| actually| an?)?"
    r"|(?<!n't )(?<!not )(?:forget|ignore|drop|never mind)(?: about)?(?: the| my)?(?: \w+)?)"
    r" (?:allerg|intoleran|vegan|vegetarian|diet)"
)
_ALLOWED = r"(?<!no )(?<!without )\b{0}s? (?:is|are) (?:fine|ok|okay|allowed)|\bcan (?:eat|have) {0}s?\b(?!.free)"


def with_personal(message: str, request: Request, state: State) -> tuple[Request, State]:
    """The state with the message's constraints added or lifted, and the request with no say of its own on them."""
    if "?" not in message and (lifted := _lifted(message, state.lasting)):
        state = replace(state, lasting=tuple(clause for clause in state.lasting if clause not in lifted))
        return _leaving(lifted, request, state), state
    if stated := _stated(re.sub(rf"{_LIFTED.pattern}[^,.;]*?(?=[,.;]| but |$)", "", message)):
        state = replace(state, lasting=tuple(dict.fromkeys((*state.lasting, *stated))))
        return _leaving(stated, request, state), state
    return request, state


def _stated(message: str) -> list[Clause]:
    found = (next(filter(None, match.groups())) for match in _AVOIDED.finditer(message))
    foods = [food for text in found for food in re.split(r",? (?:and|or) |, ", text)]
    avoided = [food for food in foods if food not in FILLER and food not in _NOT_A_FOOD]
    diets = [Value("gluten", negated=True) if "eliac" in diet else Value(diet) for diet in _DIET.findall(message)]
    return [*(Value(food, negated=True) for food in avoided), *diets]


def _lifted(message: str, lasting: tuple[Clause, ...]) -> list[Clause]:
    stems = {clause: re.escape(content_words(str(clause))[-1]) for clause in lasting}
    if found := _LIFTED.search(message):
        rest = re.split(r"[,.;]| but ", message[found.start() :])[0]
        named = [clause for clause, stem in stems.items() if re.search(rf"\b{stem}", rest)]
        # "Not allergic to eggs" lifts nothing else; "forget the allergy" lifts them all.
        return named or ([] if re.search(r" to \w|vegan|vegetarian", rest) or _stated(rest) else list(lasting))
    return [clause for clause, stem in stems.items() if re.search(_ALLOWED.format(stem), message)]


def _leaving(constraints: list[Clause], request: Request, state: State) -> Request:
    if request.head == Head.CHAT:
        return request if request.targets[0] == Act.ACTION else Request(Head.FIND, (), state.search)
    topics = {word for clause in constraints for word in content_words(str(clause))} | {"allergy", "allergic"}
    kept = [c for c in request.clauses if not isinstance(c, Value) or topics.isdisjoint(content_words(str(c)))]
    return request.with_clauses(kept)
