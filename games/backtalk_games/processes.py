"""Sharing a long run of games out among processes."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

TRIAL_SECONDS = 0.1
"""The first games are played here for so long. As many again make one parcel."""
WORTH_IT_SECONDS = 2.0
MOST_PROCESSES = 16


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer.
    Thread(target=wait, daemon=True).start()


def shared_out(play: Callable[[int], T], games: int, processes: int) -> Iterator[T]:
    """`play` of each number from 0, in order. It must be one that can be pickled."""
    start, played = perf_counter(), 0
    while played < games and (not played or perf_counter() - start < TRIAL_SECONDS):
        yield play(played)
        played += 1
    rest = range(played, games)
    if processes < 2 or (perf_counter() - start) / played * len(rest) < WORTH_IT_SECONDS:
        yield from map(play, rest)
        return
    pool = ProcessPoolExecutor(min(processes, MOST_PROCESSES), get_context("spawn"), _end_with_parent)
    try:
        yield from pool.map(play, rest, chunksize=max(played, games // 10_000))
    finally:
        pool.shutdown(cancel_futures=True)
