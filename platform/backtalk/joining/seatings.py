"""The seats in which people have sat, those that they left to a substitute included."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import F, QuerySet

from backtalk.holders import CHANGES, participant_in, seat_changes
from backtalk.models import Event, Participant, Seat, Session
from backtalk.records import EventRecord, Source, folded
from backtalk.tombstones import pseudonyms_of


def seats_held(
    people: Collection[Participant], among: QuerySet[Session] | None = None
) -> dict[int, set[str]]:
    """Folded seat names by session id. The people are of one study.

    It reads the logs of the sessions `among`: by default all of the study's, superseded imports included.
    """
    held: dict[int, set[str]] = defaultdict(set)
    if not people:
        return held
    among = Session.with_hidden.filter(study=next(iter(people)).study_id) if among is None else among
    seats = Seat.objects.filter(participant__in=people, session__in=among)
    for session, seat in seats.values_list("session", "name"):
        held[session].add(folded(seat))
    names = pseudonyms_of(people)
    played = among.exclude(source=Source.SIMULATED)
    changes = Event.objects.filter(session__in=played, kind__in=CHANGES).order_by()
    for session, kind, seat, data in changes.values_list("session", "kind", "seat", "data"):
        for name, new, old in seat_changes(EventRecord(kind, seat=seat, data=data)):
            if names & {participant_in(new), participant_in(old)}:
                held[session].add(folded(name))
    return held


def sessions_to_erase(participant: Participant) -> QuerySet[Session]:
    """Those that they sat in, and every other import of the same sessions."""
    stored = Session.with_hidden.filter(study=participant.study_id, batch=None)
    return stored.filter(key__in=stored.filter(pk__in=list(seats_held([participant]))).values("key"))


def outdate_sessions(participant: Participant) -> None:
    """Have the summaries of their sessions made again."""
    Session.with_hidden.filter(pk__in=list(seats_held([participant]))).update(revision=F("revision") + 1)
