"""Lets an engine wait for slow work, such as another process, without its caller holding a lock meanwhile."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")

LOCKED_WAIT_SECONDS = 0.05


@dataclass
class _Attempts:
    """The tries at one transaction: the work that they have begun, and how long this one may still wait."""

    seconds_left: float = 0.0
    begun: dict[Hashable, Future[Any]] = field(default_factory=dict)


class _Slow(BaseException):
    """Not an Exception, so that nothing on its way out takes it for a fault."""


_attempts: ContextVar[_Attempts | None] = ContextVar("attempts", default=None)


def result_of(key: Hashable, begin: Callable[[], Future[T]]) -> T:
    """The result of some work. The same key must always mean the same result."""
    if (attempts := _attempts.get()) is None:
        return begin().result()
    if key not in attempts.begun:
        attempts.begun[key] = begin()
    work: Future[T] = attempts.begun[key]
    start = monotonic()
    if not wait([work], max(0.0, attempts.seconds_left)).done:
        raise _Slow
    attempts.seconds_left -= monotonic() - start
    return work.result()


def retry_after_slow_work(attempt: Callable[[], T]) -> T:
    """Run a transaction. If it would wait long for `result_of`, it is undone, and run again once the result is in."""
    if _attempts.get():
        return attempt()
    attempts = _Attempts()
    token = _attempts.set(attempts)
    try:
        while True:
            attempts.seconds_left = LOCKED_WAIT_SECONDS
            try:
                return attempt()
            except _Slow:
                wait(attempts.begun.values())
    finally:
        _attempts.reset(token)
