"""A few warm sandboxes, which keep their last sketches ground, so that a step of play starts no process."""

import json
import os
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from queue import LifoQueue
from typing import Any

from backtalk_games.sketches.language import Sketch
from backtalk_games.sketches.sandbox import Child, Crashed, Limits, OutOfMemory
from backtalk_games.slow_work import result_of

LIMITS = Limits(seconds=5, megabytes=500)
SIZES = {"play": 2, "design": 1}
"""Designers' drafts have their own pool, so that an endless one keeps no tester waiting."""


class Pool:
    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size, "sketch")
        # Last in, first out: a second child starts only when two calls overlap.
        self._idle: LifoQueue[Child | None] = LifoQueue()
        for _ in range(size):
            self._idle.put(None)

    def ask(self, function: str, sketch: Sketch, **arguments: Any) -> Any:
        """As `sandbox.run`, for a function whose result depends on its arguments alone."""

        def begin() -> Future[Any]:
            return self._threads.submit(self._call, function, sketch, arguments)

        return result_of(json.dumps([function, vars(sketch), arguments]), begin)

    def _call(self, function: str, sketch: Sketch, arguments: dict[str, Any]) -> Any:
        child = self._idle.get()
        try:
            if child:
                try:
                    return child.call(function, sketch, arguments, LIMITS)
                except (Crashed, OutOfMemory):
                    pass  # It may have been killed while idle, or be full of earlier sketches.
                finally:
                    child = child if child.alive else None
            child = Child()
            return child.call(function, sketch, arguments, LIMITS)
        finally:
            self._idle.put(child if child and child.alive else None)


def pool(purpose: str) -> Pool:
    # A forked worker must not share its parent's pipes.
    return _pools(os.getpid())[purpose]


@cache
def _pools(process: int) -> dict[str, Pool]:
    return {purpose: Pool(size) for purpose, size in SIZES.items()}
