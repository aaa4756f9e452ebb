"""Reading the database as it is at one moment, while live tables go on writing to it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from django.db import connection

from backtalk.stored import one_moment


def long_moment() -> AbstractContextManager[None]:
    """As `one_moment`, for reading that takes seconds. Nothing inside may write."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return one_moment()
    return _sqlite_snapshot()


@contextmanager
def _sqlite_snapshot() -> Iterator[None]:
    """Points this thread's queries at a connection that only reads."""
    [journal] = connection.cursor().execute("PRAGMA journal_mode").fetchone()
    live, parameters = connection.connection, connection.get_connection_params()
    # Without a write-ahead log any reader holds up writers, so it reads a copy, and they wait only for the
    # copying. SQLite keeps a database with no name in a file that goes with its connection, also in a crash.
    copied = journal != "wal"
    with closing(connection.get_new_connection(parameters | ({"database": ""} if copied else {}))) as reader:
        if copied:
            with connection.wrap_database_errors:
                live.backup(reader)
        reader.executescript("PRAGMA query_only=ON; BEGIN DEFERRED")
        connection.connection = reader
        try:
            yield
        finally:
            connection.connection = live
