"""The conversation as a person has it."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from qtod.assistant import Assistant
from qtod.cli.drawing import draw_reply, draw_text
from qtod.cli.output import complain, shape
from qtod.errors import MessageError
from qtod.suggestions import suggestions

_COMMANDS = "/reset starts again, /help shows this, /quit or Ctrl-D leaves."


def converse(assistant: Assistant) -> None:
    conversation = assistant.conversation()
    at_keyboard = sys.stdin.isatty()
    if at_keyboard:
        _introduce(assistant)
    for message in filter(None, map(str.strip, _typed_lines() if at_keyboard else sys.stdin)):
        if message.removeprefix("/") in ("quit", "exit"):
            return
        if not at_keyboard:
            draw_text(f"> {message}", "bold")  # so that the output reads as a conversation
        if message == "/reset":
            conversation.reset()
            draw_text("Starting again.", "dim")
        elif message == "/help":
            _introduce(assistant)
        elif message.startswith("/") and message[1:].isalpha():
            draw_text(f"There is no {message}. {_COMMANDS}", "dim")
        else:
            try:
                draw_reply(conversation.send(message), names_table=len(assistant.catalogs) > 1)
            except MessageError as error:
                complain(error)


def _introduce(assistant: Assistant) -> None:
    for catalog in assistant.catalogs:
        table = catalog.table
        draw_text(f"{table.name}: {shape(len(table), len(table.columns))}. Try:", "bold")
        for hint in suggestions(table):
            draw_text(hint, "cyan", indent=2)
    draw_text(_COMMANDS, "dim")
    for greeting in dict.fromkeys(filter(None, (catalog.settings.greeting for catalog in assistant.catalogs))):
        draw_text(greeting)


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):  # Windows has no readline, and its console edits lines itself
        import readline  # noqa: F401 (importing it gives `input` editing and history)
    while True:
        print()
        try:
            yield input("> ")
        except EOFError:
            print()
            return
        except KeyboardInterrupt:
            print()
            raise
