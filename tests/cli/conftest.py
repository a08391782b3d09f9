import os
import resource
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def qtod():
    """Runs the real program. Output that is not UTF-8 fails the test.

    `under` is a command that wraps it, and `caps` are its resource limits.
    """

    def run(*arguments, stdin=b"", status=0, python=(), under=(), caps=None, **variables):
        def cap():
            for kind, most in caps.items():
                resource.setrlimit(kind, (most, most))

        command, env = [*under, sys.executable, *python, "-m", "qtod", *arguments], os.environ | variables
        done = subprocess.run(command, input=stdin, capture_output=True, env=env, timeout=300, preexec_fn=caps and cap)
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
