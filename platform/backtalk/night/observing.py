"""Taking an observer's entries into the log."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from backtalk import limits, log, outbox, registry, sessions
from backtalk.models import Membership, Session
from backtalk.night import photos, shuffles
from backtalk.night.kinds import MARKS, PAYLOADS, STEERING, Logged, said
from backtalk.night.play_state import hold, run_by_engine, standing_events
from backtalk.night.setups import description_of, sources_of
from backtalk.records import Audience, Kind, folded, spelled_kind
from backtalk.refusal import Refusal
from backtalk.rule_changes import RULE_CHANGED

"""The custom field that flags a session whose rules changed in mid-game."""


@transaction.atomic
def record(
    session: Session, member: Membership, entries: Sequence[dict[str, Any]], sent_at: datetime | None = None
) -> list[log.Receipt]:
    """As `log.append`, but it settles who sees each entry, numbers shuffles and flags a changed rule."""
    hold(session)
    receipts, kinds = [], {str(entry.get("kind")) for entry in entries}
    sources = sources_of(session.version) if Kind.DRAW in kinds else []
    decks = {folded(source.name) for source in sources if not source.replace}
    for entry in entries:
        try:
            receipts += log.append(
                session, [_completed(session, member, entry, decks)], member, sent_at=sent_at
            )
        except (Refusal, ValidationError) as error:
            receipts.append(outbox.refused(entry, error))
    if keys := [receipt.key for receipt in receipts if receipt.refusal and receipt.key]:
        registry.entries_refused.send(Session, session=session, member=member, keys=keys)
    if kinds & {Kind.DRAW, Logged.RESHUFFLED, Kind.RETRACTION}:
        shuffles.renumber_draws(session)
    if kinds & {Logged.RULE_CHANGE, Kind.RETRACTION}:
        flag_rule_change(session)
    if Kind.RETRACTION in kinds:
        session.photos.exclude(key__in=photos.shown_photos(session)).only("pk").delete()
    return receipts


def flag_rule_change(session: Session) -> None:
    if session.locked or not session.events.filter(kind=Logged.RULE_CHANGE).exists():
        return
    fields = {name: text for name, text in session.fields.items() if name != RULE_CHANGED}
    if standing_events(session, [Logged.RULE_CHANGE]):
        fields[RULE_CHANGED] = "yes"
    if fields != session.fields:
        sessions.edit_session(session, fields=fields)


def _completed(session: Session, member: Membership, raw: dict[str, Any], decks: set[str]) -> log.Entry:
    limits.check_json(raw, "The entry")
    entry = log.Entry.model_validate(raw)
    entry.kind = spelled_kind(entry.kind)
    if entry.kind in (*log.STATE_CHANGES, *log.LOCKS):
        raise Refusal("Seats, results and locks are not changed from the logger.")
    if run_by_engine(session) and entry.kind in STEERING:
        raise Refusal("The engine runs this game: it keeps the turn, asks the players and reveals.")
    public = entry.kind in MARKS and not run_by_engine(session)
    entry.visible_to = Audience.EVERYONE if public else Audience.RESEARCHERS
    own = session.events.filter(user=member.user_id)
    if entry.corrects:
        if entry.kind != Kind.RETRACTION or not (old := own.filter(key=entry.corrects).first()):
            raise Refusal("Only an entry of your own can be undone here.", "unknown_event")
        entry.turn, entry.seat, entry.visible_to, entry.reason = old.turn, old.seat, old.visible_to, "Undone."
    elif shape := PAYLOADS.get(entry.kind):
        entry.data = shape.model_validate(entry.data).model_dump()
        if entry.kind == Logged.SCORE and not entry.seat:
            raise Refusal("Say whose score it is.")
        if entry.kind == Logged.ROUND:
            entry.fields["question"] = description_of(session.version).question(entry.data["claim"])
    elif entry.kind == Kind.DRAW and folded(deck := said(entry.data, "source")) in decks:
        # A draw that is sent again must come out as it did the first time.
        sent = own.filter(key=entry.key).first()
        entry.data["shuffle"] = sent.data.get("shuffle") if sent else shuffles.current_shuffle(session, deck)
    return entry
