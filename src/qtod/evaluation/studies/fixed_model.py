"""The studies that run one trained model under different conditions."""

from dataclasses import replace

from qtod.corpora.corpus import BENCHMARKS
from qtod.evaluation.pipeline import Prediction
from qtod.evaluation.retrievers import NAMES, needing_extra, row_text
from qtod.evaluation.studies import paper
from qtod.evaluation.studies.lab import Lab
from qtod.evaluation.studies.rebuilding import grown, with_full_table
from qtod.evaluation.studies.result import Point, Result

_OURS = "qtod"
_CASES_OF_A_CORPUS = 2


def main_table(lab: Lab) -> Result:
    points = [Point(_OURS, name, *lab.run(lab.benchmark(name)).outcome, paper.MAIN[name]) for name in BENCHMARKS]
    return Result("The three benchmarks", "Corpus", points, quoted=paper.MAIN_OTHERS)


def domains(lab: Lab) -> Result:
    points = []
    for name in ("smd", "mwoz"):
        run = lab.run(lab.benchmark(name))
        for domain, scores in run.scorer.by_domain(run.predictions).items():
            condition = f"{name} {domain}"
            points.append(Point(_OURS, condition, scores, run.signature, paper.DOMAINS.get(condition)))
    return Result("Scores by domain", "Domain", points)


def growth(lab: Lab) -> Result:
    benchmark, points = lab.benchmark("smd"), []
    conversations, donors = benchmark.conversations(), benchmark.corpus.split("train")
    for series, rivals in (("distractors", False), ("distractors and rivals", True)):
        for size in (2**power for power in range(3, 11)):
            larger = [grown(conversation, size, donors, rivals=rivals) for conversation in conversations]
            points.append(Point(series, str(size), *lab.run(benchmark, larger).outcome, paper.GROWTH.get(size)))
    note = (
        "Added rows come from training tables of the same domain, and never share a name with a row of the dialogue. "
        "Rivals are places of a kind that the dialogue's table has: they change which is nearest, and the reference "
        "does not know it. The paper added rows from the corpus and from the web."
    )
    return Result("SMD with larger tables", "Rows", points, [note])


def full_tables(lab: Lab) -> Result:
    points = []
    for name in ("camrest", "mwoz"):
        benchmark = lab.benchmark(name)
        own = benchmark.conversations()
        whole = [with_full_table(conversation, benchmark.corpus.full_table) for conversation in own]
        points.append(Point("the dialogue's table", name, *lab.run(benchmark, own).outcome, paper.MAIN[name]))
        points.append(Point("the whole database", name, *lab.run(benchmark, whole).outcome))
    return Result("Whole databases", "Corpus", points)


def retrievers(lab: Lab) -> Result:
    with needing_extra("research", "This study"):
        from qtod.evaluation.neural import fine_tune

    benchmark, folder = lab.benchmark("smd"), lab.out / "work" / "retriever"
    conversations = benchmark.conversations()
    turns = [turn for conversation in lab.training_conversations("smd") for turn in conversation]
    trained_on = fine_tune(turns, folder, lab.size or len(turns))
    runs = {name: lab.run(benchmark, conversations, retriever=name) for name in NAMES}
    runs["fine-tuned"] = lab.run(benchmark, conversations, retriever=str(folder))
    runs["oracle, annotated query"] = lab.run(benchmark, conversations, retriever="oracle", queries="annotation")
    points = [Point(_OURS, name, *run.outcome, paper.RETRIEVERS.get(name)) for name, run in runs.items()]
    return Result("Retrievers on SMD", "Retriever", points, [f"The reranker was fine-tuned on {trained_on} turns."])


def top_n(lab: Lab) -> Result:
    benchmark = lab.benchmark("smd", "dev")
    points = [Point(_OURS, str(n), *lab.run(benchmark, top_n=n).outcome, quoted) for n, quoted in paper.TOP_N.items()]
    return Result("The number of retrieved rows, on SMD", "Rows retrieved", points)


def cases(lab: Lab) -> Result:
    """The paper's two dialogues where the split has them, then the first of each corpus. None is picked by score."""
    points, transcript = [], []
    for name in BENCHMARKS:
        benchmark = lab.benchmark(name)
        everything = [turns for turns in replace(benchmark, limit=None).conversations() if turns]
        papers = [turns for turns in everything if any(words in turns[0].history[0] for words in paper.CASES)]
        others = [turns for turns in everything if turns not in papers][: lab.limit or _CASES_OF_A_CORPUS]
        run = lab.run(benchmark, papers + others)
        points.append(Point(_OURS, name, *run.outcome))
        for number, predictions in enumerate(run.predictions):
            origin = " (a case of the paper's)" if number < len(papers) else ""
            transcript += [f"## {name} {number + 1}{origin}", *map(_turn_text, predictions)]
    note = "The scores are of the dialogues below only."
    return Result("Case study", "Corpus", points, [note], transcript="\n\n".join(transcript))


def _turn_text(prediction: Prediction) -> str:
    lines = [
        f"**User:** {prediction.turn.history[-1]}\n",
        f"- Query: `{prediction.query}`",
        *(f"- Row: {row_text(row)}" for row in prediction.rows or []),
        f"- **Reply:** {prediction.reply}",
        f"- Reference: {prediction.turn.reference}",
    ]
    return "\n".join(lines)
