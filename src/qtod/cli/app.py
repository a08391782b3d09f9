"""The verbs, gathered into one program."""

from typing import Annotated

import typer

from qtod.cli import ask, cache, chat, data, evaluate, experiment, export, inspect, search, serve, train

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(chat.chat)
app.command()(ask.ask)
app.command()(search.search)
app.command()(inspect.inspect)
app.command()(serve.serve)
app.command()(export.export)
app.command()(data.data)
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
app.command()(experiment.experiment)
app.add_typer(cache.app, name="cache")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"qtod {version('qtod')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Talk to any table."""
