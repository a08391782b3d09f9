"""Messages that start a search or change the one under way."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from qtod.request import Bound, Clause, Group, Head, Request, Sort, Top, Value
from qtod.tables import ORDERED_KINDS, Kind
from qtod.training.selfplay.amounts import amounts
from qtod.training.selfplay.facets import Facet
from qtod.training.selfplay.phrasing import COLUMNS, MESSAGES, Unsayable, pick, say, weighted
from qtod.training.selfplay.scene import Move, Scene
from qtod.training.selfplay.wishes import Position, Wish

_MAX_WISHES = 5


def start(scene: Scene) -> Move:
    size = int(weighted(scene.habits["conditions"], scene.rng))
    if size > 1 and scene.rng.random() < 0.35:
        scene.row = scene.source.any_row()
        wishes = scene.more_wishes([], ["alone"] * size)
        return _fresh(scene, scene.say("start_list", wishes=_joined(wishes, scene.rng)), wishes)
    rows, wishes = _rows(scene, size)
    return _fresh(scene, scene.say("start", rows=rows), wishes)


def refine(scene: Scene) -> Move:
    positions: list[Position] = ["before", "after", "after", "alone", "alone"]
    known, position = scene.listing(), pick(positions, scene.rng)
    count = 2 if position != "before" and scene.rng.random() < 0.2 else 1
    if len(known) + count > _MAX_WISHES or not scene.matches:
        raise Unsayable
    added = scene.more_wishes(known, [position] * count)
    return _move(scene.say(f"refine_{position}", wish=_joined(added, scene.rng)), [*known, *added])


def swap(scene: Scene) -> Move:
    """Straight after a figure or a superlative, the same is asked of the new condition."""
    search, rng = scene.search, scene.rng
    repeats = search is not None and search == scene.state.request and search.head != Head.MORE
    if search and any(isinstance(clause, Top) for clause in search.clauses):
        raise Unsayable  # the number of rows may or may not still hold
    old = pick(scene.wishes if repeats else scene.listing(), rng)
    message, new = _replacement(scene, old)
    if new.clause == old.clause:
        raise Unsayable
    wishes = [new if wish is old else wish for wish in scene.wishes]
    if not (search and repeats):
        return _move(message, wishes)
    return _move(message, wishes, search.head, search.targets, search.clauses[len(wishes) :])


def widen(scene: Scene) -> Move:
    known = scene.listing()
    old = pick([wish for wish in known if wish.is_plain_value and " or " not in wish.clause.text], scene.rng)
    text = _sibling(scene, old)
    new = old._replace(clause=replace(old.clause, text=f"{old.clause.text} or {text}"))
    return _move(scene.say("widen", value=text), [new if wish is old else wish for wish in known])


def drop(scene: Scene) -> Move:
    known = scene.listing()
    if len(known) < 2:
        raise Unsayable
    gone = scene.rng.choice(known)
    kept, text = [wish for wish in known if wish is not gone], gone.clause.text
    clear = gone.facet.family in ("value", "list") and scene.source.stands_alone(gone.facet, text)
    if clear and scene.rng.random() < 0.4:
        message = gone.facet.say("drop_value" if gone.is_plain_value else "drop_not_value", scene.rng, value=text)
    else:
        message = gone.facet.say("drop", scene.rng)
    if scene.rng.random() < 0.15:
        (added,) = scene.more_wishes(known, ["alone"])
        return _move(scene.say("drop_and_add", drop=message, wish=added.words), [*kept, added])
    return _move(scene.say("drop", drop=message), kept)


def more(scene: Scene) -> Move:
    return _move(scene.say("more"), scene.those(), Head.MORE)


def show(scene: Scene) -> Move:
    search = scene.search
    if not (search and search == scene.state.request and search.head == Head.COUNT and scene.matches > 1):
        raise Unsayable
    if not scene.wishes or len(search.clauses) > len(scene.wishes):
        raise Unsayable
    return _move(scene.say("show"), scene.wishes)


def count(scene: Scene) -> Move:
    return _about(scene, "count", Head.COUNT)


def figure(scene: Scene) -> Move:
    facet = scene.facet([it for it in scene.facets if it.family in ("number", "count")])
    adds_up = facet.family == "count" or facet.column.money
    head = Head.TOTAL if adds_up and scene.rng.random() < 0.3 else Head.AVERAGE
    return _about(scene, "figure", head, [facet], figure=facet.say(head.name.lower(), scene.rng))


def group(scene: Scene) -> Move:
    by = scene.facet([it for it in scene.facets if it.column.kind == Kind.CATEGORY and it.family == "value"])
    fewest = scene.rng.random() < 0.2
    tail: list[Clause] = [Group(by.label), *[Sort("first", False)] * fewest]
    if scene.rng.random() < 0.5:
        return _about(scene, "count_by" + "_fewest" * fewest, Head.COUNT, [], tail, by, group=by.noun)
    facet = scene.facet([it for it in scene.facets if it.family in ("number", "count")])
    slots = {"group": by.noun, "figure": facet.say("average", scene.rng)}
    return _about(scene, "figure_by" + "_fewest" * fewest, Head.AVERAGE, [facet], tail, by, **slots)


def values(scene: Scene) -> Move:
    facet = scene.facet([it for it in scene.facets if it.column.kind in (Kind.CATEGORY, Kind.LIST)])
    return _about(scene, "values", Head.VALUES, [facet], column=facet.noun)


def superlative(scene: Scene) -> Move:
    rng = scene.rng
    facet = scene.facet([it for it in scene.facets if it.has("highest")])
    end = rng.choice(("highest", "lowest"))
    best = {"best": facet.say(f"{end}_adjective", rng)} if facet.has(f"{end}_adjective") and rng.random() < 0.7 else {}
    best = best or {"most": facet.say(end, rng)}
    sort = Sort(facet.label, end == "highest")
    if rng.random() < 0.7:
        return _about(scene, "superlative", Head.FIND, [], [sort], facet, **best)
    size = rng.choice((2, 3, 3, 4, 5, 5, 6, 8, 10, 10, 20))
    number = rng.choice((str(size), COLUMNS["amounts"]["spelt"][str(size)]))
    return _about(scene, "top", Head.FIND, [], [sort, Top(size)], facet, n=number, **best)


def absent_value(scene: Scene) -> Move:
    text, reader = say(MESSAGES["absent"]["values"], scene.rng), scene.catalog.reader
    if reader.values.literal(text) or text.split()[0] in " ".join(facet.noun for facet in scene.facets):
        raise Unsayable
    move = _fresh(scene, scene.say("start", rows=f"{text} {scene.things}"), [])
    return move._replace(request=Request(Head.FIND, (), (Value(text),)))


def _replacement(scene: Scene, old: Wish) -> tuple[str, Wish]:
    rng, facet, source = scene.rng, old.facet, scene.source
    if old.is_plain_value:
        text = _sibling(scene, old)
        was = "" if " or " in old.clause.text else old.clause.text
        return scene.say("swap_value", value=text, old=was), old._replace(clause=replace(old.clause, text=text))
    if facet.column.kind == Kind.FLAG:
        new = source.flag(facet, old.clause.text == "no", "after")
        return scene.say("swap_after", wish=new.words), new
    if facet.column.kind not in ORDERED_KINDS:
        raise Unsayable
    alone = sum(wish.facet.column.kind in ORDERED_KINDS for wish in scene.wishes) == 1
    if alone and isinstance(old.clause, Bound) and old.clause.operator != "between" and rng.random() < 0.5:
        value = scene.catalog.table.values[source.any_row(), facet.column.header]
        if value is None or (facet.family == "number" and old.clause.text[-1].isalpha()):
            raise Unsayable  # a bare number would be in the visitor's unit, not the column's
        (amount,) = amounts(facet, value, old.clause.operator, rng)
        return scene.say("swap_amount", n=amount.said), old._replace(clause=replace(old.clause, text=amount.written))
    new = source.draw(facet, source.any_row(), "alone")
    return scene.say("swap_alone", wish=new.words), new


def _sibling(scene: Scene, wish: Wish) -> str:
    text = scene.source.text(wish.facet, scene.source.any_row(), unlike=wish.clause.text)
    if not scene.source.stands_alone(wish.facet, text):
        raise Unsayable
    return text


def _about(
    scene: Scene,
    key: str,
    head: Head,
    targets: Sequence[Facet] = (),
    tail: Sequence[Clause] = (),
    spared: Facet | None = None,
    **slots: str,
) -> Move:
    """A question about the rows just listed, or about rows that it describes itself."""
    labels = tuple(facet.label for facet in targets)
    if scene.wishes and scene.rng.random() < 0.7:
        move = _move(scene.say(f"{key}_of_those", **slots), scene.those(), head, labels, tail)
    else:
        rows, wishes = _rows(scene, scene.rng.choice((0, 1, 1, 2)))
        move = _fresh(scene, scene.say(key, rows=rows, **slots), wishes, head, labels, tail)
    if any(wish.facet in (*targets, spared) and isinstance(wish.clause, Value) for wish in move.wishes or ()):
        raise Unsayable  # nobody asks for the colours of the red ones
    return move


def _rows(scene: Scene, size: int) -> tuple[str, list[Wish]]:
    """Such as "red bikes under £500 with a basket"."""
    scene.row = scene.source.any_row()
    leading = int(size > 0 and scene.rng.random() < 0.3 + 0.15 * size)
    positions: list[Position] = ["before" if place < leading else "after" for place in range(size)]
    wishes = scene.more_wishes([], positions)
    words = [*(wish.words for wish in wishes[:leading]), scene.things, _joined(wishes[leading:], scene.rng)]
    return " ".join(words).strip(), wishes


def _joined(wishes: Sequence[Wish], rng: Random) -> str:
    """A negation is closed by a comma, lest it seem to cover what follows."""
    text = ", ".join(wish.words for wish in wishes[:-1])
    negated = len(wishes) > 1 and any(word in wishes[-2].words for word in ("no", "n't", "without", "ex", "but"))
    last = rng.choice((", ", ", and ") if negated else (", ", " and ", " and "))
    return text + last * bool(text) + "".join(wish.words for wish in wishes[-1:])


def _fresh(
    scene: Scene,
    message: str,
    wishes: list[Wish],
    head: Head = Head.FIND,
    targets: tuple[str, ...] = (),
    tail: Sequence[Clause] = (),
) -> Move:
    opening = "new_topic" if scene.state.search else "opening"
    return _move(scene.say(opening, message=message), wishes, head, targets, tail)


def _move(
    message: str, wishes: list[Wish], head: Head = Head.FIND, targets: tuple[str, ...] = (), tail: Sequence[Clause] = ()
) -> Move:
    return Move(message, Request(head, targets, (*(wish.clause for wish in wishes), *tail)), wishes)
