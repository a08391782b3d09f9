"""Time `qtod eval` batched and one prompt at a time, on the first dialogues of a corpus's dev split.

python benchmarks/batching.py CORPUS DIALOGUES DECODING
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from qtod.corpora import load_corpus
from qtod.evaluation import journal
from qtod.evaluation.benchmark import Benchmark
from qtod.evaluation.pipeline import Setup
from qtod.generation import load_engine

if __name__ == "__main__":
    benchmark = Benchmark(load_corpus(Path(sys.argv[1])), "dev", int(sys.argv[2]))
    engine = load_engine(os.environ.get("QTOD_MODEL"))
    benchmark.favour  # noqa: B018 (learnt once, so that the first run does not pay for it)
    for size in (journal._BATCH, 1):
        journal._BATCH = size
        with tempfile.TemporaryDirectory() as os.environ["QTOD_CACHE"]:  # or the journal would answer the second run
            started = time.perf_counter()
            turns = len(benchmark.run(engine, Setup(decoding=sys.argv[3])).replies)
            print(f"batches of {journal._BATCH}: {turns} turns in {time.perf_counter() - started:.1f} s")
