"""Starting a session, and changing what is known about it and its seats."""

import secrets
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from backtalk import limits
from backtalk.db.cached_sql import Prepared
from backtalk.db.rows import count_players, seat_row
from backtalk.models import Participant, RuleVersion, Seat, Session, Study
from backtalk.payloads import ResultData, SeatChangeData
from backtalk.records import CUSTOM_PREFIX, WITHDRAWN, SeatKind, SeatRecord, folded
from backtalk.refusal import Refusal, quoted
from backtalk.studies import lock_study, mark_changed
from backtalk.studies.tombstones import find_tombstone


def find_participant(study: Study, pseudonym: str | None) -> Participant | None:
    if not pseudonym:
        return None
    if participant := study.participants.filter(pseudonym=pseudonym).first():
        return participant
    # Not `iexact`: SQLite knows the letter case of ASCII alone.
    for pk, spelling in study.participants.values_list("pk", "pseudonym"):
        if folded(spelling) == folded(pseudonym):
            return study.participants.get(pk=pk)
    if tombstone := find_tombstone(study, pseudonym):
        if tombstone.kept:
            return tombstone.kept
        raise Refusal("That participant has withdrawn from the study.", "withdrawn")
    raise Refusal(
        f"This study has no participant {quoted(pseudonym)}. Add them first.", "unknown_participant"
    )


@transaction.atomic
def start_session(
    version: RuleVersion, seats: Sequence[SeatRecord], key: str = "", **details: Any
) -> Session:
    """`details` are fields of Session. The rule version is frozen from here on."""
    study = version.game.study
    lock_study(study)
    key = " ".join(key.split()) or f"{timezone.localdate():%Y-%m-%d}-{secrets.token_hex(3)}"
    if study.sessions.filter(key=key).exists():
        raise Refusal(f"There is already a session {quoted(key)}.", "exists")
    if Session.with_hidden.filter(study=study, key=key, batch=None, deleted=True).exists():
        raise Refusal(f"A deleted session is called {quoted(key)}. Restore it, or use another key.", "exists")
    limits.check_year(details.setdefault("played_at", timezone.now()), "The session")
    session = Session.objects.create(study=study, version=version, key=key, **details)
    add_seats(session, seats)
    return session


@transaction.atomic
def add_seats(session: Session, seats: Sequence[SeatRecord]) -> list[Seat]:
    check_unlocked(Session.objects.select_for_update().get(pk=session.pk))
    taken = {folded(name) for name in session.seats.values_list("name", flat=True)}
    if len(taken) + len(seats) > limits.SEATS:
        raise Refusal(f"A session can have up to {limits.SEATS:,} seats.", "too_large")
    rows = []
    for seat in seats:
        if folded(seat.name) in taken:
            raise Refusal(f"Two seats are called {quoted(seat.name)}. Give each its own name.", "exists")
        taken.add(folded(seat.name))
        rows.append(seat_row(session, seat, find_participant(session.study, seat.participant)))
    Seat.objects.bulk_create(rows)
    edit_session(session, players=F("players") + count_players(seats))
    return rows


@transaction.atomic
def edit_session(session: Session, **details: Any) -> None:
    """Change what describes a session, such as its note or group. What happened in it goes in the log.

    It passes a lock, so that Backtalk's own bookkeeping never stops a later game or loses a late entry.
    """
    Session.objects.filter(pk=session.pk).update(revision=F("revision") + 1, **details)
    session.refresh_from_db()
    if not session.running:
        mark_changed(session.study)


@transaction.atomic
def amend_session(session: Session, **details: Any) -> None:
    """As `edit_session`, for a change that a member asks for."""
    limits.check_year(details.get("played_at"), "The session")
    check_unlocked(stored := Session.objects.select_for_update().get(pk=session.pk))
    edited = {name for name, value in details.items() if name != "fields" and value != getattr(stored, name)}
    custom = details.get("fields", stored.fields).items() ^ stored.fields.items()
    if edited := edited | {CUSTOM_PREFIX + name for name, _ in custom}:
        details |= {"edited": sorted({*stored.edited, *edited}), "edited_at": timezone.now()}
    edit_session(session, **details)


def check_unlocked(session: Session) -> None:
    if session.locked:
        raise Refusal(
            f"Session {quoted(session.key)} is locked. A researcher can unlock it on its page.", "locked"
        )


seats_of = Prepared(lambda session: Seat.objects.filter(session=session))


class Seats:
    """A session's seats, found by name however it is typed."""

    def __init__(self, session: Session, rows: Sequence[Seat] | None = None) -> None:
        self.by_name = {folded(seat.name): seat for seat in (seats_of(session.pk) if rows is None else rows)}
        for seat in self.by_name.values():
            seat.session = session

    def find(self, name: str) -> Seat:
        if seat := self.by_name.get(folded(name)):
            return seat
        raise Refusal(f"This session has no seat {quoted(name)}.", "unknown_seat")


def change_seats(
    session: Session, changes: Sequence[tuple[Seat, SeatChangeData]]
) -> dict[str, dict[str, Any]]:
    """Apply all the changes or none, and return the values that they replaced, by seat."""
    people = [find_participant(session.study, change.participant) for _, change in changes]
    was: dict[str, dict[str, Any]] = {}
    for (seat, change), participant in zip(changes, people, strict=True):
        values = change.model_dump(mode="json", exclude_unset=True)
        was[seat.name] = {name: getattr(seat, name) for name in values}
        if "participant" in values:
            nobody = WITHDRAWN if seat.withdrawn else None
            was[seat.name]["participant"] = seat.participant.pseudonym if seat.participant else nobody
            values["participant"] = participant
        for name, value in values.items():
            setattr(seat, name, value)
        seat.save()
    session.players = session.seats.exclude(kind=SeatKind.NPC).count()
    return was


def apply_result(session: Session, seats: Seats, result: ResultData) -> dict[str, Any]:
    """End the session, and return the values that the result replaced. The caller saves the session."""
    changes = [(seats.find(name), change) for name, change in result.seats.items()]
    was: dict[str, Any] = {"seats": change_seats(session, changes)}
    for name in (result.model_fields_set - {"seats"}) | {"status"}:
        was[name] = getattr(session, name)
        setattr(session, name, getattr(result, name))
    return was
