"""A `qtod serve` of the benchmark's own, on a free loopback port, spoken to over one kept-alive connection."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from http.client import HTTPConnection
from pathlib import Path

from measure import QTOD, Answer, Program, wait_for_peak


class Server(Program):
    def __init__(self, table: Path) -> None:
        self._data = tempfile.TemporaryDirectory()
        environment = os.environ | {"QTOD_DATA": self._data.name, "QTOD_REDIS": ""}
        command = [*QTOD, "serve", str(table), "--port", "0"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=environment)
        self._connection = HTTPConnection("127.0.0.1", self._port())
        threading.Thread(target=sys.stderr.writelines, args=[self.process.stderr], daemon=True).start()
        self._conversation = ""

    def send(self, message: str) -> Answer:
        if not self._conversation:
            self.reset()
        return self._post(f"/v1/conversations/{self._conversation}/messages", {"text": message})

    def reset(self) -> None:
        self._conversation = self._post("/v1/conversations", {})["id"]

    def close(self) -> float:
        self._connection.close()
        os.kill(self.process.pid, signal.SIGINT)
        megabytes = wait_for_peak(self.process)
        self._data.cleanup()
        return megabytes

    def _port(self) -> int:
        line = ""
        for line in self.process.stderr or ():
            if address := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                return int(address[1])
        sys.exit(f"the server did not start: {line}")

    def _post(self, path: str, body: dict[str, str]) -> Answer:
        self._connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        answer = dict(json.load(response))
        if response.status >= 400:
            sys.exit(f"the server answered {response.status}: {answer}")
        return answer
