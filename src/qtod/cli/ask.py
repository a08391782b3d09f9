"""`qtod ask`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from qtod.cli.options import JsonOption, ModelOption, RetrieverOption, SettingsOption, TablesArgument, utf8
from qtod.cli.output import emit, say
from qtod.dialogue import check_message


def ask(
    tables: TablesArgument,
    message: Annotated[str, typer.Argument(metavar="MESSAGE", help="The question, in quotes.", callback=utf8)],
    model: ModelOption = None,
    retriever: RetrieverOption = None,
    settings: SettingsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask one question about a table.

    A terminal gets the reply and its rows. A pipe or a file gets the reply alone, as one line.
    """
    check_message(message)  # before a table is indexed or a model fetched

    from qtod.cli.opening import open_assistant

    assistant = open_assistant(tables, model, retriever, settings)
    reply = assistant.conversation().send(message)
    if as_json:
        emit(asdict(reply))
    elif sys.stdout.isatty():
        from qtod.cli.drawing import draw_reply

        draw_reply(reply, names_table=len(assistant.catalogs) > 1)
    else:
        say(reply.text)
