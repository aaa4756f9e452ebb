"""Erasing answers and interview notes so that nothing brings them back."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver

from backtalk import registry
from backtalk.models import Participant, Seat, Study
from backtalk.records import WITHDRAWN, folded
from backtalk.refusal import Refusal, quoted
from backtalk.studies import mark_changed
from backtalk_surveys.forms.definition import ABOUT_SEATS, TEXTS, Value
from backtalk_surveys.models import Erased, InterviewNote, Response


def _digest(*names: str) -> str:
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


def response_digest(form: str, occasion: str, key: str) -> str:
    return _digest(form, folded(occasion), key)


def note_digest(session: str, key: str) -> str:
    return _digest(session, key)


def erased_digests(study: Study) -> set[str]:
    return set(Erased.objects.filter(study=study.pk).values_list("digest", flat=True))


def remember_erased(study: Study, digests: Iterable[str]) -> None:
    Erased.objects.bulk_create([Erased(study=study, digest=one) for one in digests], ignore_conflicts=True)


def left_by_withdrawal(seat: Seat) -> bool:
    """What is said for such a seat can only be the words of the person who withdrew."""
    return seat.withdrawn and seat.participant_id is None


def check_not_withdrawn(seat: Seat) -> None:
    if left_by_withdrawal(seat):
        raise Refusal(
            f"The person in seat {quoted(seat)} has withdrawn, so nothing of theirs is kept.", "withdrawn"
        )


@transaction.atomic
def erase(study: Study, responses: Iterable[Response] = (), notes: Iterable[InterviewNote] = ()) -> None:
    rows: list[Response | InterviewNote] = [*responses, *notes]
    remember_erased(
        study,
        (
            response_digest(row.form.key, row.occasion, row.key)
            if isinstance(row, Response)
            else note_digest(row.seat.session.key, row.key)
            for row in rows
        ),
    )
    for row in rows:
        row.delete()
    if rows:
        mark_changed(study)


@receiver(registry.participant_withdrawing)
def erase_their_words(
    participant: Participant, sessions: list[int], mentions: re.Pattern[str], **_: Any
) -> None:
    theirs = Q(participant=participant) | Q(participant=None, seat__participant=participant)
    erase(participant.study, Response.objects.filter(theirs), InterviewNote.objects.filter(theirs))
    _strike_out(sessions, mentions)


def _strike_out(sessions: list[int], mentions: re.Pattern[str]) -> None:
    """Those who shared a table with them may have named them, in a text or by choosing their seat."""

    def struck(value: Value) -> Value:
        if isinstance(value, list):
            return [mentions.sub(WITHDRAWN, part) for part in value]
        return mentions.sub(WITHDRAWN, value) if isinstance(value, str) else value

    responses = Response.objects.filter(session__in=sessions).select_for_update()
    for response in responses.prefetch_related("version"):
        items = response.version.form_definition.items
        naming = {key for key, item in items.items() if item.kind in (*TEXTS, *ABOUT_SEATS)}
        answers = {key: struck(value) if key in naming else value for key, value in response.answers.items()}
        if answers != response.answers:
            Response.objects.filter(pk=response.pk).update(answers=answers)
    for note in InterviewNote.objects.filter(seat__session__in=sessions):
        if mentions.search(note.text):
            InterviewNote.objects.filter(pk=note.pk).update(text=struck(note.text))
