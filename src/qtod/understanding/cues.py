"""Turns of phrase that bear on a query, whatever the table."""

import re

from qtod.request import LAST


def phrases(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


NEW_TOPIC = phrases(
    r"start(ing)? (again|over|a?fresh)|from scratch|unrelated|separately|something (else|different)",
    r"(new|different|another) (search|question|topic|subject|matter|thing)",
    r"(never mind|forget|scrap) (all )?(of )?(that|those|them|it|everything)",
    r"change of|chang(e|ing) (the )?(subject|topic)",
)
WHOLE_TABLE = phrases(
    r"overall|altogether|whole|entire|in all|of all(?! th[eo]se)|of everything|\w+wide",
    r"in the (shop|store|list|table|catalog\w*)",
)
THOSE = phrases(
    r"those|these|them|their|they|that (lot|bunch|list|group)|the ones",
    r"only|just|stick to|narrow|also|too|as well|must|has to|same|(in|of|from|at) that \w+",
)
OF_THOSE = phrases(r"(of|among) (them|those|these)")
DROPPING = phrases(
    r"forget|drop|remove|scrap|scratch|ignore|never ?mind|nvm|regardless|whatever|no object",
    r"without (the|that|a|any) (\w+ )?(limit|filter|cap|restriction)|(put|bring|add) (\w+ ){1,3}back",
    r"any \w+('s| is| will| would)? (fine|ok|do)",
    r"(not|\w+n't|no longer) (really )?(needed|important|necessary|required|matter|care|mind)",
)
NEGATIVE = phrases(
    r"no|not|non\w*|nothing|never|neither|without|\w+n't|(do|does|ca|wo|is|ai|are)nt|cannot|\w*free|zero|nil|un(?!der)\w+|\w+less|out|off|other",
    r"except\w*|exclud\w+|minus|skip|avoid\w*|hates?|but|bar|lose|ditch|drop|remove|apart|besides|sick|tired|already",
)
GREETING = re.compile(r"^(hi\w?|hello|hey\w*|howdy|(good )?(morning|afternoon|evening))\b")
SEEKING = phrases(r"(do )?(you|u) (have|sell|stock|carry|got)|got any|is there an?|are there any|looking for")
LIMITING = phrases(
    r"under|over|above|below|less|more|fewer|least|most|min(imum)?|max\w*|tops|limit|within|up|plus",
    r"between|short|\w+er than|or \w+er",
    r"(on|for)wards?|on(?=\W*$)|since|after|before|until|till|through|to(?= \d)|start\w*|beyond|past",
    r"fits?|spare|only (have|got)|room for|space|need\w*|enough|i (have|got)|i've",
)
GROUPING = phrases(
    r"each|every|per|by|break\w*|split|compar\w+|rank\w*|which|who\w*|what|where|when|how about|across|vs|versus|or"
)
CORRECTING = phrases(r"wait|sorry|actually|i mean|instead|rather|no|not")
INSTEAD = phrases(r"inste?a?d|rather")
SWAPPING = phrases(r"but|inste?a?d|rather|(what|how) about|make (it|that)|swap|change|switch|meant")
ADDING = phrases(r"also|too|as well|both|together|plus|and")
IT_ALONE = phrases(r"it|its|he|she|him|his|her")
WHICH_OR_WHAT = phrases("which|what(?! about| if)")
ASKS_OF_A_COLUMN = phrases(r"who|where|(which|what) (?!ones|are|is|of|about|were)\w+")
FRAGMENT = re.compile(r"(?!(show|any\w*|what|now|which|and|how|all|list|ok\w*|who)\b)(\S+ ){0,3}\S*[^?]")
SHOW = phrases(r"show|list|see them")
SUM = phrases(r"total|sum|combined|together|in all|add\w* up")
ANY = phrases(r"(any|all|every)(?! of)")
THAT_ONE = phrases(r"it|its|that|this|he|she|him|his|her|(?<!are )(?<!is )there(?=\W*$)")
THAT_OR = phrases(r"(that|this|it)( one)?,? (or|vs|versus|against|and|compared?|\w+er than|(more|less) \w+ than)")
MORE = phrases(r"else|others?|another|more(?! than| about| detail| info)|different|next|besides|the rest")
AVERAGE = phrases(r"av[ae]?r[ae]?ge|avg|typical(ly)?|(?<!\bi )mean")
HOW_MANY = phrases("how many|number of|count")
HOW_MUCH = phrases("how (much|long|far)|both|all")
SUPERLATIVE = phrases(
    r"(?<!at )(most|least)|best|worst|top|(?!\w*west|forest|interest|suggest|request|honest)\w{3,}est"
)
COMMONEST = phrases(r"(most|least) (often|common\w*|frequent\w*)|commonest|rarest|up (the )?most|the (most|fewest)")

_DENIAL = phrases(r"no|not|nothing|none|never|without|\w+n't")
_EXCLUDING = phrases(
    r"no|not|none|nothing|never|without|except|exclud(e|ing)|minus|skip|avoid|hates?|(?<=thing )but|(is|are)n'?t",
    r"other than|can('|no)t stand|don't (want|like)|leave out",
)
_SKIPPING = r"(?:skip|exclude|avoid|leave out|drop|remove) (?:any\w*|those|(?:the )?ones)"
_LITTLE_WORDS = "any|the|a|an|from|by|of|in|with|more|anything|ones|made|at"
_ASKS_IF_NONE = re.compile(r"(?:^|(?<=[.!?] ))(?:\w+,? )?no(?:ne|thing)?\b[^.!]*\?")
_ITEM = r"[\w'&-]+(?: [\w'&-]+)?"
_LIST = rf"(?P<items>{_ITEM}(?:, {_ITEM})*,? n?or {_ITEM})"
_TRAILING = r"(?: \w+)? (?:should|can|must|is to) be (?:left out|omitted|excluded|skipped|avoided)"
# What may stand before a number, and what after it.
_OPERATORS = {
    "at least": ("at least|no less than|minimum( of)?", r"\+| (or|and) (more|up|above|over|higher|later)\b| onwards?"),
    "at most": ("at most|no more than|up to|maximum( of)?", r" (or|and) (less|under|below|lower|fewer|earlier)\b"),
    "under": ("under|below|less than|fewer than", "(?!)"),
    "over": ("over|above|more than|greater than", "(?!)"),
}
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5", "last": LAST, "final": LAST}
_PLACE = re.compile(
    r"(?:\b(?:no\.?|number|option) ?|#)([1-5])\b(?![.,]\d)|\b([1-5])(?:st|nd|rd|th)\b"
    r"|\bthe ({0})\b|\b({0}) one|^({0})\b(?! time)".format("|".join(_ORDINALS))
)


def excludes(message: str, text: str) -> bool:
    """Whether the message rules this value out, as in "nothing by acme". "No acme, I suppose?" asks for it."""
    value, lead_in = re.escape(text), rf"{_EXCLUDING.pattern}(?: (?:{_LITTLE_WORDS}))* "
    message = _ASKS_IF_NONE.sub("", message)
    listed = (found["items"] for found in re.finditer(lead_in + _LIST, message))
    return bool(
        re.search(
            rf"{lead_in}{value}|\b{value}{_TRAILING}|\b(leave|take|cut) (the |any |all )?{value}( \w+)? out\b", message
        )
    ) or any(re.search(rf"\b{value}\b", items) for items in listed)


def operator_for(message: str, number: str) -> str | None:
    """The comparison that the message spells out beside a number, unless a denial before it may turn it round."""
    at = re.search(rf"(?<![\w.]){re.escape(number)}(?!\d|[.,]\d)", message)
    before, after = (message[: at.start()], message[at.end() :]) if at else ("", "")
    for operator, (leading, trailing) in _OPERATORS.items():
        lead_in = re.sub(rf"\b({leading}) \$?$", "", before)
        if lead_in != before or re.match(rf"[ a-z%]{{0,10}}?({trailing})", after):
            asks_if_none = message.endswith("?") and re.match(r"no(ne|thing)?\b", message)  # "nothing under 5?"
            return None if _DENIAL.search(lead_in) and not asks_if_none else operator
    return None


def operator_ruled_out(message: str, number: str) -> str | None:
    """The comparison that is left by "skip any built before 1950"."""
    found = re.fullmatch(
        rf"{_SKIPPING}(?: \w+){{0,4}} (before|under|below|after|over|above) \$?{re.escape(number)}[.!]?", message
    )
    return found and ("at least" if found[1] in ("before", "under", "below") else "at most")


def places(message: str) -> list[str]:
    """The places in a list that the message points at."""
    mended = (next((w for w in _ORDINALS if sorted(w) == sorted(word)), word) for word in message.split(" "))
    message = re.sub(r"\bthe top one\b(?! by)", "the first", " ".join(mended)).replace("the bottom one", "the last")
    found = (next(filter(None, match.groups())) for match in _PLACE.finditer(message))
    return list(dict.fromkeys(_ORDINALS.get(place, place) for place in found))
