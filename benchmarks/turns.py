"""Time a turn through the command line, Python and HTTP in one run, and print Markdown.

A conversations file has one JSON object a line: {"table": "bikes.csv", "turns": [{"user": "any red ones?"}]}.
QTOD_MODEL and QTOD_THREADS choose the model and its threads.
"""

import json
import sys
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

import measure
from measure import QTOD, STEPS, Program, Result, milliseconds, percentile
from over_http import Server

INTERFACES = ("cli", "python", "http")
IN_PROCESS = [sys.executable, str(Path(__file__).with_name("in_process.py"))]


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("conversations", type=Path, nargs="+")
    parser.add_argument("--tables", type=Path, help="the tables' folder; default: tables/ beside each file")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--pytorch", nargs="?", const="base", metavar="MODEL", help="also run this unconverted model")
    parser.add_argument("--limit", type=int, help="play only the first N conversations of each file")
    options = parser.parse_args()

    results: dict[str, Result] = defaultdict(Result)
    for table, conversations in read_conversations(options).items():
        measure.run([*QTOD, "chat", table, "--json"])  # so that no peak includes converting or indexing
        measure.play(start_programs(table, options), conversations, results)
    measure.print_machine()
    measure.print_table("A turn", [summary(name, result, results.get("baseline")) for name, result in results.items()])
    stepped = {name: result for name, result in results.items() if result.steps}
    measure.print_table("By step, in ms (p50 / p95)", [breakdown(*entry) for entry in stepped.items()])


def read_conversations(options: Namespace) -> dict[Path, list[list[str]]]:
    by_table = defaultdict(list)
    for path in options.conversations:
        lines = [line for line in path.read_bytes().splitlines() if line.strip()]
        for case in map(json.loads, lines[: options.limit]):
            table = (options.tables or path.parent / "tables") / case["table"]
            by_table[table].append([turn["user"] for turn in case["turns"]])
    return by_table


def start_programs(table: Path, options: Namespace) -> dict[str, Program]:
    programs = {}
    if "cli" in options.interfaces:
        programs["command line"] = Program([*QTOD, "chat", table, "--json"])
    if "python" in options.interfaces:
        programs["Python"] = Program([*IN_PROCESS, table])
    if options.baseline:
        programs["baseline"] = Program(measure.baseline_command(options.baseline, table))
    if options.pytorch:
        programs["PyTorch, float32, beam 4"] = Program([*IN_PROCESS, table, options.pytorch])
    if "http" in options.interfaces:
        programs["HTTP"] = Server(table)
    return programs


def summary(name: str, result: Result, baseline: Result | None) -> dict[str, object]:
    row: dict[str, object] = {"system": name, "turns": len(result.seconds)}
    for label, share in (("p50", 0.5), ("p95", 0.95)):
        row[f"{label} ms"] = milliseconds(result.seconds, share)
        if baseline:
            row[f"{label} speed-up"] = f"{percentile(baseline.seconds, share) / percentile(result.seconds, share):.2f}x"
    return row | {"peak MB": f"{result.megabytes:,.0f}"}


def breakdown(name: str, result: Result) -> dict[str, object]:
    steps = {step: result.steps[step] for step in STEPS}
    steps["interface"] = [whole - inner for whole, inner in zip(result.seconds, result.steps["total"], strict=False)]
    return {"system": name} | {
        step: f"{milliseconds(seconds, 0.5)} / {milliseconds(seconds, 0.95)}" for step, seconds in steps.items()
    }


if __name__ == "__main__":
    main()
