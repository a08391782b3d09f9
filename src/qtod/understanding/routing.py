"""Which of several tables a message is about."""

from collections.abc import Sequence

from qtod.catalog import Catalog
from qtod.generation import Engine
from qtod.generation.prompts import plain
from qtod.text import content_words, label_of
from qtod.understanding import cues


def choose_table(catalogs: Sequence[Catalog], current: str, message: str, engine: Engine) -> Catalog:
    """The table that the message names or whose values it holds; failing that, the one already in use."""
    if len(catalogs) == 1:
        return catalogs[0]
    evidence = {catalog: _evidence(catalog, message) for catalog in catalogs}
    in_use = next((catalog for catalog in catalogs if catalog.table.name == current), None)
    # A column's name alone does not leave a table: "and its phone?" is about the row just named.
    follows_up = in_use and (evidence[in_use][2] or not cues.SUPERLATIVE.search(plain(message)))
    compared = slice(2 if follows_up else 3)
    if in_use and evidence[in_use][compared] == max(found[compared] for found in evidence.values()):
        return in_use
    best = [catalog for catalog in catalogs if evidence[catalog] == max(evidence.values())]
    return best[0] if len(best) == 1 else _likeliest(best, message, engine)


def _evidence(catalog: Catalog, message: str) -> tuple[bool, int, int]:
    reader, message = catalog.reader, catalog.settings.in_table_words(message)
    said = set(content_words(message))
    values = sum(len(mention.text.split()) + mention.match.whole for mention in reader.mentions(message))
    return not said.isdisjoint(reader.columns.noun_words), values, len(said & reader.columns.label_words)


def _likeliest(catalogs: list[Catalog], message: str, engine: Engine) -> Catalog:
    """ "Somewhere to sleep" names no table, so Flan-T5 is asked in the form that it was first trained on."""
    names = [plain(label_of(catalog.table.name)) for catalog in catalogs]
    scores = engine.score(
        f'Someone says: "{plain(message)}" What are they looking for? Options: {", ".join(names)}', names
    )
    return catalogs[scores.index(max(scores))]
