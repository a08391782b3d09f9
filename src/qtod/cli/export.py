"""`qtod export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from qtod.cli.options import ModelOption
from qtod.cli.output import say


def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")], model: ModelOption = None
) -> None:
    """Write the converted model to a folder.

    Copy the folder to a machine with no network, and name it there with --model or QTOD_MODEL.
    """
    from qtod.generation import export_model

    say(f"Exported. To use it: qtod chat TABLE --model {shlex.quote(str(export_model(model, folder)))}")
