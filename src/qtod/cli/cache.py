"""`qtod cache`."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date

import typer

from qtod import cache
from qtod.cli.options import JsonOption
from qtod.cli.output import emit, say

app = typer.Typer(
    help="List or clear the stored models and indexes.\n\nQTOD_CACHE moves them to another folder.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command("list")
def list_entries(as_json: JsonOption = False) -> None:
    """Show what is stored, oldest first."""
    entries = cache.entries()
    if as_json:
        for entry in entries:
            emit(asdict(entry) | {"path": str(entry.path)})
        return
    for entry in entries:
        say(f"{entry.kind:8} {_megabytes([entry]):>11}  {date.fromtimestamp(entry.created)}  {entry.owner}")
    say(f"{_megabytes(entries)} in {cache.root()}")


@app.command()
def clear() -> None:
    """Remove all that is stored. It is rebuilt when next needed."""
    say(f"Removed {_megabytes(cache.clear())} from {cache.root()}")


def _megabytes(entries: Sequence[cache.Entry]) -> str:
    return f"{sum(entry.size for entry in entries) / 1e6:,.1f} MB"
