"""What to say when nothing was looked up, or the table cannot answer."""

from qtod.grounding import phrases
from qtod.grounding.slots import Role, Sentence, Slot, listed, say
from qtod.reading.query import AmbiguousColumn, MissingColumn, MixedCurrencies, NotComparable, Unreadable
from qtod.request import Act
from qtod.settings import Settings
from qtod.tables import Kind, Table

_MAX_TOPICS = 5
_SMALL_TALK = {
    Act.THANKS: "You're welcome! Ask me anything else you need.",
    Act.BYE: "Goodbye!",
    Act.OKAY: "All right. What else would you like to know?",
    Act.UNCLEAR: "Sorry, I couldn't follow that. Could you say it another way?",
}


def small_talk(act: Act, table: Table, settings: Settings) -> list[Sentence]:
    things = Slot(Role.THINGS, phrases.things(table))
    if act in _SMALL_TALK:
        return [say(act, _SMALL_TALK[act])]
    if act == Act.GREETING and settings.greeting:
        return [_verbatim(settings.greeting)]
    if act == Act.GREETING:
        return [say(act, "Hello! What would you like to know about these ", things, "?")]
    if act == Act.HELP:
        return [say(act, "I can find, count and compare ", things, "."), _topics(table)]
    if act == Act.ACTION:
        contact = [_verbatim(settings.contact)] if settings.contact else []
        return [say(act, "Sorry, I can't do that for you. I can only look things up."), *contact]
    return [say(act, "Sorry, I can only answer questions about these ", things, ".")]


def inability(cause: Unreadable, table: Table, message: str) -> list[Sentence]:
    if isinstance(cause, MissingColumn):
        return [no_column(cause.text, message), _topics(table)]
    if isinstance(cause, AmbiguousColumn):
        return [_which([column.label for column in cause.options])]
    if isinstance(cause, MixedCurrencies):
        others = ["another"] * (len(cause.currencies) > _MAX_TOPICS)
        return [_verbatim("I can only compare within one currency."), _which(cause.currencies[:_MAX_TOPICS] + others)]
    if isinstance(cause, NotComparable):
        label = Slot(Role.LABEL, cause.column.label)
        return [say("not numbers", "I can't work that out, because ", label, " does not hold numbers.")]
    return [say("no reference", "I can't tell which one you mean. Could you give me its name?")]


def no_column(text: str, message: str) -> Sentence:
    wanted = Slot(Role.TEXT, text if phrases.echoes(text, message) else "that")
    return say("no column", "I don't have any information on ", wanted, ".")


def topics(table: Table) -> list[str]:
    """The labels most worth asking about."""
    columns = [c for c in table.columns if c != table.naming and not c.identifier and c.kind != Kind.LINK]
    return [phrases.label(column) for column in columns[:_MAX_TOPICS] or table.columns[:_MAX_TOPICS]]


def _topics(table: Table) -> Sentence:
    return say("topics", "You can ask about ", Slot(Role.TEXT, listed(topics(table), "or")), ".")


def _which(options: list[str]) -> Sentence:
    return say("which column", "Do you mean ", Slot(Role.TEXT, listed(options, "or")), "?")


def _verbatim(text: str) -> Sentence:
    return say("owner", Slot(Role.TEXT, text))
