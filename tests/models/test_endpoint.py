"""Against a mock server whose requests and answers are checked with the types that OpenAI generates from its spec."""

import json
import math
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from openai.types import ErrorObject
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

from qtod import Assistant
from qtod.errors import ModelError
from qtod.generation import export_model, instructions, load_engine
from qtod.request import Request

KEY = "sk-not-a-real-key"
ROWS = [{"name": "Ñandú Lamp", "colour": "red", "price": 41}, {"name": "Oslo Desk", "colour": "blue", "price": 120}]
REQUEST = TypeAdapter(CompletionCreateParamsNonStreaming)


def completion(*texts, finish="stop", logprobs=None):
    choices = [
        {"index": n, "finish_reason": finish, "logprobs": logprobs, "message": {"role": "assistant", "content": text}}
        for n, text in enumerate(texts)
    ]
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "tiny", "choices": choices}
    return 200, ChatCompletion.model_validate(body).model_dump_json()


def failure(status, message, param=None):
    error = ErrorObject(message=message, type="invalid_request_error", param=param)
    return status, json.dumps({"error": error.model_dump()})


def draft_of(body):
    return body["messages"][-1]["content"].partition("Draft: ")[2]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(body)
        self.server.last = self.path, self.headers["Authorization"]
        answer = self.server.answers.pop(0)
        status, text, *headers = answer(body) if callable(answer) else answer
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("QTOD_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("qtod.generation.endpoint._PAUSES", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.answers = [], []
        server.model = f"http://127.0.0.1:{server.server_port}/v1#org/tiny:1b"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
    for body in server.seen:
        checked = REQUEST.validate_python(body)
        assert checked | {"messages": list(checked["messages"])} == body  # unknown fields would have been dropped


def ask(server, message, *answers):
    server.answers += answers
    return Assistant.from_table(ROWS, name="products", model=server.model).conversation().send(message)


def test_both_steps_go_to_the_endpoint_and_no_cell_does(server):
    query = completion("<think>a colour</think>\n```text\nfind; red\n```")
    reply = ask(server, "anything red?", query, lambda body: completion("Sure. " + draft_of(body)))
    assert (reply.query, reply.records, reply.plain) == ("find; red", ROWS[:1], False)
    assert reply.text.startswith("Sure. ") and "Ñandú Lamp" in reply.text
    assert server.last == ("/v1/chat/completions", f"Bearer {KEY}")
    assert [body["model"] for body in server.seen] == ["org/tiny:1b"] * 2
    assert [body["messages"][0]["content"] for body in server.seen] == [instructions.QUERY, instructions.REPLY]
    assert "Lamp" not in str(server.seen) and "41" not in str([body["messages"] for body in server.seen])


def test_an_invented_fact_is_replaced(server):
    reply = ask(server, "anything red?", completion("find; red"), lambda b: completion(draft_of(b) + " It costs 9."))
    assert reply.plain and "9" not in reply.text and "Ñandú Lamp" in reply.text


def test_a_query_outside_the_grammar_gives_way_to_a_sample(server):
    samples = completion("SELECT 1", "find; price under 50")
    reply = ask(server, "anything under 50?", completion("Of course!"), samples, lambda b: completion(draft_of(b)))
    assert reply.query == "find; price under 50" and server.seen[1]["n"] > 1


def test_the_examples_in_the_instructions_are_in_the_grammar():
    examples = [line.partition(" -> ")[2] for line in instructions.QUERY.splitlines() if " -> " in line]
    assert len(examples) > 5 and [str(Request.parse(example)) for example in examples] == examples


@pytest.mark.parametrize(
    ("parameter", "refusal"),
    [
        ("temperature", failure(400, "Unsupported value", "temperature")),
        ("logprobs", failure(403, "You are not allowed to request logprobs from this model")),
        ("n", failure(400, "'n' : number must be at most 1")),
        (
            "temperature",
            (400, json.dumps({"object": "error", "message": "temperature is not permitted", "param": None})),
        ),
    ],
)
def test_an_unsupported_parameter_is_dropped_for_good(server, parameter, refusal):
    server.answers += [refusal, completion("a"), completion("b")]
    engine = load_engine(server.model)
    assert [found[0].text for found in engine.generate(["x", "y"], candidates=2)] == ["a", "b"]
    assert [parameter in body for body in server.seen] == [True, False, False]


def test_the_length_is_limited_under_whichever_name_the_server_takes(server):
    older = failure(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    server.answers += [older, completion("a")]
    assert load_engine(server.model).complete("x") == "a"
    limits = [[name for name in body if name.startswith("max_")] for body in server.seen]
    assert limits == [["max_tokens"], ["max_completion_tokens"]]


def test_a_busy_server_is_asked_again_when_it_says(server, monkeypatch):
    pauses = []
    monkeypatch.setattr("qtod.generation.endpoint.time", SimpleNamespace(sleep=pauses.append))
    server.answers += [(*failure(429, "Slow down"), ("Retry-After", wait)) for wait in ("7", "9999")]
    server.answers.append(completion("a"))
    assert (load_engine(server.model).complete("x"), pauses) == ("a", [7, 20])


def test_cut_or_refused_text_is_empty(server):
    server.answers += [*(completion("find; red", finish=why) for why in ("length", "content_filter")), completion(None)]
    engine = load_engine(server.model)
    assert [engine.complete(prompt) for prompt in "xyz"] == ["", "", ""]


def test_choices_and_log_probabilities(server):
    tokens = {"content": [{"token": token, "logprob": -0.25, "top_logprobs": []} for token in "ab"]}
    server.answers += [completion("Hotels."), completion("ab", logprobs=tokens)]
    engine = load_engine(server.model)
    assert engine.score("somewhere to sleep", ["trains", "hotels"]) == [-math.inf, 0]
    assert engine.generate(["x"]) == [[("ab", -0.5)]]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(401, f"Incorrect API key {KEY}"), "refused access .401.; check QTOD_API_KEY"),
        (failure(404, f"No such\nmodel for {KEY}"), "404 for org/tiny:1b: No such model"),
        (failure(503, "Overloaded"), "503 .* Overloaded"),
        ((502, "<html>"), "502 .* Bad Gateway"),
        ((200, "<html>"), "did not answer with a chat completion"),
        ((200, '{"choices": []}'), "did not answer with a chat completion"),
    ],
)
def test_an_error_names_its_cause_and_no_secret(server, answer, cause):
    server.answers += [answer] * 3
    with pytest.raises(ModelError, match=cause) as raised:
        load_engine(server.model.replace("//", "//me:hunter2@").replace("#", "?token=hunter2#")).complete("x")
    assert KEY not in str(raised.value) and "hunter2" not in str(raised.value)


def test_a_server_that_is_down(server):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Cannot reach the model at http://127.0.0.1"):
            load_engine(f"http://127.0.0.1:{silent.getsockname()[1]}#tiny").complete("x")


def test_an_endpoint_needs_a_name_and_cannot_be_exported(server, tmp_path):
    for address in (server.model.partition("#")[0], "http://#tiny", "http://127.0.0.1:port#tiny"):
        with pytest.raises(ModelError, match="name after #"):
            load_engine(address)
    with pytest.raises(ModelError, match="endpoint"):
        export_model(server.model, tmp_path / "out")
