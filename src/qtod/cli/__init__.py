"""The command line. A verb's file imports the table and model libraries only when the verb runs."""

import io
import sys

from qtod import progress
from qtod.cli.app import app
from qtod.cli.bars import Bars, Lines
from qtod.cli.output import complain
from qtod.errors import QtodError


def main() -> None:
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    progress.report_to(Bars() if sys.stderr and sys.stderr.isatty() else Lines())
    try:
        app(prog_name="qtod")  # typer ends quietly on Ctrl-C and on a closed pipe
    except QtodError as error:
        complain(error)
        sys.exit(1)
