"""Appending a batch in one transaction."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta
from operator import attrgetter
from threading import RLock
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from backtalk import limits
from backtalk.db.bulk_insert import own_fields
from backtalk.db.cached_sql import Prepared, Statement, at_once
from backtalk.log.entries import Entry, Receipt, read_entry
from backtalk.log.writer import Writer
from backtalk.models import Event, Membership, Seat, Session
from backtalk.refusal import Refusal
from backtalk.sessions import Seats, seats_of

_queue = RLock()
_locked = Prepared(lambda pk: Session.with_hidden.select_for_update().filter(pk=pk).order_by())
_locked_in_study = Prepared(
    lambda study, pk: Session.objects.select_for_update().filter(study=study, pk=pk).order_by()
)
_with_key = Prepared(lambda session, key: Event.objects.filter(session=session, key=key).order_by())
_values = attrgetter(*own_fields(Session))


def _in_turn() -> AbstractContextManager[object]:
    """SQLite's waiting writers sleep and try again, which leaves the file idle and lets latecomers overtake.

    A caller inside a transaction has SQLite's lock already, so it must not wait for this one.
    """
    return _queue if connection.vendor == "sqlite" and not connection.in_atomic_block else nullcontext()


class _Batch(NamedTuple):
    entries: list[Entry | Receipt]
    now: datetime
    skew: timedelta


def _read(entries: Sequence[object], sent_at: datetime | None) -> _Batch:
    """All that can be checked before the session is locked."""
    if len(entries) > limits.BATCH_EVENTS:
        raise Refusal(f"Send up to {limits.BATCH_EVENTS:,} events at a time.", "too_large")
    limits.check_year(sent_at, "The sender's clock")
    now = timezone.now()
    return _Batch([read_entry(raw) for raw in entries], now, now - (sent_at or now))


def _open(lock: Statement, session: int, batch: _Batch) -> tuple[list[Session], list[Seat], dict[str, Event]]:
    """The locked session, if it is found. Then its seats, and by key the events that the batch names."""
    entries = (one for one in batch.entries if isinstance(one, Entry))
    keys = {key for one in entries for key in (one.key, one.corrects) if key}
    if len(keys) == 1:
        found, seats, known = at_once(lock, seats_of.given(session), _with_key.given(session, *keys))
    else:
        found, seats = at_once(lock, seats_of.given(session))
        known = list(Event.objects.order_by().filter(session=session, key__in=keys))
    return found, seats, {event.key: event for event in known}


def append(
    session: Session,
    entries: Sequence[object],
    member: Membership | None = None,
    *,
    author: str = "",
    sent_at: datetime | None = None,
    late: bool = False,
) -> list[Receipt]:
    """Store each entry (an Entry, or its JSON) once and in order. A refused one blocks none behind it.

    With a `member`, their role limits what they may write; with none, the caller vouches for the entries
    and may name an `author`. `sent_at` is the sender's clock at sending, from which its skew is taken.
    `late` flags the entries although the session still runs, as for answers that come after a reveal.
    """
    batch = _read(entries, sent_at)
    with _in_turn(), transaction.atomic():
        found, seats, known = _open(_locked.given(session.pk), session.pk, batch)
        if list(map(_values, found)) != [_values(session)]:
            session.refresh_from_db()
        if session.deleted:
            raise Refusal("This session has been deleted. A researcher can restore it.", "superseded")
        if session.superseded_at:
            raise Refusal("A later import has replaced this session.", "superseded")
        writer = Writer(session, member, author, batch.now, batch.skew, Seats(session, seats), known, late)
        return writer.write(batch.entries)


def append_by_id(
    member: Membership, session_id: int, entries: Sequence[object], sent_at: datetime | None = None
) -> tuple[Session, list[Receipt]]:
    """As `append`, for a caller that has not read the session yet, which saves it a query."""
    batch = _read(entries, sent_at)
    with _in_turn(), transaction.atomic():
        found, seats, known = _open(_locked_in_study.given(member.study_id, session_id), session_id, batch)
        for session in found:
            session.study = member.study
            writer = Writer(session, member, "", batch.now, batch.skew, Seats(session, seats), known)
            return session, writer.write(batch.entries)
    raise Refusal("The study has no such session.", "not_found")


def append_all(
    session: Session, entries: Sequence[object], member: Membership | None = None, *, author: str = ""
) -> list[Event]:
    """As `append`, but one refusal raises and stores nothing."""
    try:
        with transaction.atomic():
            receipts = append(session, entries, member, author=author)
            for receipt in receipts:
                if receipt.refusal:
                    raise receipt.refusal
    except Refusal:
        session.refresh_from_db()
        raise
    return [receipt.event for receipt in receipts if receipt.event]
