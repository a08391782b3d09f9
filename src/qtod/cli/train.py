"""`qtod train`."""

import os
import shlex
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from qtod import progress
from qtod.cli.options import SettingsOption
from qtod.cli.output import say
from qtod.errors import ModelError, SettingsError, how_to_install
from qtod.training.settings import Method, Precision, TrainingSettings

_SHIPPED_SIZE, _OWN_SIZE = 40_000, 6_000
_DEFAULTS = TrainingSettings()


def train(
    out: Annotated[Path, typer.Option(help="The model folder to write: new, empty, or a run to resume.")],
    table: Annotated[str | None, typer.Option(help="Train on generated conversations about this table.")] = None,
    corrections: Annotated[Path | None, typer.Option(help='"> message" and "= query" lines about the table.')] = None,
    settings: SettingsOption = None,
    dialogues: Annotated[
        list[Path] | None, typer.Option(help="A file of tables and conversations about them. Repeatable.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(help="A corpus folder, as `qtod data` writes. Repeatable; twice doubles it.")
    ] = None,
    corpus_share: Annotated[float, typer.Option(min=0, max=1, help="The corpora's share of the general data.")] = 0.4,
    examples: Annotated[
        int | None,
        typer.Option(min=10, help=f"The mix's size. Default: {_SHIPPED_SIZE}, or {_OWN_SIZE} with data of your own."),
    ] = None,
    start: Annotated[
        str, typer.Option(help="A shipped name, an adapter file, a folder or a Hugging Face id.")
    ] = "base",
    base: Annotated[
        Path | None, typer.Option(help="A local copy of the model that the starting adapter changes.")
    ] = None,
    method: Annotated[Method, typer.Option(help="Train an adapter, or every weight.")] = _DEFAULTS.method,
    rank: Annotated[int, typer.Option(help="The adapter's rank.")] = _DEFAULTS.rank,
    epochs: Annotated[
        float | None, typer.Option(help="Stop after this many. Default: 1, if nothing else is set.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Stop after this many.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Stop after this many.")] = None,
    learning_rate: Annotated[float, typer.Option(help="At its peak.")] = _DEFAULTS.learning_rate,
    warmup_steps: Annotated[int, typer.Option(help="Until the rate's peak.")] = _DEFAULTS.warmup_steps,
    decay_share: Annotated[float, typer.Option(help="Of the run, over which the rate falls.")] = _DEFAULTS.decay_share,
    weight_decay: Annotated[float, typer.Option(help="Of AdamW.")] = _DEFAULTS.weight_decay,
    batch_tokens: Annotated[int, typer.Option(help="In each process's batch.")] = _DEFAULTS.batch_tokens,
    precision: Annotated[Precision, typer.Option(help="auto is bfloat16 where it is fast.")] = _DEFAULTS.precision,
    frozen_blocks: Annotated[
        int, typer.Option(help="The encoder's first blocks to leave as they are.")
    ] = _DEFAULTS.frozen_blocks,
    seed: Annotated[int, typer.Option(help="Fixes the examples and the run.")] = _DEFAULTS.seed,
    report_steps: Annotated[int, typer.Option(help="Between reports of the loss.")] = _DEFAULTS.report_steps,
    dev_minutes: Annotated[float, typer.Option(help="Between dev losses.")] = _DEFAULTS.dev_minutes,
    checkpoint_minutes: Annotated[float, typer.Option(help="Between checkpoints.")] = _DEFAULTS.checkpoint_minutes,
) -> None:
    """Fine-tune the model on a table, dialogues or corpora. After an interruption, the same command resumes.

    With no table or dialogues it trains on the shipped model's mix.
    """
    if not (find_spec("torch") and find_spec("accelerate")):
        raise ModelError(f"Training needs PyTorch and accelerate; {how_to_install('train')}")
    if not table and (corrections or settings):
        raise SettingsError("--corrections and --settings need --table")
    speaks = os.environ.get("RANK", "0") == "0"  # a launcher runs this function in every process
    if not speaks:
        progress.report_to(None)
    chosen = TrainingSettings(
        start=start,
        method=method,
        rank=rank,
        epochs=epochs,
        steps=steps,
        minutes=minutes,
        learning_rate=learning_rate,
        warmup_steps=warmup_steps,
        decay_share=decay_share,
        weight_decay=weight_decay,
        batch_tokens=batch_tokens,
        precision=precision,
        frozen_blocks=frozen_blocks,
        seed=seed,
        report_steps=report_steps,
        checkpoint_minutes=checkpoint_minutes,
        dev_minutes=dev_minutes,
    )

    from qtod.catalog import Catalog
    from qtod.generation.source import find_source, on_local_base
    from qtod.settings import Settings
    from qtod.training.mix import own_mix

    with TemporaryDirectory() as scratch:
        source = find_source(start)  # a wrong name fails before the slow work
        if base:
            chosen = replace(chosen, start=on_local_base(source, base, Path(scratch)))
        catalog = Catalog.from_source(table, settings=Settings.load(settings) if settings else None) if table else None
        size = examples or (_OWN_SIZE if table or dialogues else _SHIPPED_SIZE)
        mix = own_mix(size, Random(seed), catalog, corrections, dialogues or (), corpus or (), corpus_share)

        from qtod.training import trainer

        sources = sorted(Counter(example.source for example in mix.examples).items())
        progress.notice("Examples: " + ", ".join(f"{count:,} {source}" for source, count in sources))
        trainer.train(mix.examples, out, chosen, mix.dev)
    if speaks:
        say(f"Trained. To use it: qtod chat {shlex.quote(table or 'TABLE')} --model {shlex.quote(str(out))}")
