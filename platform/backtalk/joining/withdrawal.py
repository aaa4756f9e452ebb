"""Withdrawing a participant: the one change to the log that is not an entry."""

import json
from functools import partial

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from backtalk import registry
from backtalk.compacting import compact_after_commit
from backtalk.erasure import mentions_of, without_person
from backtalk.joining.seatings import sessions_to_erase
from backtalk.joining.stored_results import discard_results
from backtalk.models import Event, Job, Participant, Seat, Session, Study
from backtalk.records import SessionRecord
from backtalk.refusal import Refusal
from backtalk.stored import (
    TYPED_ROWS,
    event_row,
    save_typed_rows,
    typed_rows,
    with_events,
    with_seats,
)
from backtalk.studies import lock_study, mark_changed
from backtalk.tombstones import digest_of, pseudonyms_of

ERASABLE = ("kind", "seat", "data", "audience", "author", "reason", "fields")


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """All or nothing, in locked sessions too. It cannot be undone."""
    study = participant.study
    if not Participant.objects.select_for_update().filter(pk=participant.pk):
        raise Refusal("This participant has been withdrawn or merged already.", "not_found")
    names = pseudonyms_of([participant])
    identity = getattr(participant, "identity", None)
    real_names = [identity.name, identity.contact] if identity else []
    # Sessions before the study, which is the order in which the log takes its locks.
    ids = list(sessions_to_erase(participant).select_for_update().values_list("pk", flat=True))
    lock_study(study)

    mentions = mentions_of([*names, *real_names, *(identity.name.split() if identity else ())])
    registry.participant_withdrawing.send(
        Participant, participant=participant, sessions=ids, mentions=mentions
    )
    _erase_sessions(ids, names, real_names)
    participant.duplicates.update(pseudonym="", kept=None, at=timezone.now())
    study.tombstones.create(digest=digest_of(participant.pseudonym))
    participant.lent_phones.update(pin_digest="", lent_from="")
    participant.delete()
    _discard_uploads_and_jobs(study, [*names, *filter(None, real_names)])
    discard_results(study)
    mark_changed(study)
    compact_after_commit()


def _erase_sessions(ids: list[int], names: set[str], real_names: list[str]) -> None:
    sessions = Session.with_hidden.filter(pk__in=ids)
    replaced = set(sessions.filter(superseded_at__isnull=False).values_list("key", flat=True))
    current: dict[str, SessionRecord] = {}
    # Newest first: a superseded import may have their seat without saying whose it was.
    for session, old in with_events(with_seats(sessions.order_by("-pk"))):
        new = without_person(old, names, real_names, current.get(old.key))
        if old.key in replaced:
            current.setdefault(old.key, new)
        _rewrite(session, old, new)


def _rewrite(session: Session, old: SessionRecord, new: SessionRecord) -> None:
    for before, seat in zip(old.seats, new.seats, strict=True):
        if seat != before:
            Seat.objects.filter(session=session, name=before.name).update(
                name=seat.name, withdrawn=seat.withdrawn, fields=seat.fields
            )
    changed = [event for before, event in zip(old.events, new.events, strict=True) if event != before]
    for event in changed:
        row = event_row(session, event)
        values = {name: getattr(row, name) for name in ERASABLE}
        Event.objects.filter(session=session, number=event.number).update(**values)
    if changed:
        for model in TYPED_ROWS.values():
            model.objects.filter(session=session).delete()
        save_typed_rows(typed_rows(session, new.events))
    Session.with_hidden.filter(pk=session.pk).update(
        note=new.note, fields=new.fields, revision=F("revision") + 1
    )


def _discard_uploads_and_jobs(study: Study, names: list[str]) -> None:
    """A file that waits to be imported may hold their data, and so may a job's samples and complaints."""
    uploads = study.uploads.all()
    for upload in uploads:
        transaction.on_commit(partial(upload.path.unlink, missing_ok=True))
    study.jobs.filter(Q(kind__in=("preview", "import")) | Q(pk__in=uploads.values("job"))).delete()
    uploads.delete()
    ended, mentions = study.jobs.exclude(state__in=Job.ACTIVE), mentions_of(names)
    for pk, *said in list(ended.values_list("pk", "result", "error")):
        if mentions.search(json.dumps(said, ensure_ascii=False)):
            ended.filter(pk=pk).update(result=None, error="")
