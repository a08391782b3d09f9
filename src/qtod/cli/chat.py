"""`qtod chat`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

from qtod.cli.options import JsonOption, ModelOption, RetrieverOption, SettingsOption, TablesOrExampleArgument
from qtod.cli.output import emit
from qtod.dialogue import Reply
from qtod.errors import MessageError

if TYPE_CHECKING:
    from qtod.assistant import Conversation


def chat(
    tables: TablesOrExampleArgument = None,
    model: ModelOption = None,
    retriever: RetrieverOption = None,
    settings: SettingsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Hold a conversation about a table.

    With --json, each line of input is a message and gets one JSON object. An empty or overlong line gets one with an
    "error" key. The line /reset starts a new conversation and prints nothing.
    """
    from qtod.cli.opening import open_assistant

    assistant = open_assistant(tables, model, retriever, settings)
    if as_json:
        _answer_lines(assistant.conversation())
    else:
        from qtod.cli.terminal import converse

        converse(assistant)


def _answer_lines(conversation: "Conversation") -> None:
    for message in map(str.strip, sys.stdin):
        if message == "/reset":
            conversation.reset()
            continue
        try:
            emit(asdict(conversation.send(message)))
        except MessageError as error:
            emit(asdict(Reply(f"Sorry, {error}.")) | {"error": str(error)})
