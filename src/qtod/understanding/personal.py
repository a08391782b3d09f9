"""Personal constraints. They are read by rule, so that they last across topics and no model can invert them."""

import re
from dataclasses import replace

from qtod.dialogue import State
from qtod.reading.avoidance import FOOD_WORDS
from qtod.request import Act, Clause, Head, Request, Value
from qtod.text import FILLER, content_words, stem, tokens

_ALLERGY = r"(?:allerg(?:ic|y|ies)|intoleran(?:t|ces?))"
_CANNOT = r"(?:can'?t|cannot|mustn'?t|must not|don'?t|doesn'?t|do not|does not)"
_AFTER = re.compile(rf"(?<!not )(?<!longer )\b(?:{_ALLERGY} to|{_CANNOT} (?:eat|tolerate|digest)) ([^.;?!]+)")
_BEFORE = re.compile(rf"\b((?:[a-z]+(?:,| and| or| &)? ){{1,8}}?){_ALLERGY}\b(?! to\b)")
_CANNOT_HAVE = re.compile(rf"\b{_CANNOT} have ([^.;?!]+)")
_SEPARATOR = re.compile(r",| and | or | nor | plus |&|/")
_PADDING = frozenset({"all", "any", "also", "both", "most", "raw", "the", "kinds", "of", "anything", "with"})
_NO_FOOD = FILLER | {"food", "severe", "serious", "bad", "mild", "known", "special", "dietary", "hes", "shes", "an"}
_DIET = re.compile(r"\b(?:i'?m|i am|we'?re|we are) (?:an? |both |all |strictly )?(vegan|vegetarian|co?eliac)")
# A constraint is lifted only by a message that says so and nothing else that could turn it round.
_LIFTING = (
    r"(?:(?:actually|oh|ok|okay|sorry|wait|no,)\W+)*"
    r"(?:{0} (?:is|are) (?:fine|ok|okay|allowed)|(?:i|we) can (?:eat|have) {0}"
    r"|(?:i'?m|i am|we'?re|we are) (?:not|no longer)(?: really| actually)? (?:allergic(?: to {0})?|{0})"
    r"|(?:forget|ignore|drop|never mind)(?: about)? (?:the|my) (?:{0} )?(?:allerg(?:y|ies)|diet))"
    r"(?: after all| now| actually| any ?more)?[.! ]*"
)


def with_personal(message: str, request: Request, state: State) -> tuple[Request, State]:
    """The state with the message's constraints added or lifted, and the request with no say of its own on them."""
    if lifted := [clause for clause in state.lasting if _lifts(message, clause)]:
        state = replace(state, lasting=tuple(clause for clause in state.lasting if clause not in lifted))
        return _leaving(lifted, request, state), state
    if stated := _stated(message):
        state = replace(state, lasting=tuple(dict.fromkeys((*state.lasting, *stated))))
        return _leaving(stated, request, state), state
    return request, state


def _stated(message: str) -> list[Clause]:
    foods = [food for text in _AFTER.findall(message) for food in _listed(text, forwards=True)]
    foods += [food for text in _BEFORE.findall(message) for food in _listed(text, forwards=False)]
    had = (food for text in _CANNOT_HAVE.findall(message) for food in _listed(text, forwards=True))
    foods += [food for food in had if not FOOD_WORDS.isdisjoint(content_words(food))]
    diets = [Value("gluten", negated=True) if "eliac" in diet else Value(diet) for diet in _DIET.findall(message)]
    return [*(Value(food, negated=True) for food in foods), *diets]


def _listed(text: str, forwards: bool) -> list[str]:
    """The foods that a text starts with, or ends with, up to where the sentence turns to something else."""
    step = 1 if forwards else -1
    foods: list[str] = []
    for item in _SEPARATOR.split(text)[::step]:
        typed = [token for token in tokens(item)[::step] if token not in _PADDING]
        food = typed[: next((at for at, token in enumerate(typed) if token in _NO_FOOD), len(typed))][:2]
        known = [token for token in food if stem(token) in FOOD_WORDS]
        foods += known or ([" ".join(food[::step])] if food and (not foods or food == typed) else [])
        if len(food) < len(typed):
            break
    return foods


def _lifts(message: str, clause: Clause) -> bool:
    assert isinstance(clause, Value)
    return bool(re.fullmatch(_LIFTING.format(rf"{re.escape(clause.text.removesuffix('s'))}s?"), message))


def _leaving(constraints: list[Clause], request: Request, state: State) -> Request:
    if request.head == Head.CHAT:
        return request if request.targets[0] == Act.ACTION else Request(Head.FIND, (), state.search)
    topics = {word for clause in constraints for word in content_words(str(clause))} | {"allergy", "allergic"}
    kept = [c for c in request.clauses if not isinstance(c, Value) or topics.isdisjoint(content_words(str(c)))]
    return request.with_clauses(kept)
