"""Readings of a log that several summaries start from, each made once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from backtalk.records import SessionRecord

T = TypeVar("T")

_made: ContextVar[dict[tuple[object, str], Any] | None] = ContextVar("readings", default=None)


@contextmanager
def one_log() -> Iterator[None]:
    """Inside, a session stays as it is, and its record always has the kinds of event that a reader needs."""
    token = _made.set({})
    try:
        yield
    finally:
        _made.reset(token)


def shared(read: Callable[[SessionRecord], T]) -> Callable[[SessionRecord], T]:
    """For a reader whose result nobody changes."""

    @wraps(read)
    def once(session: SessionRecord) -> T:
        if (made := _made.get()) is None:
            return read(session)
        if (read, session.key) not in made:
            made[read, session.key] = read(session)
        return cast(T, made[read, session.key])

    return once
