"""Threads for the slow work, behind a short queue, so that overload is refused instead of timing out."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from qtod.server.config import MAX_WAIT_SECONDS
from qtod.server.errors import Refusal

Result = TypeVar("Result")

_BUSY = "the server is busy; try again in a moment"


class Workers:
    def __init__(self, threads: int, queue: int, max_wait: float = MAX_WAIT_SECONDS) -> None:
        self._pool = ThreadPoolExecutor(threads, "qtod-worker")
        self._queue, self._max_wait = queue, max_wait
        self.taken = 0  # only the event loop's thread changes it

    async def run(self, work: Callable[[], Result]) -> Result:
        if self.taken >= self._queue:
            raise Refusal(503, _BUSY, retry_seconds=1)
        self.taken += 1
        try:
            job = self._pool.submit(work)
            done = asyncio.wrap_future(job)
            await asyncio.wait([done], timeout=self._max_wait)
            if job.cancel():  # which it can only be while it waits
                raise Refusal(503, _BUSY, retry_seconds=1)
            return await done
        finally:
            self.taken -= 1
