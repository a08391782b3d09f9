"""What both benchmarks need: programs to talk to, their peak memory, and Markdown. Linux and macOS only."""

import argparse
import json
import os
import platform
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

QTOD = [sys.executable, "-m", "qtod"]
STEPS = ("query", "retrieval", "reply")
_SETTLE_SECONDS = 0.25  # a model's threads spin for a while after a turn, and would slow the next system

Answer = dict[str, Any]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


@dataclass
class Result:
    seconds: list[float] = field(default_factory=list)
    steps: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    megabytes: float = 0


class Program:
    """Any program that speaks `qtod chat --json`. It may report the "seconds" of a turn itself."""

    def __init__(self, command: Sequence[str | Path]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def send(self, message: str) -> Answer:
        print(" ".join(message.split()), file=self.process.stdin, flush=True)
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            sys.exit(f"{self.process.args!r} ended without a reply")
        return dict(json.loads(line))

    def reset(self) -> None:
        print("/reset", file=self.process.stdin, flush=True)

    def close(self) -> float:
        """Its peak memory, in MB."""
        assert self.process.stdin
        self.process.stdin.close()
        return wait_for_peak(self.process)


def play(
    programs: Mapping[str, Program], conversations: Iterable[Sequence[str]], results: Mapping[str, Result]
) -> None:
    """Each message goes to every program in turn, and the order rotates, so that noise hits all alike."""
    order = list(programs)
    try:
        for program in programs.values():
            program.send("hello")  # start-up is not a turn
        for messages in conversations:
            for program in programs.values():
                program.reset()
            for message in messages:
                order.append(order.pop(0))
                for name in order:
                    _time_turn(programs[name], message, results[name])
    finally:
        for name, program in programs.items():
            results[name].megabytes = max(results[name].megabytes, program.close())


def _time_turn(program: Program, message: str, result: Result) -> None:
    time.sleep(_SETTLE_SECONDS)
    started = time.perf_counter()
    answer = program.send(message)
    result.seconds.append(answer.get("seconds", time.perf_counter() - started))
    for step, seconds in answer.get("timings", {}).items():
        result.steps[step].append(seconds)


def run(command: Sequence[str | Path], stdin: str = "") -> Run:
    """From start to exit."""
    started = time.perf_counter()
    process = Program(command).process
    assert process.stdin and process.stdout
    with process.stdin:
        process.stdin.write(stdin)
    output = process.stdout.read()
    megabytes = wait_for_peak(process)
    if process.returncode:
        sys.exit(f"{command} failed with status {process.returncode}")
    return Run(time.perf_counter() - started, megabytes, output)


def wait_for_peak(process: subprocess.Popen[str]) -> float:
    """Resident MB. A child's figure starts from its parent's, so the benchmarks import nothing large themselves."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("--baseline", metavar="'COMMAND {}'", help="any `chat --json` program; {} is the table")
    return arguments


def baseline_command(template: str, table: Path) -> list[str]:
    return [word.replace("{}", str(table)) for word in shlex.split(template)]


def percentile(values: Sequence[float], share: float) -> float:
    """Interpolated between the two nearest ranks."""
    ranked = sorted(values)
    below, part = divmod(share * (len(ranked) - 1), 1)
    return ranked[int(below)] * (1 - part) + ranked[min(int(below) + 1, len(ranked) - 1)] * part


def milliseconds(values: Sequence[float], share: float) -> str:
    return f"{percentile(values, share) * 1000:,.0f}" if values else ""


def print_table(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    headers = list(dict.fromkeys(header for row in rows for header in row))
    print(f"## {title}\n")
    for cells in (headers, ["---"] * len(headers), *([row.get(header, "") for header in headers] for row in rows)):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)


def print_machine() -> None:
    from qtod.generation.cores import thread_count

    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    processor = names[0].partition(": ")[2] if names else platform.machine()
    print(f"{processor}, {platform.system()}, Python {platform.python_version()}, model threads: {thread_count()}.\n")
