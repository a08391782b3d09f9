"""docs/commands.md is made from `--help`. Run this file with Python to write it afresh."""

from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

from qtod.cli.app import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
REFRESH = "python tests/cli/test_reference.py"


def sections(command, words=()):
    done = CliRunner().invoke(app, [*words, "--help"], prog_name="qtod", terminal_width=100, catch_exceptions=False)
    yield f"## {' '.join(['qtod', *words])}\n\n```text\n{done.stdout}```\n"
    for name, verb in getattr(command, "commands", {}).items():
        yield from sections(verb, (*words, name))


def reference():
    return "\n".join([f"# Commands\n\nMade from `--help` by `{REFRESH}`.\n", *sections(get_command(app))])


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), f"run {REFRESH}"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
