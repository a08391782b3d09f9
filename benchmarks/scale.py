"""Measure indexing, start-up and turns on invented product tables of growing size, and print Markdown.

The tables and their indexes go in a temporary folder (TMPDIR moves it). The exit status is 1 if a count is wrong.
QTOD_MODEL and QTOD_THREADS choose the model and its threads.
"""

import json
import os
import sys
import tempfile
from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from statistics import median

import measure
from measure import QTOD, Program, Result, milliseconds, percentile

from qtod.generation.models import converted_folder

QUESTION = "any red lamps under 50?"
CONVERSATIONS = [
    ["show me red lamps", "only the ones under 100", "which is the cheapest?", "what is its rating?"],
    ["do you have an oak desk?", "any others?", "how much is the second one?", "thanks"],
    ["how many blue tents are there?", "which has the highest rating?", "what about green ones?"],
    ["I want a kettle from Belvik or Corwyn", "not steel", "any wool blankts in stock?", "do you sell pianos?"],
]


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1000, 100_000, 1_000_000], help="numbers of rows")
    parser.add_argument("--baseline-rows", type=int, default=1_000_000, help="the largest table the baseline gets")
    parser.add_argument("--repeats", type=int, default=3, help="runs of `qtod ask` for each size")
    parser.add_argument("--limit", type=int, help="play only the first N conversations")
    options = parser.parse_args()

    os.environ["QTOD_MODEL"] = str(converted_folder(os.environ.get("QTOD_MODEL") or None))
    measure.print_machine()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QTOD_CACHE"] = str(Path(folder, "cache"))
        tables = {rows: Path(folder, str(rows), "products.csv") for rows in sorted(options.sizes)}
        builds = [build(rows, table) for rows, table in tables.items()]
        measure.print_table("Building the index", builds)
        measure.print_table("One question, start to exit, warm cache", [ask(*each, options) for each in tables.items()])
        measure.print_table("A turn", turns(tables, options.limit))
    if any(row["wrong counts"] != "none" for row in builds):
        sys.exit(1)


def build(rows: int, table: Path) -> dict[str, object]:
    table.parent.mkdir()
    counts = json.loads(measure.run([sys.executable, Path(__file__).with_name("products.py"), str(rows), table]).output)
    built = measure.run([*QTOD, "search", table, "count", "--json"])
    stored = json.loads(measure.run([*QTOD, "cache", "list", "--json"]).output.splitlines()[-1])
    wrong = [
        f"{query}: {total}, not {expected}"
        for query, expected in counts.items()
        if (total := json.loads(measure.run([*QTOD, "search", table, query, "--json"]).output)["total"]) != expected
    ]
    return {
        "rows": f"{rows:,}",
        "CSV MB": f"{table.stat().st_size / 1e6:,.1f}",
        "seconds": f"{built.seconds:.1f}",
        "µs a row": f"{built.seconds / rows * 1e6:,.0f}",
        "peak MB": f"{built.megabytes:,.0f}",
        "cache MB": f"{stored['size'] / 1e6:,.1f}",
        "counts checked": len(counts),
        "wrong counts": ", ".join(wrong) or "none",
    }


def ask(rows: int, table: Path, options: Namespace) -> dict[str, object]:
    runs = defaultdict(list)
    for _ in range(options.repeats):
        runs["qtod ask"].append(measure.run([*QTOD, "ask", table, QUESTION]))
        if options.baseline and rows <= options.baseline_rows:
            runs["baseline"].append(measure.run(measure.baseline_command(options.baseline, table), QUESTION + "\n"))
    row: dict[str, object] = {"rows": f"{rows:,}"}
    for name, each in runs.items():
        row[f"{name}, median seconds"] = f"{median(run.seconds for run in each):.2f}"
        row[f"{name}, peak MB"] = f"{max(run.megabytes for run in each):,.0f}"
    return row


def turns(tables: dict[int, Path], limit: int | None) -> list[dict[str, object]]:
    programs = {f"{rows:,}": Program([*QTOD, "chat", table, "--json"]) for rows, table in tables.items()}
    results = {rows: Result() for rows in programs}
    measure.play(programs, CONVERSATIONS[:limit], results)
    smallest = next(iter(results.values()))
    return [
        {
            "rows": rows,
            "turns": len(result.seconds),
            "p50 ms": milliseconds(result.seconds, 0.5),
            "p95 ms": milliseconds(result.seconds, 0.95),
            "p50 over the smallest": f"{percentile(result.seconds, 0.5) / percentile(smallest.seconds, 0.5):.2f}x",
            "retrieval p50 ms": milliseconds(result.steps["retrieval"], 0.5),
            "retrieval p95 ms": milliseconds(result.steps["retrieval"], 0.95),
            "peak MB": f"{result.megabytes:,.0f}",
        }
        for rows, result in results.items()
    ]


if __name__ == "__main__":
    main()
