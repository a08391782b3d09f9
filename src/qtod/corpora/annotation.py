"""Rules that give each system turn a query and the rows that its reply uses. docs/paper.md states them in words."""

import re
from dataclasses import dataclass, field

from qtod.corpora.corpus import CONTACT_COLUMNS, Corpus, Dialogue, Row, name_of
from qtod.corpora.forecast import CONDITIONS
from qtod.corpora.lexicon import NAMED, Lexicon, short_name, whole_words
from qtod.corpora.overlap import NOTHING, Query
from qtod.corpora.spelling import for_model

_MOST_ROWS = 3
_CLOSING = re.compile(r"\b(?:than[kx]\w*|(?:good)?bye|that(?: is| ?' ?s) (?:all|it)|appreciate|no need)\b")
_ROUTING = re.compile(r"\b(?:route|gps|traffic|screen|go there)\b")
_NEW_SEARCH = re.compile(r"(?:how|what) about|looking for|prefer|instead|other|try")
_FORECAST = re.compile("|".join([r"\d0", *CONDITIONS.values()]))


@dataclass(frozen=True)
class Turn:
    """A system turn, with the query that it needs and the rows that its reference reply uses."""

    dialogue: Dialogue
    position: int  # of the reply, among the dialogue's utterances
    query: str
    used: list[Row]

    @property
    def history(self) -> list[str]:
        return self.dialogue.utterances[: self.position]

    @property
    def reference(self) -> str:
        return self.dialogue.utterances[self.position]

    @property
    def history_as_query(self) -> str:
        """What the paper's Q^I-TOD retrieves with. It has no semicolon, which would start a clause."""
        return " ".join(self.history).replace(";", ",")


Conversation = list[Turn]


@dataclass
class _Search:
    """What the dialogue has asked for so far. Each step needs only this and one utterance, as the model's does."""

    domain: str
    wishes: dict[str, list[str]] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)

    def hear_user(self, text: str, lexicon: Lexicon) -> None:
        new: dict[str, list[str]] = {}
        for slot, value in lexicon.mentions(text):
            # "restaurant" adds nothing to "pizza restaurant".
            vaguer = value == "restaurant" and "".join((new or self.wishes).get(slot, [])).endswith(value)
            if slot != NAMED and not vaguer:
                new[slot] = [*new.get(slot, []), value] if self.domain == "weather" else [value]
        changed = any(
            self.wishes[slot] != new[slot] if slot in self.wishes else _NEW_SEARCH.search(text) for slot in new
        )
        if changed and self.domain != "weather":
            self.names = []
        self.wishes.update(new)
        self.hear_names(text, lexicon)

    def hear_names(self, text: str, lexicon: Lexicon) -> None:
        self.names = lexicon.values(text, NAMED)[:_MOST_ROWS] or self.names

    def query(self) -> str:
        kind = {"navigate": self.wishes.get("kind", ["place"])[0], "schedule": "event"}.get(self.domain, self.domain)
        wishes = [value for slot, values in self.wishes.items() if slot != "kind" for value in values]
        return for_model(str(Query(kind, wishes, self.names)))


class Annotator:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._lexicons: dict[str, Lexicon] = {}

    def annotate(self, dialogue: Dialogue) -> Conversation:
        """The system turns. A query that the file gives is kept."""
        if dialogue.domain not in self._lexicons:
            self._lexicons[dialogue.domain] = Lexicon(self._corpus, dialogue.domain)
        lexicon, search, turns = self._lexicons[dialogue.domain], _Search(dialogue.domain), []
        for position in dialogue.reply_positions:
            message, reply = dialogue.utterances[position - 1 : position + 1]
            search.hear_user(message, lexicon)
            used = _used_rows(dialogue, position, lexicon)
            query = search.query() if used or _needs_rows(dialogue, position) else NOTHING
            turns.append(Turn(dialogue, position, dialogue.queries.get(position, query), used))
            search.hear_names(reply, lexicon)
        return turns


def says(text: str, value: str) -> bool:
    return len(value) > 1 and value in text and bool(re.search(whole_words(re.escape(value)), text))


def _needs_rows(dialogue: Dialogue, position: int) -> bool:
    """False for thanks and farewells that ask for nothing, and whose reply quotes no cell."""
    message, reply = dialogue.utterances[position - 1 : position + 1]
    if position == 1 or "?" in message or _ROUTING.search(message) or not _CLOSING.search(message):
        return True
    cells = [cell for row in dialogue.rows for column, cell in row.items() if column not in ("type", "today")]
    reply = reply.replace("towninfo centre", "")
    return any(says(reply, cell) for cell in [*cells, dialogue.shared.get("ref", "")])


def _used_rows(dialogue: Dialogue, position: int, lexicon: Lexicon) -> list[Row]:
    """The rows that the reference reply names, or else the one whose cells it quotes."""
    history, reply = dialogue.utterances[:position], dialogue.utterances[position]
    if dialogue.domain == "schedule":
        return _used_events(dialogue.rows, history, reply, lexicon)
    names, before = lexicon.values(reply, NAMED), " ".join(history)
    if named := [row for name in names for row in dialogue.rows if name in (name_of(row), short_name(name_of(row)))]:
        return [row for at, row in enumerate(named) if row not in named[:at]][:_MOST_ROWS]

    def evidence(row: Row) -> int:
        if dialogue.domain == "weather":
            return name_of(row) in before and bool(_FORECAST.search(reply))
        return sum(says(reply, row.get(column, "")) for column in CONTACT_COLUMNS)

    quoted = filter(evidence, dialogue.rows)
    return sorted(quoted, key=lambda row: (evidence(row), before.rfind(name_of(row))))[-1:]


def _used_events(rows: list[Row], history: list[str], reply: str, lexicon: Lexicon) -> list[Row]:
    """Events share names, so a row must be on the dialogue's topic and have another cell quoted."""
    text = re.sub(r"(\d) ([ap]m)", r"\1\2", reply)

    def quoted(row: Row) -> int:
        return sum(says(text, cell.removeprefix("the ")) for cell in list(row.values())[1:])

    topics = {event for utterance in (*history, reply) for event in lexicon.values(utterance, "event")}
    on_topic = [row for row in rows if topics & set(name_of(row).split()) and quoted(row)]
    return sorted(on_topic, key=quoted, reverse=True)[:_MOST_ROWS]
