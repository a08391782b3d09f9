"""`qtod eval`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qtod.cli.options import CorpusRetrieverOption, DecodingOption, LimitOption, ModelOption, Split
from qtod.cli.output import emit, say
from qtod.errors import SettingsError

if TYPE_CHECKING:
    from qtod.evaluation.benchmark import Evaluation


def evaluate(
    corpus: Annotated[Path, typer.Argument(help="A corpus folder, such as one that `qtod data` wrote.")],
    split: Annotated[Split, typer.Option(help="The dialogues to score.")] = "test",
    limit: LimitOption = None,
    model: ModelOption = None,
    retriever: CorpusRetrieverOption = "overlap",
    decoding: DecodingOption = "mbr",
    top_n: Annotated[int, typer.Option(min=1, help="The number of rows to retrieve.")] = 3,
    predictions: Annotated[Path | None, typer.Option(help="Score this JSON list of replies; run no model.")] = None,
    save: Annotated[Path | None, typer.Option(help="Write the replies here, as a JSON list.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a model on a corpus by Entity F1 and BLEU. After an interruption, the same command resumes."""
    from qtod.corpora import load_corpus
    from qtod.evaluation.benchmark import Benchmark
    from qtod.evaluation.pipeline import Setup
    from qtod.generation import load_engine

    benchmark = Benchmark(load_corpus(corpus), split, limit)
    if predictions:
        evaluation = benchmark.score_file(predictions)
    else:
        evaluation = benchmark.run(load_engine(model), Setup(retriever, top_n, decoding))
    if as_json:
        emit(evaluation.summary())
    else:
        _show(evaluation)
    if save:
        try:
            save.write_text(json.dumps(evaluation.replies, indent=0), encoding="utf-8")
        except OSError as error:
            raise SettingsError(f"Cannot write the replies to {save}: {error.strerror}.") from error


def _show(evaluation: "Evaluation") -> None:
    from qtod.cli.drawing import draw_grid

    rows = [
        (
            name,
            "{:.2f} ({:.1f}-{:.1f})".format(scores.entity_f1, *scores.entity_f1_interval),
            "{:.2f} ({:.1f}-{:.1f})".format(scores.bleu, *scores.bleu_interval),
            "" if scores.recall is None else f"{scores.recall:.1f}",
            f"{scores.unsupported:.1f}",
            scores.turns,
        )
        for name, scores in [("all", evaluation.scores), *evaluation.domains.items()]
    ]
    draw_grid(("", "Entity F1 (95%)", "BLEU (95%)", "Recall", "Unsupported", "Turns"), rows)
    say(evaluation.signature)
