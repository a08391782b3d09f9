"""Turns of phrase that bear on a query, whatever the table."""

import re

from qtod.request import LAST

NEW_TOPIC = re.compile(
    r"\b(start(ing)? (again|over|a?fresh)|new (search|question|topic|subject)|(different|another) (matter|question|topic|thing)"
    r"|something (else|different)|unrelated|separately|(never mind|forget|scrap) (all )?(of )?(that|those|them|it|everything)"
    r"|change of|chang(e|ing) (the )?(subject|topic)|from scratch)\b"
)
WHOLE_TABLE = re.compile(
    r"\b(overall|altogether|whole|entire|in all|of all(?! th[eo]se)|of everything|\w+wide|in the (shop|store|list|table|catalog\w*))\b"
)
THOSE = re.compile(
    r"\b(those|these|them|their|they|that (lot|bunch|list|group)|the ones|only|just|stick to|narrow|also|too|as well|must|has to)\b"
)
ANY = re.compile(r"\b(any|all|every)\b(?! of)")
THAT_ONE = re.compile(r"\b(it|its|it's|that|this|he|she|him|his|her)\b")
THAT_OR = re.compile(
    r"\b(that|this|it)( one)?,? (or|vs|versus|against|and|compared?|\w+er than|(more|less) \w+ than)\b"
)
MORE = re.compile(r"\b(else|others?|another|more(?! than| about| detail| info)|different|next|besides|the rest)\b")
AVERAGE = re.compile(r"\b(average|avg|typical(ly)?)\b|(?<!\bi )\bmean\b")
HOW_MANY = re.compile(r"\b(how many|number of|count)\b")
SUPERLATIVE = re.compile(
    r"\b(most|least|best|worst|top|(?!\w*(west|forest|interest|suggest|request|guest|honest|chest)\b)\w{3,}est)\b"
)
COMMONEST = re.compile(
    r"\b(most|least) (often|common\w*|frequent\w*)|\bcommonest|\brarest|\bup (the )?most\b|\bthe (most|fewest)\b"
)
DROPPING = re.compile(
    r"\b(forget|drop|remove|scrap|scratch|ignore|never mind|regardless|whatever|any \w+('s| is| will| would)? (fine|ok|do)"
    r"|no object|(not|n't|no longer) (really )?(needed|important|necessary|required|matter|care|mind))\b"
)
_EXCLUDING = r"\b(no|not|none|nothing|never|without|except|excluding|exclude|minus|skip|avoid|hates?|but(?<=thing but)|other than|(can't|cannot) stand|don't (want|like)|leave out)\b"
# What stands before a number, and what after it.
_OPERATORS = {
    "at least": (
        "at least|no less than|minimum( of)?",
        r"\+| (or|and) (more|up|above|over|higher|later|greater)\b| onwards?\b| minimum\b",
    ),
    "at most": (
        "at most|no more than|up to|maximum( of)?",
        r" (or|and) (less|under|below|lower|fewer|earlier)\b| (max|tops)\b",
    ),
    "under": ("under|below|less than|fewer than", "(?!)"),
    "over": ("over|above|more than|greater than", "(?!)"),
}
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5", "last": LAST, "final": LAST}
_PLACE = re.compile(
    rf"(?:\b(?:no\.?|number|option) ?|#)([1-5])\b(?![.,]\d)|\b([1-5])(?:st|nd|rd|th)\b|\bthe ({'|'.join(_ORDINALS)})\b|\b({'|'.join(_ORDINALS)}) one"
)


def excludes(message: str, text: str) -> bool:
    """Whether the message rules this value out, as in "nothing by acme". "No acme, I suppose?" asks for it."""
    before = rf"{_EXCLUDING}( (?:any|the|a|an|from|by|of|in|with|more|thing|anything|ones|made|at))* {re.escape(text)}"
    return bool(re.search(before + r"(?![^.!]*\?)", message))


def operator_for(message: str, number: str) -> str | None:
    """The comparison that the message spells out beside a number, unless a denial before it may turn it round."""
    at = re.search(rf"(?<![\w.]){re.escape(number)}(?!\d|[.,]\d)", message)
    if not at:
        return None
    before, after = message[: at.start()], message[at.end() :]
    for operator, (leading, trailing) in _OPERATORS.items():
        found = re.search(rf"\b({leading}) \$?$", before)
        if found or re.match(rf"[ a-z%]{{0,10}}?({trailing})", after):
            return (
                None
                if re.search(
                    r"\b(no|not|nothing|none|never|without)\b|n't\b", before[: found.start() if found else None]
                )
                else operator
            )
    return None


def places(message: str) -> list[str]:
    """The places in a list that the message points at."""
    found = (next(filter(None, match.groups())) for match in _PLACE.finditer(message))
    return list(dict.fromkeys(_ORDINALS.get(place, place) for place in found))
