"""Joins the calls that several threads make at once into batches, without making a lone call wait."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """While one batch runs, later calls queue up; the first of them then runs them all."""

    def __init__(self, run: Callable[[list[Item]], list[Result]]) -> None:
        self._run = run
        self._changed = threading.Condition()
        self._waiting: list[tuple[Item, Future[Result]]] = []
        self._busy = False

    def __call__(self, item: Item) -> Result:
        answer: Future[Result] = Future()
        with self._changed:
            self._waiting.append((item, answer))
            self._changed.wait_for(lambda: answer.done() or not self._busy)
            if answer.done():
                return answer.result()
            batch, self._waiting, self._busy = self._waiting, [], True
        try:
            for (_, future), result in zip(batch, self._run([queued for queued, _ in batch]), strict=True):
                future.set_result(result)
        except BaseException as error:  # Ctrl-C too, or the other callers would wait for ever
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
        return answer.result()
