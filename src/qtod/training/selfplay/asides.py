"""Messages that leave the search as it is: questions about certain rows, and small talk."""

import re

from qtod.generation.prompts import plain
from qtod.request import DETAILS, LAST, SAME, Act, Head, Named, Reference, Request, Times
from qtod.text import content_words
from qtod.training.selfplay.phrasing import MESSAGES, Unsayable, pick, say
from qtod.training.selfplay.scene import Move, Scene

_NAME = re.compile(r"[a-z0-9][a-z0-9 .'&+/-]{2,40}")


def cells(scene: Scene) -> Move:
    words, row = _row(scene)
    facet = pick(scene.facets, scene.rng, [facet.weight for facet in scene.facets])
    if scene.rng.random() < 0.12:
        other = pick([it for it in scene.facets if it != facet and it.has("nameable")], scene.rng)
        if facet.has("nameable"):
            message = scene.say("two_cells", row=words, column=facet.noun, other=other.noun)
            return Move(message, Request(Head.CELLS, (facet.label, other.label), (row,)))
    return Move(facet.say("ask", scene.rng, row=words), Request(Head.CELLS, (facet.label,), (row,)))


def same_of_another(scene: Scene) -> Move:
    last = scene.state.request
    words, row = _row(scene)
    if not last or last.head != Head.CELLS or len(last.clauses) > 1 or row in (*last.clauses, Reference(SAME)):
        raise Unsayable
    return Move(scene.say("same_of_another", row=words), last.with_clauses([row]))


def details(scene: Scene) -> Move:
    words, row = _row(scene)
    return Move(scene.say("details", row=words), Request(Head.CELLS, (DETAILS,), (row,)))


def compare(scene: Scene) -> Move:
    facet = pick([it for it in scene.facets if it.has("compare")], scene.rng)
    last = scene.state.request
    if len(scene.state.shown.focus) == 2 and last and last.picks_rows and facet.label not in last.targets:
        message = scene.say("compare_both", comparison=facet.say("compare", scene.rng))
        return Move(message, Request(Head.CELLS, (facet.label,), (Reference(SAME),)))
    draw = _place if scene.listed and scene.rng.random() < 0.6 else _name
    (first, one), (second, other) = draw(scene), draw(scene)
    if one == other or {one, other} == {Reference(LAST), Reference(str(scene.listed))}:
        raise Unsayable
    message = scene.say("compare", comparison=facet.say("compare", scene.rng), first=first, second=second)
    return Move(message, Request(Head.CELLS, (facet.label,), (one, other)))


def several(scene: Scene) -> Move:
    facet, (words, row) = pick([it for it in scene.facets if it.has("priced")], scene.rng), _row(scene)
    times = scene.rng.randint(2, 12)
    return Move(scene.say("several", n=str(times), row=words), Request(Head.TOTAL, (facet.label,), (row, Times(times))))


def absent_column(scene: Scene) -> Move:
    words, row = _row(scene)
    column, akin = pick(list(MESSAGES["absent"]["columns"].items()), scene.rng)
    if any(re.search(akin, it.label) for it in scene.catalog.table.columns) or scene.catalog.reader.columns.all(column):
        raise Unsayable
    return Move(scene.say("absent_column", row=words, column=column), Request(Head.CELLS, (column,), (row,)))


def chat(scene: Scene) -> Move:
    under_way = (Act.THANKS, Act.OKAY, Act.OKAY, Act.ACTION, Act.OTHER, Act.BYE)
    act = scene.rng.choice(under_way if scene.state.request else (Act.GREETING, Act.GREETING, Act.HELP, Act.OTHER))
    return Move(say(MESSAGES["chat"][act], scene.rng), Request.chat(act))


def _row(scene: Scene) -> tuple[str, Named | Reference]:
    if len(scene.state.shown.focus) == 1 and scene.matches and scene.rng.random() < 0.65:
        return scene.say("it"), Reference(SAME)
    return _place(scene) if scene.listed and scene.rng.random() < 0.75 else _name(scene)


def _place(scene: Scene) -> tuple[str, Named | Reference]:
    place = scene.rng.choice([*"12345"[: scene.listed], LAST])
    return say(MESSAGES["places"][place], scene.rng), Reference(place)


def _name(scene: Scene) -> tuple[str, Named | Reference]:
    table = scene.catalog.table
    name = plain(table.cells[scene.source.any_row(), table.naming.header] or "")
    distinctive = table.naming.distinct > 0.8 * table.naming.filled and content_words(name)
    if not distinctive or not _NAME.fullmatch(name) or re.search(r"\b(or|and)\b", name):
        raise Unsayable
    return name, Named(name)
