"""Times `Conversation.send` for turns.py, in a process of its own so that its memory can be told apart.

python in_process.py TABLE [PYTORCH_MODEL]
"""

import json
import os
import sys
import time

from qtod import Assistant


def main(table: str, pytorch_model: str | None = None) -> None:
    if pytorch_model:
        from pytorch_engine import PyTorchEngine

        assistant = Assistant.from_table(table, model=PyTorchEngine(pytorch_model))
    else:
        assistant = Assistant.from_table(table, model=os.environ.get("QTOD_MODEL") or None)
    conversation = assistant.conversation()
    for message in map(str.strip, sys.stdin):
        if message == "/reset":
            conversation.reset()
            continue
        if pytorch_model:  # an assistant remembers the replies that it wrote, which the plain recipe does not
            conversation = Assistant(assistant.catalogs, assistant.engine).conversation(conversation.to_dict())
        started = time.perf_counter()
        reply = conversation.send(message)
        seconds = time.perf_counter() - started
        print(json.dumps({"text": reply.text, "seconds": seconds, "timings": reply.timings}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
