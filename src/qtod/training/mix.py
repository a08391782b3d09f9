"""What a run trains on: the shipped model's mix, and an owner's data blended with it."""

import math
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, filterfalse
from pathlib import Path
from typing import NamedTuple

from qtod import progress
from qtod.catalog import Catalog
from qtod.corpora import load_corpus, training_examples
from qtod.corpora.annotation import Annotator
from qtod.corpora.examples import conversation_examples
from qtod.dialogue import State
from qtod.errors import CorpusError
from qtod.generation.example import Example
from qtod.request import Act, Group, Request, Sort, Top, Value
from qtod.settings import Settings
from qtod.tables import read_table
from qtod.training import selfplay
from qtod.training.corrections import read_corrections
from qtod.training.selfplay import sampled
from qtod.training.table_examples import balanced_replies, play
from qtod.training.written import Script, Turn, packaged_scripts, read_scripts

REPLY_SHARE = 0.15  # reply examples for each query example
SELFPLAY_SHARE = 0.5  # generated turns for each written turn
CORPUS_SHARE = 0.4  # of the whole mix
_CORPUS_WEIGHTS = {"camrest": 2.0}  # it is a fraction of the others' size
_CORPUS_TASK_WEIGHTS = {
    "query": 0.45,  # their queries follow a rule, and are learnt long before their replies
    "repeat": 0.08,  # queries that are an earlier one, or none
    "remark": 0.3,  # replies that state no cell
}
_ENLARGED_SHARE, _COPIES = 0.25, 8
_DEV_ONE_IN, _DEV_SIZE, _DEV_DIALOGUES = 40, 400, 15
_GENERATED_SHARE, _CORRECTED_SHARE, _DIALOGUES_SHARE = 0.35, 0.1, 0.25  # of an owner's mix
_MAX_PLAYINGS = 30


class Mix(NamedTuple):
    examples: list[Example]
    dev: list[Example]


def shipped_mix(
    size: int, rng: random.Random, corpora: Sequence[str | Path] = (), corpus_share: float = CORPUS_SHARE
) -> Mix:
    """`size` shuffled examples, and a few more about tables that none of them is about."""
    scripts = list(packaged_scripts())
    # By name, so that every size and seed keeps out the same tables, and their namesakes too.
    kept_out = [script for script in scripts if zlib.crc32(script.name.encode()) % _DEV_ONE_IN == 0]
    examples = _corpus_examples(corpora, round(size * corpus_share), rng) if corpora else []
    examples += _sized([it for it in scripts if it not in kept_out], size - len(examples), rng, SELFPLAY_SHARE)
    rng.shuffle(examples)
    return Mix(examples, _sized(kept_out, min(_DEV_SIZE, size // 10), random.Random(0)) + _corpus_dev(corpora))


def own_mix(
    size: int,
    rng: random.Random,
    catalog: Catalog | None = None,
    corrections: Path | None = None,
    dialogues: Sequence[Path] = (),
    corpora: Sequence[str | Path] = (),
    corpus_share: float = CORPUS_SHARE,
) -> Mix:
    """An owner's data, and at least half as much of the shipped mix, so that the model keeps what it knows."""
    own: list[Example] = []
    dev: list[Example] = []
    if corrections:
        if catalog is None:
            raise CorpusError(f"the corrections in {corrections} need the table that they are about")
        corrected = read_corrections(corrections, catalog)
        played = _played(catalog, corrected * _playings(corrected, size * _CORRECTED_SHARE), rng, "corrected")
        own += filterfalse(_is_reply, played)
    if scripts := [script for path in dialogues for script in _read_dialogues(path)]:
        times = _playings([it for script in scripts for it in script.conversations], size * _DIALOGUES_SHARE)
        own += _from_scripts([(script, times) for script in scripts], rng, source="dialogues")
    if catalog:
        sample = sampled(catalog.table, catalog.settings, rng)
        with progress.task(f"Generating conversations about {catalog.table.name}"):
            for examples, share in ((own, _GENERATED_SHARE), (dev, _GENERATED_SHARE / 20)):
                generated = selfplay.conversations(sample, rng, round(size * share / (1 + REPLY_SHARE)))
                examples += _with_few_replies(list(_played(sample, generated, rng, "generated")), rng)
    general = shipped_mix(max(size - len(own), len(own) // 2), rng, corpora, corpus_share)
    examples = own + general.examples
    rng.shuffle(examples)
    return Mix(examples, dev + general.dev)


def _read_dialogues(path: Path) -> list[Script]:
    scripts = read_scripts(path)
    if not scripts or not all(script.rows for script in scripts):
        raise CorpusError(f'{path} needs a "# name" line, a header and rows, and then conversations about that table')
    return scripts


def _playings(conversations: Sequence[list[Turn]], wanted: float) -> int:
    return max(1, min(_MAX_PLAYINGS, int(wanted / sum(map(len, conversations)))))


def _corpus_examples(folders: Sequence[str | Path], size: int, rng: random.Random) -> list[Example]:
    """A folder that is given twice weighs double.

    Passes after the first swap names and addresses, so that repeats teach copying and not the names.
    """
    pool: list[Example] = []
    given = Counter(load_corpus(folder).name for folder in folders)
    shares = {name: times / max(given.values()) * _CORPUS_WEIGHTS.get(name, 1) for name, times in given.items()}
    with progress.task("Reading the corpora", size) as advance:
        while len(pool) < size:
            weighted: list[Example] = []
            for example in training_examples(dict.fromkeys(folders), rng, augment=bool(pool)):
                corpus, _, task = example.source.rpartition("-")
                weight = shares[corpus] * _CORPUS_TASK_WEIGHTS.get(task, 1)
                weighted += [example] * int(weight + rng.random())
            if not weighted:
                raise CorpusError(f"there is no training dialogue in {', '.join(map(str, folders))}")
            drawn = rng.sample(weighted, min(len(weighted), size - len(pool)))
            pool += drawn
            advance(len(drawn))
    return pool


def _corpus_dev(folders: Sequence[str | Path]) -> list[Example]:
    examples: list[Example] = []
    for corpus in (corpus for corpus in map(load_corpus, dict.fromkeys(folders)) if corpus.has("dev")):
        annotator, dialogues, rng = Annotator(corpus), corpus.split("dev"), random.Random(0)
        for dialogue in rng.sample(dialogues, min(_DEV_DIALOGUES, len(dialogues))):
            examples += conversation_examples(annotator.annotate(dialogue), rng)
    return examples


def _sized(scripts: Sequence[Script], size: int, rng: random.Random, selfplay_share: float = 0) -> list[Example]:
    """Every table is played once before any is played twice."""
    passes: Counter[int] = Counter()
    wanted = size / (1 + REPLY_SHARE) / (1 + selfplay_share)
    order = cycle(rng.sample(range(len(scripts)), len(scripts)))
    while size and wanted > -1:  # a turn to spare, for rounding
        passes[at := next(order)] += 1
        wanted -= sum(map(len, scripts[at].conversations))
    return rng.sample(_from_scripts([(scripts[at], times) for at, times in passes.items()], rng, selfplay_share), size)


def _from_scripts(
    plan: Sequence[tuple[Script, int]], rng: random.Random, selfplay_share: float = 0, source: str = "table"
) -> list[Example]:
    examples: list[Example] = []
    with progress.task("Playing the dialogues", len(plan)) as advance:
        for script, passes in plan:
            catalog = sampled(read_table(script.rows, script.name), Settings(), rng)
            written = script.conversations * passes
            turns = math.ceil(sum(map(len, written)) * selfplay_share)
            examples += _played(catalog, written, rng, source)
            examples += _played(catalog, selfplay.conversations(catalog, rng, turns, "searching"), rng, "selfplay")
            if rng.random() < _ENLARGED_SHARE:
                examples += filter(_is_reply, _on_a_larger_table(script, catalog.table.naming.header, rng))
            advance()
    return _with_few_replies(examples, rng)


def _played(
    catalog: Catalog, conversations: Iterable[list[Turn]], rng: random.Random, source: str
) -> Iterator[Example]:
    """As in the product, the owner's synonyms are replaced before the model reads a message."""
    for conversation in conversations:
        turns = [Turn(catalog.settings.in_table_words(message), request) for message, request in conversation]
        for example in play(catalog, turns, rng):
            yield example if _is_reply(example) else replace(example, source=f"{source}-query")


def _is_reply(example: Example) -> bool:
    return example.source == "table-reply"


def _with_few_replies(examples: list[Example], rng: random.Random) -> list[Example]:
    queries = [example for example in examples if not _is_reply(example)]
    return queries + balanced_replies(filter(_is_reply, examples), round(len(queries) * REPLY_SHARE), rng)


def _on_a_larger_table(script: Script, naming: str, rng: random.Random) -> Iterator[Example]:
    """The written tables are short and whole, so they never call for replies about many matches, ties or gaps."""
    rows = [
        {
            header: f"{cell} {copy or ''}" if header == naming else cell * (rng.random() > 0.04)
            for header, cell in row.items()
        }
        for copy in range(_COPIES)
        for row in script.rows
    ]
    catalog = sampled(read_table(rows, script.name), Settings(greeting="Hello.", contact="Call us."), rng)
    for conversation in script.conversations:
        avoided = rng.choice(list(rng.choice(script.rows).values())).lower() if rng.random() < 0.5 else "nuts"
        state = State(lasting=(Value(avoided, negated=True),) * (rng.random() < 0.1))
        turns = [Turn(message, _as_repaired(request, rng)) for message, request in conversation]
        unclear = [Turn("hm", Request.chat(Act.UNCLEAR))] * (rng.random() < 0.1)
        yield from play(catalog, turns + unclear, rng, state)


def _as_repaired(request: Request, rng: random.Random) -> Request:
    """With the clauses that code, not the model, adds: a comparison's direction, and the one winning group."""
    if request.picks_rows and len(request.clauses) > 1 and request.targets:
        return request.with_clauses([*request.clauses, Sort(request.targets[0], rng.random() < 0.5)])
    if any(isinstance(clause, Group) for clause in request.clauses) and rng.random() < 0.6:
        return request.with_clauses([*request.clauses, Top(1)])
    return request
