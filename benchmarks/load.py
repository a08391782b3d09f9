"""Measure `qtod serve` under load, on loopback, and print the figures as JSON.

    python benchmarks/load.py products.csv --baseline "qtod chat products.csv --json"

The baseline is any command that reads a message a line and prints a JSON object a line, and takes "/reset". It, the
server and the clients all inherit this process's cores, so `taskset` in front of this script sets them for all.
"""

import argparse
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

import psutil

from qtod.grounding import phrases
from qtod.server.live.private import looks_private
from qtod.suggestions import suggestions
from qtod.tables import read_table

TIMEOUT_SECONDS = 30
TURNS_A_DIALOGUE = 4

Dialogue = list[str]


class Turn(NamedTuple):
    status: int | str
    seconds: float
    body: dict[str, Any]


class Client(HTTPConnection):
    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port, timeout=TIMEOUT_SECONDS)

    def post(self, path: str, body: object = None) -> Turn:
        started = time.perf_counter()
        try:
            self.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
            response = self.getresponse()
            status, answer = response.status, json.loads(response.read())
        except (OSError, HTTPException, ValueError) as error:
            self.close()
            return Turn(type(error).__name__, time.perf_counter() - started, {})
        return Turn(status, time.perf_counter() - started, answer)

    def start(self) -> str:
        return f"/v1/conversations/{self.post('/v1/conversations').body.get('id')}/messages"


def dialogues(source: str, turns: int, seed: int) -> list[Dialogue]:
    """Each has a search, a row by its name, and follow-ups whose answers depend on that dialogue alone."""
    table, rng = read_table(source), random.Random(seed)
    columns = [c for c in table.columns if c != table.naming and not c.identifier and not looks_private(c.header)]
    openers, made = suggestions(table), []
    for _ in range(-(-turns // TURNS_A_DIALOGUE)):
        name = phrases.name(table, rng.randrange(len(table)))
        first, second, third = (phrases.label(rng.choice(columns)) for _ in range(3))
        value = table.cells[rng.randrange(len(table)), (column := rng.choice(columns)).header]
        search = f"anything with {phrases.label(column)} {value[:40]}?" if value else rng.choice(openers)
        made.append([search, f"what is the {first} of {name}?", f"and its {second}?", f"what about its {third}?"])
    return made


def talk(port: int, dialogue: Dialogue) -> list[Turn]:
    with closing(Client(port)) as client:
        path = client.start()
        return [client.post(path, {"text": message}) for message in dialogue]


def run(port: int, script: Sequence[Dialogue], clients: int) -> tuple[list[Turn], float]:
    """Every turn, in the script's order, and the turns a second."""
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        turns = [turn for turns in pool.map(lambda dialogue: talk(port, dialogue), script) for turn in turns]
    return turns, round(sum(turn.status == 200 for turn in turns) / (time.perf_counter() - started), 2)


def summary(turns: Sequence[Turn]) -> dict[str, Any]:
    times = sorted(round(1000 * turn.seconds, 1) for turn in turns) or [0]
    spread = {"p50_ms": times[len(times) // 2], "p95_ms": times[len(times) * 95 // 100], "max_ms": times[-1]}
    return {"statuses": dict(Counter(str(turn.status) for turn in turns)), **spread}


def throughput(port: int, script: Sequence[Dialogue], clients: int) -> dict[str, Any]:
    """The crowd goes first, so that it gains nothing from the replies that the server remembers."""
    crowd, crowd_rate = run(port, script, clients)
    alone, alone_rate = run(port, script, 1)
    pairs = list(zip(crowd, alone, strict=True))
    follow_ups = [pair for at, pair in enumerate(pairs) if at % TURNS_A_DIALOGUE >= 2]
    inside = [(turn.seconds, turn.body["timings"]["total"]) for turn in alone if turn.status == 200]
    return {
        "together": {"clients": clients, "turns_a_second": crowd_rate, **summary(crowd)},
        "alone": {"turns_a_second": alone_rate, **summary(alone)},
        "follow_ups_that_name_a_row": sum(bool(one.body.get("ids")) for _, one in follow_ups),
        # The same query giving other rows can only come of another conversation's state.
        "crossed": sum(
            a.body.get("query") == b.body.get("query") and a.body.get("ids") != b.body.get("ids") for a, b in follow_ups
        ),
        "queries_that_differ": sum(a.body.get("query") != b.body.get("query") for a, b in pairs),
        "http_added_ms": round(1000 * statistics.mean(whole - turn for whole, turn in inside), 2),
        "http_added_percent": round(100 * (sum(whole for whole, _ in inside) / sum(turn for _, turn in inside) - 1), 1),
    }


def memory(port: int, pid: int, script: Sequence[Dialogue], clients: int) -> dict[str, Any]:
    """Resident megabytes after each tenth of the turns."""
    step, statuses, resident = -(-len(script) // 10), Counter[str](), {}
    for start in range(0, len(script), step):
        statuses.update(str(turn.status) for turn in run(port, script[start : start + step], clients)[0])
        resident[statuses.total()] = round(psutil.Process(pid).memory_info().rss / 1e6)
    return {"statuses": dict(statuses), "resident_mb_by_turn": resident}


def overload(port: int, script: Sequence[Dialogue]) -> dict[str, Any]:
    """One message from each dialogue, all at the same moment."""
    with closing(Client(port)) as client:
        paths = [client.start() for _ in script]
    together = threading.Barrier(len(script))

    def send(path: str, dialogue: Dialogue) -> Turn:
        with closing(Client(port)) as client:
            together.wait(TIMEOUT_SECONDS)
            return client.post(path, {"text": dialogue[0]})

    with ThreadPoolExecutor(len(script)) as pool:
        turns = list(pool.map(send, paths, script))
    answered, others = [t for t in turns if t.status == 200], [t for t in turns if t.status != 200]
    return {"answered": summary(answered), "not_answered": summary(others)}


def baseline(command: str, script: Sequence[Dialogue], warm_up: Dialogue) -> float:
    """Turns a second, once it has loaded."""
    with subprocess.Popen(shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        ends = []
        for dialogue in (warm_up, *script):
            for message in dialogue:
                print(message, file=process.stdin, flush=True)
                json.loads(process.stdout.readline())
            print("/reset", file=process.stdin, flush=True)
            ends.append(time.perf_counter())
    return round(sum(map(len, script)) / (ends[-1] - ends[0]), 2)


@contextmanager
def serving(arguments: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The port and process id of a server with an empty data folder."""
    command = [sys.executable, "-m", "qtod", "serve", *arguments, "--host", "127.0.0.1", "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as data,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"QTOD_DATA": data}) as process,
    ):
        assert process.stderr
        try:
            for line in process.stderr:
                sys.stderr.write(line)
                if found := re.match(r"Serving on http://127\.0\.0\.1:(\d+)", line):
                    threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
                    yield int(found[1]), process.pid
                    return
            sys.exit("The server did not start.")
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table")
    parser.add_argument("--baseline", metavar="COMMAND")
    parser.add_argument("--serve", default="", metavar="OPTIONS", help='for the server, as in --serve="--queue 8"')
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--turns", type=int, default=512, help="for the throughput")
    parser.add_argument("--baseline-turns", type=int, default=128, help="the first of the same turns")
    parser.add_argument("--memory-turns", type=int, default=5000, help="0 skips it")
    parser.add_argument("--burst", type=int, default=300, help="messages at once, for the overload; 0 skips it")
    options = parser.parse_args()

    (warm_up,), script = dialogues(options.table, 1, seed=0), dialogues(options.table, options.turns, seed=1)
    with serving([options.table, *shlex.split(options.serve)]) as (port, pid):
        talk(port, warm_up)
        figures = throughput(port, script, options.clients)
        if options.memory_turns:
            figures["memory"] = memory(port, pid, dialogues(options.table, options.memory_turns, 2), options.clients)
        if options.burst:
            figures["overload"] = overload(port, dialogues(options.table, options.burst * TURNS_A_DIALOGUE, 3))
    if options.baseline:
        rate = baseline(options.baseline, script[: max(1, options.baseline_turns // TURNS_A_DIALOGUE)], warm_up)
        figures["baseline_turns_a_second"] = rate
        figures["speed_up"] = round(figures["together"]["turns_a_second"] / rate, 2)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
