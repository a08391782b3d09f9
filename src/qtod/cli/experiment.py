"""`qtod experiment`."""

from pathlib import Path
from typing import Annotated

import typer

from qtod.cli.options import CorpusRetrieverOption, DecodingOption, LimitOption, ModelOption, Split

_NAMES = "main, domains, growth, full-tables, retrievers, top-n, cases, no-query, cross-domain or few-shot."


def experiment(
    name: Annotated[str, typer.Argument(help=_NAMES)],
    data: Annotated[Path, typer.Option(help="The folder that `qtod data` wrote.")] = Path("corpora"),
    out: Annotated[Path, typer.Option(help="Where to write NAME.json, NAME.md and NAME.png.")] = Path("results"),
    split: Annotated[Split | None, typer.Option(help="Default: as in the paper, dev for top-n and else test.")] = None,
    limit: LimitOption = None,
    model: ModelOption = None,
    retriever: CorpusRetrieverOption = "overlap",
    decoding: DecodingOption = "mbr",
    base: Annotated[str, typer.Option(help="What a study that trains starts from.")] = "google/flan-t5-small",
    size: Annotated[int | None, typer.Option(min=1, help="Train each model on at most N examples.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="The number of few-shot runs to average.")] = 3,
) -> None:
    """Rerun one of the paper's studies. After an interruption, the same command resumes."""
    from qtod.evaluation.pipeline import Setup
    from qtod.evaluation.studies import run_study
    from qtod.evaluation.studies.lab import Lab

    setup = Setup(retriever=retriever, decoding=decoding)
    lab = Lab(data, out, model=model, base=base, split=split, limit=limit, size=size, seeds=seeds, setup=setup)
    typer.echo(run_study(name, lab).read_text(encoding="utf-8"), nl=False)
