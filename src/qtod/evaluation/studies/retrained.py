"""The studies that train models of their own, all from the same base and on the same number of examples."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import ceil
from random import Random
from statistics import fmean

from qtod.corpora.annotation import Conversation
from qtod.corpora.corpus import BENCHMARKS
from qtod.corpora.examples import conversation_examples, queryless_examples
from qtod.evaluation.benchmark import Benchmark
from qtod.evaluation.metrics import Scores
from qtod.evaluation.studies import paper
from qtod.evaluation.studies.lab import Lab
from qtod.evaluation.studies.rebuilding import CROSS_DOMAIN, cross_domain_set
from qtod.evaluation.studies.result import Point, Result
from qtod.generation.example import Example

_JOINED_FOR_TRAINING, _JOINED_FOR_SCORING = 400, 100

_Maker = Callable[[Conversation, Random], Iterable[Example]]


def no_query(lab: Lab) -> Result:
    benchmark = lab.benchmark("smd")
    points, note = _with_and_without_queries(
        lab, "smd", lab.training_conversations("smd"), benchmark, benchmark.conversations()
    )
    points = [replace(point, paper=paper.NO_QUERY[point.series]) for point in points]
    return Result("The dialogue as the query", "Corpus", points, [note])


def cross_domain(lab: Lab) -> Result:
    benchmarks = [replace(lab.benchmark(name), limit=None) for name in BENCHMARKS]
    training = [conversation for name in BENCHMARKS for conversation in lab.training_conversations(name)]
    held_out = [conversation for benchmark in benchmarks for conversation in benchmark.conversations()]
    points, notes = [], ["The paper gives no figures here, only a gap of over 20 points on the three corpora joined."]
    for name in CROSS_DOMAIN:
        learnt = cross_domain_set(name, training, _JOINED_FOR_TRAINING, Random(0))
        scored = cross_domain_set(name, held_out, lab.limit or _JOINED_FOR_SCORING, Random(0))
        pair, note = _with_and_without_queries(lab, name, learnt, lab.benchmark("smd"), scored)
        points += [replace(point, signature=f"joined:{name}|{point.signature}") for point in pair]
        notes.append(f"{name}: {note}")
    return Result("Conversations that cross domains", "Corpora", points, notes)


def few_shot(lab: Lab) -> Result:
    """Both tasks are learnt on SMD and CamRest, then on a share of MultiWOZ's dialogues."""
    known = lab.training_conversations("smd") + lab.training_conversations("camrest")
    new, benchmark = lab.training_conversations("mwoz"), lab.benchmark("mwoz")
    conversations = benchmark.conversations()
    points, notes = [], [f"Each model starts from {lab.base}."]
    for seed in range(lab.seeds):
        pretrained, count = lab.train(_examples(conversation_examples, known, seed), seed)
        counts = [f"{count} examples of SMD and CamRest"]
        shuffled = Random(seed).sample(new, len(new))
        for percent in paper.FEW_SHOT:
            model = pretrained
            if percent:
                share = shuffled[: ceil(len(new) * percent / 100)]
                model, count = lab.train(_examples(conversation_examples, share, seed), seed, start=pretrained)
                counts.append(f"{count} of MultiWOZ for {percent}%")
            run = lab.run(benchmark, conversations, lab.load(model), favourites=False)  # they come from all of it
            points.append(Point(f"seed {seed}", f"{percent}%", *run.outcome))
        notes.append(f"Seed {seed}: {', '.join(counts)}.")
    means = [
        Point("mean", f"{percent}%", _mean([it.scores for it in points if it.condition == f"{percent}%"]), "", quoted)
        for percent, quoted in paper.FEW_SHOT.items()
    ]
    notes.append("The interval of a mean runs from the lowest seed to the highest.")
    return Result("Zero-shot and few-shot on MultiWOZ", "Training data", means + points, notes, paper.FEW_SHOT_OTHERS)


def _with_and_without_queries(
    lab: Lab, condition: str, training: list[Conversation], benchmark: Benchmark, scored: list[Conversation]
) -> tuple[list[Point], str]:
    points, counts = [], []
    for series, maker, queries in (
        ("Q-TOD", conversation_examples, "model"),
        ("Q^I-TOD", queryless_examples, "dialogue"),
    ):
        model, count = lab.train(_examples(maker, training, 0))
        points.append(Point(series, condition, *lab.run(benchmark, scored, lab.load(model), queries=queries).outcome))
        counts.append(f"{count} examples for {series}")
    return points, f"{lab.base} was trained on {' and '.join(counts)}. Half of Q-TOD's are queries."


def _examples(maker: _Maker, conversations: Sequence[Conversation], seed: int) -> list[Example]:
    rng = Random(seed)
    return [example for conversation in conversations for example in maker(conversation, rng)]


def _mean(runs: list[Scores]) -> Scores:
    f1s, bleus = [run.entity_f1 for run in runs], [run.bleu for run in runs]
    recalls = [run.recall for run in runs if run.recall is not None]
    return Scores(
        entity_f1=round(fmean(f1s), 2),
        bleu=round(fmean(bleus), 2),
        turns=runs[0].turns,
        entity_f1_interval=(min(f1s), max(f1s)),
        bleu_interval=(min(bleus), max(bleus)),
        recall=round(fmean(recalls), 2) if recalls else None,
        unsupported=round(fmean(run.unsupported for run in runs), 2),
    )
