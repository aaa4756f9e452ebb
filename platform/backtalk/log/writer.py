"""The rules by which an entry is taken into a session's log, or refused."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from pydantic import BaseModel, ValidationError

from backtalk import limits, plugins
from backtalk.db.bulk_insert import insert, insertion
from backtalk.db.cached_sql import Statement, at_once
from backtalk.db.rows import TYPED_ROWS, event_record, event_row, save_typed_rows, typed_row, with_seats
from backtalk.log.entries import Entry, Outcome, Receipt
from backtalk.members.access import Right, may
from backtalk.members.visibility import sees_live_secrets
from backtalk.models import Event, Membership, Session
from backtalk.models.log import TypedRow
from backtalk.payloads import (
    OBSERVATIONS,
    ResultData,
    SeatChangeData,
    named_seats,
    read_observation,
)
from backtalk.records import ENGINE_AUTHOR, WITHDRAWN, Audience, EventRecord, Kind, VisibleTo, spelled_kind
from backtalk.refusal import Refusal, causes, quoted
from backtalk.sessions import Seats, apply_result, change_seats, check_unlocked
from backtalk.sessions.erasure import erased, free_text, is_personal, without_free_text
from backtalk.sessions.seat_history import CHANGES, Holders
from backtalk.studies import mark_changed

STATE_CHANGES: dict[str, type[BaseModel]] = {Kind.SEAT_CHANGE: SeatChangeData, Kind.RESULT: ResultData}
LOCKS = (Kind.LOCK, Kind.UNLOCK)

_CHANGING = ("last_number", "revision", "players", "status", "turns", "minutes", "ending", "locked")
_SAVE = f"UPDATE {Session._meta.db_table} SET {', '.join(f'{name} = %s' for name in _CHANGING)} WHERE id = %s"


def _key_reused(key: str) -> Refusal:
    return Refusal(f"The key {quoted(key)} belongs to another event. Use a new key.", "key_reused")


@dataclass
class Writer:
    """One batch on its way into a session that no other writer can touch meanwhile."""

    session: Session
    member: Membership | None
    author: str
    now: datetime
    skew: timedelta
    seats: Seats
    by_key: dict[str, Event]
    """What the batch may repeat or correct, and what it has added."""
    late: bool = False
    new: list[Event] = field(default_factory=list)
    corrections: list[tuple[Event, Event]] = field(default_factory=list)
    typed: dict[int, TypedRow | None] = field(default_factory=dict)
    """By place: the row that now stands there, if any."""

    def __post_init__(self) -> None:
        self.stored_up_to = self.session.last_number
        self.corrected: dict[int, Event] = {}

    def write(self, entries: Sequence[Entry | Receipt]) -> list[Receipt]:
        """A Receipt among them is of an entry that could not be read."""
        if any(isinstance(entry, Entry) and entry.corrects for entry in entries):
            corrections = Event.objects.order_by().filter(session=self.session, corrects__isnull=False)
            self.corrected = {event.corrects or 0: event for event in corrections}
        receipts = [self._take(entry) if isinstance(entry, Entry) else entry for entry in entries]
        self._save()
        return receipts

    def _take(self, entry: Entry) -> Receipt:
        try:
            if (stored := self.by_key.get(entry.key)) and stored.kind == Kind.ERASED:
                return self._repeat_of_erased(stored)
            record = self._check(entry)
            if stored := self.by_key.get(entry.key):
                self._check_repeat(stored, record)
                return Receipt(entry.key, Outcome.DUPLICATE, stored)
            return Receipt(entry.key, Outcome.STORED, self._store(entry, record))
        except Refusal as refusal:
            return Receipt(entry.key, Outcome.REFUSED, None, refusal)

    def _save(self) -> None:
        if not self.new:
            return
        self.session.revision += 1
        save = Statement(_SAVE, [getattr(self.session, name) for name in (*_CHANGING, "pk")])
        if len(self.new) == 1:
            at_once(insertion(self.new[0]), save)
        else:
            insert(Event, self.new)
            at_once(save)
        if replaced := [place for place in self.typed if place <= self.stored_up_to]:
            for model in TYPED_ROWS.values():
                model.objects.filter(session=self.session, place__in=replaced).delete()
        if typed := [row for row in self.typed.values() if row]:
            save_typed_rows(typed)
        if not self.session.running:
            mark_changed(self.session.study)
        if self.corrections:
            plugins.entries_corrected.send(Session, session=self.session, corrections=self.corrections)

    def _check(self, entry: Entry) -> EventRecord:
        """The entry as it would be stored, with seats in their own spelling."""
        visible_to: VisibleTo = entry.visible_to
        if isinstance(visible_to, tuple):
            visible_to = tuple(self.seats.find(name).name for name in visible_to)
        record = EventRecord(
            kind=spelled_kind(entry.kind),
            key=entry.key,
            turn=entry.turn,
            seat=self.seats.find(entry.seat).name if entry.seat else "",
            data=entry.data,
            visible_to=visible_to,
            at=entry.at + self.skew if entry.at else self.now,
            client_at=entry.at,
            received_at=self.now,
            author=self.member.user.username if self.member else self.author,
            reason=entry.reason,
            late=self.late or not (self.session.running or entry.transcribed),
            transcribed=entry.transcribed,
            fields={name: text for name, text in entry.fields.items() if text},
        )
        limits.check_year(record.at, "By the server's clock, the event")
        if record.kind in OBSERVATIONS:
            record.data = read_observation(record).model_dump()
            for name in named_seats(record.kind):
                record.data[name] = record.data[name] and self.seats.find(record.data[name]).name
        if entry.corrects:
            record.corrects = self._find_corrected(entry.corrects).number
        elif record.kind == Kind.RETRACTION:
            raise Refusal("A retraction needs `corrects`: the key of the event that it takes back.")
        return record

    def _find_corrected(self, key: str) -> Event:
        old, member = self.by_key.get(key), self.member
        if old is None or (member and old.user_id != member.user_id and not may(member, Right.RESEARCH)):
            raise Refusal(f"There is no event {quoted(key)} that you may correct.", "unknown_event")
        return old

    def _repeat_of_erased(self, stored: Event) -> Receipt:
        """There is nothing left to compare it with, and its sender should drop it."""
        self._check_sender_may_know(stored)
        return Receipt(stored.key, Outcome.DUPLICATE, stored)

    def _check_sender_may_know(self, stored: Event) -> None:
        # Were another's event confirmed as a duplicate, a blind observer could test guesses against it.
        if self.member and not sees_live_secrets(self.member) and stored.user_id != self.member.user_id:
            raise _key_reused(stored.key)

    def _check_repeat(self, stored: Event, record: EventRecord) -> None:
        data = dict(stored.data) if stored.kind in STATE_CHANGES else stored.data
        if stored.kind in STATE_CHANGES:
            data.pop("was", None)
        same = (stored.kind, stored.turn, stored.seat, data, stored.corrects, stored.visible_to) == (
            (record.kind, record.turn, record.seat, record.data, record.corrects, record.visible_to)
        )
        self._check_sender_may_know(stored)
        if not same:
            raise _key_reused(record.key)

    def _store(self, entry: Entry, record: EventRecord) -> Event:
        if entry.transcribed and self.member and not may(self.member, Right.RESEARCH):
            raise Refusal("Only a researcher can type in entries from paper.", "forbidden")
        if entry.corrects or entry.transcribed or record.kind in STATE_CHANGES:
            check_unlocked(self.session)
        if record.kind == Kind.ERASED:
            raise Refusal("Only a withdrawal erases entries. To take one back, send a retraction.")
        place = record.number = self.session.last_number + 1
        if entry.corrects:
            place = self._correct(self.by_key[entry.corrects], entry, record)
        if (is_personal(record) or free_text(record)) and self._is_of_withdrawn(record, place):
            record = self._keep_out(record)
        if record.kind in LOCKS:
            self._change_lock(record)
        if record.kind in STATE_CHANGES:
            record.data = record.data | {"was": self._change_state(record)}
            record.late = False
        event = event_row(self.session, record, self.member.user_id if self.member else None)
        self.session.last_number = record.number
        self.by_key[event.key] = event
        self.new.append(event)
        if entry.corrects:
            old = self.by_key[entry.corrects]
            self.corrected[old.number] = event
            self.corrections.append((old, event))
        self.typed[place] = typed_row(self.session, place, record)
        return event

    def _correct(self, old: Event, entry: Entry, record: EventRecord) -> int:
        """Check a correction, and return the place of the entry that its chain began with."""
        if old.kind in STATE_CHANGES or record.kind in STATE_CHANGES:
            raise Refusal("Seat changes and results are not corrected: send a new one.")
        if old.kind in (*LOCKS, Kind.ERASED) or record.kind in LOCKS:
            raise Refusal("Locks and erased entries cannot be corrected.")
        if not entry.reason:
            raise Refusal("A correction needs a reason.")
        if old.number in self.corrected:
            raise Refusal("That event has been corrected already. Correct the correction.", "corrected")
        # Only a researcher may alter a suspicion once the truth is out and have it still scored.
        trusted = self.member is None or may(self.member, Right.RESEARCH)
        record.late = old.late or (record.late and not trusted)
        record.at = record.at if entry.at else old.at
        earlier = {event.number: number for number, event in self.corrected.items()}
        place = old.number
        while place in earlier:
            place = earlier[place]
        return place

    def _is_of_withdrawn(self, record: EventRecord, place: int) -> bool:
        if not (record.seat and self.seats.find(record.seat).withdrawn):
            return False
        seats = with_seats(Session.with_hidden.filter(pk=self.session.pk))[0][1].seats
        stored = self.session.events.filter(Q(kind__in=CHANGES) | Q(number=place))
        events = [event_record(event) for event in (*stored, *self.new)]
        first = next((event for event in events if event.number == place), record)
        return WITHDRAWN in Holders(seats, events).at(record, first)

    def _keep_out(self, record: EventRecord) -> EventRecord:
        if not is_personal(record):
            return without_free_text(record)
        if record.author == ENGINE_AUTHOR:
            return erased(record)  # A refusal would stop the engine's game for the whole table.
        raise Refusal(
            f"The person in seat {quoted(record.seat)} has withdrawn from the study, so this was not stored.",
            "withdrawn",
        )

    def _change_lock(self, record: EventRecord) -> None:
        locking = record.kind == Kind.LOCK
        if self.member and not may(self.member, Right.RESEARCH):
            raise Refusal("Only a researcher can lock or unlock a session.", "forbidden")
        if locking == self.session.locked:
            raise Refusal(f"The session is {'locked already' if locking else 'not locked'}.", "exists")
        if locking and self.session.running:
            raise Refusal("The game is still running. Finish or abandon it, then lock it.")
        if not locking and not record.reason:
            raise Refusal("Unlocking needs a reason.")
        self.session.locked, record.late = locking, False

    def _engine_is_running(self) -> bool:
        """Not told by `engine_version`, which another program may set on a session that it logs."""
        live = self.session.running and not self.session.import_digest
        return live and self.session.events.filter(author=ENGINE_AUTHOR).exists()

    def _change_state(self, record: EventRecord) -> dict[str, Any]:
        if self.member and not sees_live_secrets(self.member):
            raise Refusal("A blind observer cannot change seats or end the game.", "forbidden")
        if self.member and not self.session.running and not may(self.member, Right.RESEARCH):
            raise Refusal(
                "The session is over. Only a researcher can change its seats or result.", "forbidden"
            )
        if self.member and record.kind == Kind.RESULT and self._engine_is_running():
            raise Refusal("The engine runs this game and gives its result. To stop it, abandon it.")
        if record.visible_to != Audience.RESEARCHERS:
            raise Refusal("Seat changes and results hold secrets, so only researchers may see them.")
        try:
            change = STATE_CHANGES[record.kind].model_validate(record.data)
        except ValidationError as error:
            raise Refusal(f"The data does not fit a {record.kind} event: {causes(error)}.") from None
        if isinstance(change, ResultData):
            return apply_result(self.session, self.seats, change)
        assert isinstance(change, SeatChangeData)
        if not record.seat:
            raise Refusal("A seat_change event needs a seat.")
        return change_seats(self.session, [(self.seats.find(record.seat), change)])[record.seat]
