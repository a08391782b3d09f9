"""`qtod serve` itself, with the real model."""

import signal

import pytest

from qtod.cli import serve
from qtod.server.errors import ServerError
from qtod.server.run import bind


def test_an_acknowledged_edit_and_a_conversation_survive_kill_9(launch):
    first = launch()
    assert first.url.startswith("http://127.0.0.1:")
    assert "Public columns: SKU, Name, Colour, Price, Contains." in first.welcome
    assert "look private: Cost, Internal notes." in first.welcome
    conversation = first.start()
    assert "$65" in first.say("how much is the Comet?", conversation)["text"]
    assert first.own("PATCH", "rows/L-103", {"Price": "$59"}).status_code == 200
    first.process.kill()
    assert first.process.wait() == -signal.SIGKILL

    second = launch()
    assert "$59" in second.say("what is its price?", conversation)["text"]
    second.process.send_signal(signal.SIGINT)
    assert "Traceback" not in second.process.stderr.read()


def test_faults_at_the_start_are_one_line(lamps, monkeypatch):
    with bind("127.0.0.1", 0) as taken:
        taken.listen()
        with pytest.raises(ServerError, match="cannot listen on 127.0.0.1"):
            serve.serve([str(lamps)], port=taken.getsockname()[1])
    monkeypatch.setattr(serve, "find_spec", lambda name: None)
    with pytest.raises(ServerError, match='the "server" extra'):
        serve.serve([str(lamps)])
