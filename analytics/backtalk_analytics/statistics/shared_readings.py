"""Readings of a log that several summaries start from, each made once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from backtalk.records import SessionRecord

T = TypeVar("T")

_open: ContextVar[tuple[SessionRecord, dict[object, Any]] | None] = ContextVar("log", default=None)


@contextmanager
def one_log(session: SessionRecord) -> Iterator[None]:
    """Inside, a shared reader that is given this session, or a part of its log, reads this record."""
    token = _open.set((session, {}))
    try:
        yield
    finally:
        _open.reset(token)


def shared(read: Callable[[SessionRecord], T]) -> Callable[[SessionRecord], T]:
    """For a reader whose result nobody changes."""

    @wraps(read)
    def once(session: SessionRecord) -> T:
        if (opened := _open.get()) is None or opened[0].seats is not session.seats:
            return read(session)
        whole, made = opened
        if read not in made:
            made[read] = read(whole)
        return cast(T, made[read])

    return once
