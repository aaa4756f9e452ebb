"""The notes of a study's sessions, for its search. A running game's may give away its secrets."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef
from django.urls import reverse

from backtalk.models import Event, Membership
from backtalk.participants.withholding import withheld_entries
from backtalk.plugins import Hit
from backtalk.records import Source, Status

WORDED_KINDS = ("note", "moment", "quote")


def notes(member: Membership) -> Iterator[Hit]:
    over = member.study.sessions.exclude(status=Status.RUNNING).order_by("-pk")
    page = reverse("sessions", args=[member.study.slug])
    for pk, key, note in over.exclude(note="").values_list("pk", "key", "note").iterator():
        yield Hit(note, key, f"{page}{pk}/")
    corrected = Event.objects.filter(session=OuterRef("session"), corrects=OuterRef("number"))
    by_hand = over.exclude(source=Source.SIMULATED, engine_version__gt="")
    logged = Event.objects.filter(~Exists(corrected), session__in=by_hand.values("pk"), kind__in=WORDED_KINDS)
    withheld = withheld_entries(member.study, by_hand)
    rows = logged.order_by("-pk").values_list("session", "session__key", "number", "turn", "data")
    for pk, key, number, turn, data in rows.iterator():
        if number in withheld.get(pk, ()):
            continue
        said = [data.get(name) for name in ("code", "text", "note")] if isinstance(data, dict) else [data]
        if text := ": ".join(one for one in said if one and isinstance(one, str)):
            yield Hit(text, key if turn is None else f"{key}, turn {turn}", f"{page}{pk}/")
