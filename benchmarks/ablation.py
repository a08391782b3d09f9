"""`qtod chat TABLE --json` with one mechanism of the query step switched off, for a conversation runner to score.

python benchmarks/ablation.py MECHANISM TABLE
"""

import sys

from qtod import cli
from qtod.understanding import context, interpreter, tidying


def unchanged(request, *_):
    return request


SWITCHES = {
    "hints": lambda: setattr(context.Context, "hints", lambda self: []),
    "tracing": lambda: setattr(interpreter, "traced", unchanged),
    "retyping": lambda: vars(tidying).update(as_typed=unchanged, target_as_typed=unchanged),
    "tidying": lambda: setattr(interpreter, "tidied", unchanged),
    "follow-ups": lambda: setattr(interpreter, "followed_up", unchanged),
    "rivals": lambda: setattr(interpreter, "_or_better", unchanged),
    "second beam": lambda: setattr(interpreter, "_GRAVE", float("inf")),
    "completion": lambda: setattr(interpreter, "completed", unchanged),
    "hedging": lambda: setattr(interpreter, "hedged", unchanged),
}

if __name__ == "__main__":
    _, mechanism, table = sys.argv
    SWITCHES[mechanism]()
    sys.argv[1:] = ["chat", table, "--json"]
    cli.main()
