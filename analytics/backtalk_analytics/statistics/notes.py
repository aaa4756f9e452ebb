"""A session's suspicion notes, each scored against the truth."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from backtalk.payloads import SuspicionData, observation_of
from backtalk.records import EventRecord, Kind, SeatKind, SeatRecord, SessionRecord, folded, standing
from backtalk_analytics.statistics.deduplicate import once_each
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.shared_readings import shared

KINDS = (Kind.SUSPICION, Kind.REVEAL)
LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Note:
    turn: int | None
    observer: str
    target: str
    claim: str
    confidence: float | None = None
    late: bool = False
    exposed: bool = False


@dataclass(frozen=True)
class Notes:
    seats: list[SeatRecord]
    notes: list[Note]
    """In the order made."""


def _when(place: int, event: EventRecord) -> tuple[float, datetime, int]:
    return math.inf if event.turn is None else event.turn, event.at or LONG_AGO, place


def _came_before(reveal: tuple[int, EventRecord], note: tuple[int, EventRecord]) -> bool:
    """Within one turn only clocks can tell, and a paper sheet typed in afterwards has no clock."""
    first, second = reveal[1], note[1]
    if first.turn is not None and second.turn is not None and first.turn != second.turn:
        return first.turn < second.turn
    return bool(
        first.at and second.at and not second.transcribed and (first.at, reveal[0]) < (second.at, note[0])
    )


@shared
def read_notes(session: SessionRecord) -> Notes:
    read = (placed for placed in standing(session.events).items() if placed[1].kind in KINDS)
    log = sorted(read, key=lambda placed: _when(*placed))
    reveals: dict[str, tuple[int, EventRecord]] = {}
    for place, event in log:
        if event.kind == Kind.REVEAL:
            reveals.setdefault(event.seat, (place, event))  # With no seat, it reveals them all.
    notes = []
    for place, event in log:
        if isinstance(data := observation_of(event), SuspicionData):
            exposed = bool(reveals) and any(
                _came_before(reveals[seat], (place, event)) for seat in (data.target, "") if seat in reveals
            )
            note = Note(event.turn, event.seat, data.target, data.claim, data.confidence, event.late, exposed)
            notes.append((event, note))
    # Two observers may note one spoken suspicion. Authors in brackets are Backtalk's, for a seat's own answers.
    overheard = [(event, note) for event, note in notes if event.at and not event.author.startswith("(")]
    kept = once_each(overheard, lambda note: (note.turn, note.observer, note.target, folded(note.claim)))
    repeats = {event.number for event, _ in overheard} - {event.number for event, _ in kept}
    return Notes(session.seats, [note for event, note in notes if event.number not in repeats])


class Observers(StrEnum):
    UNINFORMED = "uninformed"
    INFORMED = "informed"
    BOTS = "bots"


def observers_of(seat: SeatRecord) -> Observers:
    if seat.kind != SeatKind.HUMAN:
        return Observers.BOTS
    return Observers.INFORMED if seat.informed else Observers.UNINFORMED


class Standing(StrEnum):
    """Whether a note is scored, or the first reason why not."""

    SELF_NOTE = "self note"
    ABSTENTION = "abstention"
    LATE = "late"
    NO_TRUTH = "no truth recorded"
    SIDE_CLAIM = "names only a side"
    EXPOSED = "already exposed"
    SCORED = "scored"


class ScoredNote(NamedTuple):
    session: Played[Notes]
    note: Note
    observer: SeatRecord
    target: SeatRecord
    standing: Standing
    claimed: str = ""
    """The side or role that the claim stands for."""
    truth: str = ""
    hit: bool = False
    candidates: int = 0
    true_candidates: int = 0
    accusation: bool = False
    wrong_side: bool = False
    known_claim: bool = True

    @property
    def chance(self) -> float:
        return self.true_candidates / self.candidates


Sides = Mapping[str, str]
"""Each role of a game, to its side; or to "" if it has none or several. All in folded spelling."""


def sides_of_roles(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From (role, side) pairs. Each side also stands for itself."""
    found: dict[str, set[str]] = defaultdict(set)
    for role, side in pairs:
        found[folded(role)].update([folded(side)] if side else [])
    sides = {role: next(iter(some)) if len(some) == 1 else "" for role, some in found.items() if role}
    return sides | {side: side for some in found.values() for side in some}


class Table:
    """The truth of one session. `game_sides` gives the side of a role that nobody here was dealt."""

    def __init__(self, session: Played[Notes], game_sides: Sides, by_role: bool) -> None:
        self.session, self.by_role = session, by_role
        self.seats = {seat.name: seat for seat in session.summary.seats}
        here = sides_of_roles((seat.role, seat.side) for seat in self.seats.values())
        self.sides = {**here, **game_sides, **{role: side for role, side in here.items() if side}}
        self.roles = {name: folded(seat.role) for name, seat in self.seats.items()}
        self.side_of = {
            name: folded(seat.side) or self._side(self.roles[name]) for name, seat in self.seats.items()
        }
        sizes = Counter(self.side_of.values())
        most = max(sizes.values(), default=0)
        self.largest = [side for side, size in sizes.items() if size == most]
        self.dealt = set(self.roles.values())
        self.has_truth = any((self.roles if by_role else self.side_of).values())
        self._all_in_until = min(
            (seat.last_turn for seat in self.seats.values() if seat.last_turn is not None), default=math.inf
        )
        self._counts: dict[int | None, tuple[Counter[str], Counter[str], int]] = {}

    def _side(self, name: str) -> str:
        return self.sides.get(name) or name

    @staticmethod
    def in_play(seat: SeatRecord, turn: int | None) -> bool:
        return turn is None or seat.last_turn is None or turn <= seat.last_turn

    def _pool(self, note: Note, claimed: str, by_role: bool) -> tuple[int, int]:
        """How many other seats are in play, and for how many of them the claim would hit."""
        # If nobody else is left, every other seat is a candidate. So it is until the first seat is out.
        for turn in (note.turn if (note.turn or 0) > self._all_in_until else None, None):
            if turn not in self._counts:
                names = [name for name, seat in self.seats.items() if self.in_play(seat, turn)]
                self._counts[turn] = (
                    Counter(map(self.side_of.__getitem__, names)),
                    Counter(map(self.roles.__getitem__, names)),
                    len(names),
                )
            of_sides, of_roles, total = self._counts[turn]
            counts, own = of_roles if by_role else of_sides, self.in_play(self.seats[note.observer], turn)
            if total > own:
                break
        own_truth = (self.roles if by_role else self.side_of)[note.observer]
        return total - own, counts[claimed] - (own and own_truth == claimed)

    def _standing(self, note: Note, claim: str) -> Standing:
        if note.observer == note.target:
            return Standing.SELF_NOTE
        if not claim:
            return Standing.ABSTENTION
        if note.late:
            return Standing.LATE
        if not self.has_truth:
            return Standing.NO_TRUTH
        if self.by_role and self.sides.get(claim) == claim and claim not in self.dealt:
            return Standing.SIDE_CLAIM
        return Standing.EXPOSED if note.exposed else Standing.SCORED

    def score(self, note: Note) -> ScoredNote:
        observer, target, claim = self.seats[note.observer], self.seats[note.target], folded(note.claim)
        standing = self._standing(note, claim)
        if standing not in (Standing.SCORED, Standing.EXPOSED):
            return ScoredNote(self.session, note, observer, target, standing)
        side = self._side(claim)
        # A role with no one side cannot stand for a side, so it stands for itself.
        by_role = self.by_role or self.sides.get(claim) == ""
        claimed, truth = (claim, self.roles[note.target]) if by_role else (side, self.side_of[note.target])
        candidates, true_candidates = self._pool(note, claimed, by_role)
        trusted = self.largest[0] if len(self.largest) == 1 else self.side_of[note.observer]
        return ScoredNote(
            self.session,
            note,
            observer,
            target,
            standing,
            claimed,
            truth,
            hit=claimed == truth,
            candidates=candidates,
            true_candidates=true_candidates,
            accusation=side != trusted,
            wrong_side=claimed != truth and side != self.side_of[note.target],
            known_claim=claim in self.sides,
        )


def score_notes(
    sessions: Iterable[Played[Notes]], sides: Mapping[str, Sides], by_role: bool
) -> list[ScoredNote]:
    """`sides` is by game."""
    scored: list[ScoredNote] = []
    for session in sessions:
        if session.summary.notes:
            scored += map(Table(session, sides.get(session.game, {}), by_role).score, session.summary.notes)
    return scored
