import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack

import pytest

pytest.importorskip("fastapi", reason="the server extra is not installed")

import httpx2 as httpx  # noqa: E402

from qtod.generation import Candidate  # noqa: E402
from qtod.server.config import Config  # noqa: E402
from qtod.server.run import bind, create_server  # noqa: E402
from qtod.server.service import Service  # noqa: E402

TOKEN = "a-token-for-the-tests"
FOR_EVER = 300  # seconds; only a test that is failing waits this long
LAMPS = """\
SKU,Name,Colour,Price,Cost,Internal notes,Contains
L-101,Aurora,red,$40,$11,reorder from Zanzibar,nuts
L-102,Beacon,blue,$25,$12,,
L-103,Comet,red,$65,$13,,
L-104,Dawn,green,$30,$14,,
L-105,Ember,blue,$90,$15,,
L-106,Flare,green,$55,$16,,
"""


class ScriptedEngine:
    """Takes each message for its own query, with "/" for ";", and words each reply as the plain statement does."""

    prompts = {"query": "query: ", "reply": "reply: "}
    identity = "scripted"

    def __init__(self):
        self.heard = []
        self.open = threading.Event()
        self.open.set()
        self.addition = ""

    def complete(self, prompt, draft=None, max_tokens=0):
        if prompt.startswith(self.prompts["reply"]):
            return draft + self.addition
        self.heard.append(message := prompt.rpartition("user: ")[2])
        assert self.open.wait(FOR_EVER)
        return message.replace(" / ", "; ")

    def generate(self, prompts, candidates=1, **options):
        """The beam is too unlikely to count, unless the message was no query."""
        return [
            [Candidate("chat greeting", -1000) if candidates > 1 else Candidate(self.complete(it), 0)] for it in prompts
        ]

    def score(self, prompt, targets):
        return [-1000.0] * len(targets)


class Client(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, trust_env=False, timeout=FOR_EVER, verify=False)  # spares loading certificates
        self.url = url

    def start(self):
        return self.post("/v1/conversations").raise_for_status().json()["id"]

    def tell(self, text, conversation=None):
        return self.post(f"/v1/conversations/{conversation or self.start()}/messages", json={"text": text})

    def say(self, text, conversation=None):
        return self.tell(text, conversation).raise_for_status().json()

    def search(self, query):
        return self.get("/v1/search", params={"query": query}).raise_for_status().json()

    def column(self, header):
        return {record["Name"]: record[header] for record in self.search("find; top 10")["records"]}

    def own(self, method, path, body=None):
        path = path if path.startswith("/") else f"/v1/tables/lamps/{path}"
        return self.request(method, path, json=body, headers={"Authorization": f"Bearer {TOKEN}"})


@pytest.fixture(autouse=True)
def _private_data(tmp_path, monkeypatch):
    monkeypatch.setenv("QTOD_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("QTOD_TOKEN", TOKEN)
    monkeypatch.delenv("QTOD_REDIS", raising=False)


@pytest.fixture(autouse=True)
def _no_deadlines(monkeypatch):
    for name in (
        "live.table._TURN_PATIENCE_SECONDS",
        "live.stamps._WRITERS_PAUSE_SECONDS",
        "stores.redis._TIMEOUT_SECONDS",
    ):
        monkeypatch.setattr(f"qtod.server.{name}", FOR_EVER)


@pytest.fixture
def lamps(tmp_path):
    path = tmp_path / "lamps.csv"
    path.write_text(LAMPS)
    return path


@pytest.fixture
def scripted():
    return ScriptedEngine()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + FOR_EVER
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture
def serve(lamps, scripted):
    """Starts uvicorn on a thread, and gives a client of it."""
    with ExitStack() as stack:

        def start(*tables, engine=scripted, **options):
            service = Service(Config([str(table) for table in tables or [lamps]], **options), lambda: engine)
            listener = stack.enter_context(bind("127.0.0.1", 0))
            listener.listen()
            server = create_server(service)
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = stack.enter_context(Client(f"http://127.0.0.1:{listener.getsockname()[1]}"))
            client.service = service
            return client

        yield start
        scripted.open.set()


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def launch(lamps, model_folder):
    """Starts `qtod serve` as a process with the real model, and gives a client of it."""
    with ExitStack() as stack:

        def start():
            command = [sys.executable, "-m", "qtod", "serve", lamps, "--port", "0", "--model", model_folder]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            said = ""
            while not (found := re.search(r"Serving on (\S+)", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            client = stack.enter_context(Client(found[1]))
            client.process, client.welcome = process, said
            return client

        yield start


@pytest.fixture
def redis_server():
    """On a socket file, since another program could take a free port first. Its path must be short."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    with tempfile.TemporaryDirectory() as folder:
        command = ["redis-server", "--port", "0", "--unixsocket", f"{folder}/socket", "--save", "", "--dir", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert any("ready to accept" in line.lower() for line in process.stdout)
                process.url = f"unix://{folder}/socket"
                yield process
            finally:
                process.kill()
