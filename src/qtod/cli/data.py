"""`qtod data`."""

from pathlib import Path
from typing import Annotated

import typer

from qtod.cli.output import say


def data(
    folder: Annotated[Path, typer.Argument(help="Where to write the corpora, one folder each.")] = Path("corpora"),
    corpus: Annotated[
        list[str] | None, typer.Option(help="smd, camrest or mwoz; may be repeated. Default: all.")
    ] = None,
    mirror: Annotated[str | None, typer.Option(help="A server that has github.com's paths, to use instead.")] = None,
) -> None:
    """Fetch the SMD, CamRest and MultiWOZ 2.1 benchmarks, in the layout of the Q-TOD authors."""
    from qtod.corpora.build import build_corpora
    from qtod.corpora.corpus import BENCHMARKS, SPLITS, load_corpus
    from qtod.corpora.sources import GITHUB

    for written in build_corpora(folder, corpus or BENCHMARKS, mirror or GITHUB):
        built = load_corpus(written)
        say(f"{written}: {', '.join(f'{len(built.split(split))} {split}' for split in SPLITS)} dialogues")
