import json
import os
import sys
from dataclasses import fields

import pytest

from qtod import Reply
from qtod.examples import BIKES

FIELDS = {field.name for field in fields(Reply)}


def test_json_lines_survive_bad_input(qtod, model_folder):
    lines = [b"\xef\xbb\xbfshow me red bikes", b"", b"x" * 5000, b"\xff\xfe caf\xc3\xa9", b"/reset\r", b"green bikes"]
    done = qtod("chat", "--json", stdin=b"\n".join(lines), QTOD_MODEL=str(model_folder), PYTHONIOENCODING="ascii")
    red, empty, long, broken, green = map(json.loads, done.stdout.splitlines())
    assert set(red) == set(broken) == FIELDS
    assert (red["total"], {record["Colour"] for record in red["records"]}) == (6, {"red"})
    assert (green["total"], {record["Colour"] for record in green["records"]}) == (6, {"green"})
    for refusal, cause in ((empty, "empty"), (long, "5,000 characters")):
        assert set(refusal) == FIELDS | {"error"}
        assert (refusal["query"], refusal["records"]) == (None, [])
        assert cause in refusal["text"]


def test_an_exported_model_answers_offline(qtod, model_folder, tmp_path):
    qtod("export", tmp_path / "model", "--model", model_folder)
    done = qtod("ask", BIKES, "which bike is the cheapest?", "--model", tmp_path / "model", HF_HUB_OFFLINE="1")
    (line,) = done.stdout.splitlines()
    assert "Tadpole" in line
    assert "$180" in line


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("key", "status"), [("d", 0), ("c", 130)])
def test_at_a_terminal(model_folder, key, status):
    import pexpect

    arguments = ["-m", "qtod", "chat", "--model", str(model_folder)]
    terminal = pexpect.spawn(
        sys.executable, arguments, encoding="utf-8", timeout=120, env=os.environ | {"TERM": "xterm"}
    )
    terminal.expect_exact("Tell me about Swift")
    for typed in ("show me red bikes", "\x1b[A"):  # the up arrow brings the line back
        terminal.expect_exact("> ")
        terminal.sendline(typed)
        terminal.expect("read as: .*6 rows")
    terminal.expect_exact("> ")
    terminal.sendcontrol(key)
    assert "Traceback" not in terminal.read()
    assert terminal.wait() == status


def test_a_piped_chat_reads_as_a_transcript(qtod, model_folder, tmp_path):
    (tmp_path / "teas.csv").write_text("Name,Origin\nAssam,India\nSencha,Japan\n")
    (tmp_path / "teas.qtod.toml").write_text('greeting = "Welcome to the tea room."')
    stdin = b"/help\nshow me red bikes\nquit\nshow me green bikes"
    done = qtod("chat", BIKES, tmp_path / "teas.csv", "--model", model_folder, stdin=stdin, COLUMNS="40")
    lines = done.stdout.splitlines()
    asked = lines.index("> show me red bikes")
    assert lines[asked - 1] == "Welcome to the tea room."
    assert len(lines[asked + 1]) > 40
    assert lines[-1].endswith("from bikes · 6 rows")
