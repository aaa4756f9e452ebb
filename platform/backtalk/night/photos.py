"""The pictures of `photo` events."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from backtalk.limits import MB
from backtalk.models import Membership, Session
from backtalk.night import limits
from backtalk.night.kinds import Logged, said
from backtalk.night.models import Photo, PhotoErasure
from backtalk.night.play_state import hold, standing_events
from backtalk.refusal import Refusal
from backtalk.visibility import visible_events

JPEG = b"\xff\xd8\xff"


def shown_photos(session: Session) -> list[str]:
    """The keys of the photos that were neither undone nor erased."""
    return [said(event.data, "photo") for event in standing_events(session, [Logged.PHOTO]).values()]


@transaction.atomic
def store_photo(session: Session, member: Membership, key: str, jpeg: bytes) -> None:
    """A picture follows its event, so that a slow upload never holds up the log."""
    hold(session)
    event = session.events.filter(kind=Logged.PHOTO, key=key, user=member.user_id).first()
    if event is None:
        raise Refusal("The photo's entry has not arrived yet.", "early")
    erased = PhotoErasure.objects.filter(session=session, at__gte=event.at).exists()
    if erased or key not in shown_photos(session):
        raise Refusal("The photo was undone, or a player has withdrawn.", "gone")
    if len(jpeg) > limits.PHOTO_BYTES or not jpeg.startswith(JPEG):
        raise Refusal(f"A photo must be a JPEG of up to {limits.PHOTO_BYTES // MB} MB.")
    if session.photos.exclude(key=key).count() >= limits.PHOTOS_A_SESSION:
        raise Refusal(f"A session can have up to {limits.PHOTOS_A_SESSION} photos.")
    session.photos.get_or_create(key=key, defaults={"jpeg": jpeg})


def visible_photos(member: Membership, session: Session) -> QuerySet[Photo]:
    events = visible_events(member, session).filter(kind=Logged.PHOTO, key__in=shown_photos(session))
    return session.photos.filter(key__in=events.values("key"))


def erase_photos(sessions: list[int], **_: Any) -> None:
    """Anyone at a table may be in any picture of it, even someone who was substituted."""
    Photo.objects.filter(session__in=sessions).only("pk").delete()
    erasures = [PhotoErasure(session_id=session, at=timezone.now()) for session in sessions]
    PhotoErasure.objects.bulk_create(
        erasures, update_conflicts=True, unique_fields=["session"], update_fields=["at"]
    )
