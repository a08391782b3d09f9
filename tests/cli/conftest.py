import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def qtod():
    """Runs the real program. Output that is not UTF-8 fails the test."""

    def run(*arguments, stdin=b"", status=0, python=(), **variables):
        command = [sys.executable, *python, "-m", "qtod", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | variables, timeout=300)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def hostile(tmp_path):
    """A table whose name, headers and cells hold markup and terminal escapes."""
    path = tmp_path / "[red]teas\x1b[5m.csv"
    rows = ["Name,[bold]Note[/x],Price", "Añejo [/red] :smile:,a\x1b]0;title\x07b\x9b2J\u202ec,4", "Σencha,plain,7"]
    path.write_text("\n".join(rows), encoding="utf-8")
    return path
