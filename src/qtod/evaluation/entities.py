"""The entities in a reply, found as the Q-TOD authors' scorer finds them, quirks included, so that scores compare."""

import re

from qtod.corpora.corpus import SPLITS, Corpus

_ORDINALS = ["1st", "2nd", "3rd", *(f"{day}th" for day in range(4, 21))]
_SMD_EXTRAS = [
    *("yoga", "tennis", "swimming", "football", "doctor", "optometrist", "dentist", "jill", "jack", " lab ", " hr "),
    *_ORDINALS,
]
_SMD_UNITS = {"distance": " miles", "temperature": "f"}
_DEGREES = "(?:[2-9]0|100)"
_COUNT_HEAD_START = 7  # a MultiWOZ count is tried as if it were this many characters longer


class EntityFinder:
    """Matching is by substring, longest entity first. Entities of one length are tried in alphabetical order."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus.name
        self._known = sorted(
            _vocabulary(corpus), key=lambda entry: (-len(entry[0]) - _COUNT_HEAD_START * entry[1], entry)
        )

    def find(self, reply: str) -> set[str]:
        text, found = self.normalised(reply), set[str]()
        for entity, is_count in self._known:
            if entity not in text:
                continue
            if self._corpus != "mwoz":
                if not any(entity in longer for longer in found):
                    found.add(entity)
            elif _counts_in_mwoz(text, entity, is_count):
                found.add(entity)
                text = text.replace(entity, " ")
        return found

    def normalised(self, text: str) -> str:
        text = f" {text.lower()} "
        if self._corpus == "smd":
            text = re.sub(r"(\d) ([ap]m)", r"\1\2", text)
            text = re.sub(f"({_DEGREES})-(?={_DEGREES}f)", r"\1f-", text)
        return text


def _vocabulary(corpus: Corpus) -> set[tuple[str, bool]]:
    """Each entity, and whether it is a count of matches. With no list, the entities are the tables' cells."""
    if not corpus.has("entities") and corpus.name not in ("smd", "mwoz"):
        dialogues = [dialogue for split in SPLITS if corpus.has(split) for dialogue in corpus.split(split)]
        return {(cell, False) for dialogue in dialogues for row in dialogue.rows for cell in row.values()}
    known = set()
    for slot, values in corpus.entities.items():
        unit = _SMD_UNITS.get(slot, "") if corpus.name == "smd" else ""
        for value in values:
            for text in value.values() if isinstance(value, dict) else [f"{value}{unit}"]:
                known.add((text.lower(), corpus.name == "mwoz" and slot == "choice"))
    if corpus.name == "smd":
        known = (known | {(text, False) for text in _SMD_EXTRAS}) - {("hr", False)}
    return known


def _counts_in_mwoz(text: str, entity: str, is_count: bool) -> bool:
    """Some words are entities only in the right company."""
    if is_count and entity == "many":
        return entity in re.sub("many (?:other types|food types|cuisines)|how many", " ", text)
    if is_count and entity == "all":
        return bool(re.search("all (?:of the|expensive|moderate|cheap)", text))
    if is_count:
        counted = f"(?:there are|there is|found|have about|have)(?: only)? {re.escape(entity)}"
        return entity != "to" and bool(re.search(counted, text))
    if entity == "centre":
        return entity in text.replace("cambridge towninfo centre", " ")
    return entity != "free" or bool(re.search("free (?:parking|internet|wifi)", text))
