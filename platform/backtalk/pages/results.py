"""Sessions as a list shows them: who played what, how it ended, and the note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import time

from django.db.models import F, Prefetch, prefetch_related_objects
from django.utils import timezone
from django.utils.formats import date_format

from backtalk.models import Membership, RuleVersion, Seat, Session
from backtalk.participants.consent import declining
from backtalk.participants.people import real_names
from backtalk.records import DEFAULT_VERSION, SeatKind
from backtalk.spelling.plurals import counted

PLAYERS_SHOWN = 8


@dataclass(frozen=True)
class Player:
    name: str
    role: str
    score: str
    won: bool


@dataclass(frozen=True)
class Result:
    session: Session
    players: list[Player]
    """The winners first. None while it runs, since all but a seat's name may be a secret."""

    @property
    def others(self) -> str:
        count = self.session.players - len(self.players)
        return "" if count < 1 else f"and {count:,} more" if self.players else counted(count, "player")

    @property
    def when(self) -> str:
        """A sheet that gives only the day has it begin at midnight."""
        if not self.session.played_at:
            return ""
        at = timezone.localtime(self.session.played_at)
        return date_format(at, "D j M Y" if at.time() == time() else "D j M Y, H:i")

    @property
    def rules(self) -> str:
        return "" if self.session.version.name == DEFAULT_VERSION else self.session.version.name

    @property
    def length(self) -> str:
        minutes, turns = self.session.minutes, self.session.turns
        said = [f"{max(1, round(minutes)):,} min"] if minutes else []
        return ", ".join([*said, counted(turns, "turn")] if turns else said)

    @property
    def note(self) -> str:
        return "" if self.session.running else self.session.note


def _player(seat: Seat, names: Mapping[str, str], unnamed: set[int]) -> Player:
    person = None if seat.participant_id in unnamed else seat.participant
    name = names.get(person.pseudonym, person.pseudonym) if person else seat.name
    role = seat.role or seat.side
    score = "" if seat.score is None else f"{seat.score:z,.10g}".replace("-", "−")
    return Player(name, "" if role == name else role, score, bool(seat.won))


def results_of(member: Membership, sessions: Sequence[Session]) -> list[Result]:
    order = [F("won").desc(nulls_last=True), *(F(one).asc(nulls_last=True) for one in ("place", "position"))]
    seats = Seat.objects.exclude(kind=SeatKind.NPC).select_related("participant")
    leading = Prefetch("seats", seats.order_by(*order, "pk")[:PLAYERS_SHOWN], to_attr="leading")
    prefetch_related_objects([one for one in sessions if not one.running], leading)
    prefetch_related_objects(sessions, Prefetch("version", RuleVersion.objects.select_related("game")))
    shown = [getattr(one, "leading", ()) for one in sessions]
    people = {seat.participant_id for some in shown for seat in some} - {None}
    unnamed = set(declining(member.study).filter(pk__in=people).values_list("pk", flat=True))
    names = real_names(member) if people else {}
    return [
        Result(one, [_player(seat, names, unnamed) for seat in some])
        for one, some in zip(sessions, shown, strict=True)
    ]
