"""Who first learned which fact when, read from one session's log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter

from backtalk.payloads import KnowledgeData, observation_of
from backtalk.records import SessionRecord, folded, standing
from backtalk_analytics.statistics.balance import Company, read_results
from backtalk_analytics.statistics.played import Spellings
from backtalk_analytics.statistics.shared_readings import shared

G = TypeVar("G")


@dataclass(frozen=True)
class OwnReader(Generic[G]):
    """What one game knows of its own logs."""

    title: str
    """A game of this name that was played on paper is that game too."""
    event_kinds: tuple[str, ...]
    codec: TypeAdapter[G]
    read: Callable[[SessionRecord], G | None]
    """None for the log of another game."""
    turns: Callable[[G], int]
    late_channel: str
    """A fact that is first learned this way only comes true in mid-game."""
    fact_in_words: Callable[[str], str] = str
    """For a fact that its engine logs by a code."""

    def summary_in(self, knowledge: "Knowledge") -> G | None:
        stored = knowledge.own.get(self.title)
        return None if stored is None else self.codec.validate_python(stored)


READERS: list[OwnReader[Any]] = []
"""Those of every game."""


class Learning(NamedTuple):
    turn: int
    receiver: str
    source: str = ""
    channel: str = ""


@dataclass(frozen=True)
class Knowledge:
    company: Company
    seats: list[tuple[str, str]]
    """Each seat's name and side."""
    facts: list[tuple[str, list[Learning]]]
    """Each fact with one learning for each receiver, earliest first."""
    repeats: int
    last_turn: int
    """The session's count of turns, or a later turn in which the log shows it still running."""
    own: dict[str, Any]
    """What a game's own reader found, by the game's title."""

    def reader(self, game: str) -> OwnReader[Any] | None:
        return next(
            (one for one in READERS if one.title in self.own or folded(game) == folded(one.title)), None
        )

    def comes_true_late(self, game: str, learnings: Sequence[Learning]) -> bool:
        """Without a game's own reader, the log cannot tell a late fact from a slow one."""
        reader = self.reader(game)
        return reader is not None and learnings[0].channel == reader.late_channel


@shared
def read_knowledge(session: SessionRecord) -> Knowledge:
    seat_name, fact_name = Spellings(), Spellings()
    sides = {seat_name(seat.name): seat.side for seat in session.seats}
    rows = [
        (data.fact, Learning(event.turn or 0, event.seat, data.source or "", data.channel))
        for event in standing(session.events).values()
        if isinstance(data := observation_of(event), KnowledgeData)
    ]
    facts: dict[str, dict[str, Learning]] = {}
    for fact, row in sorted(rows, key=lambda pair: pair[1].turn):
        receiver = seat_name(row.receiver)
        source = "" if folded(row.source) == folded(receiver) else seat_name(row.source)
        sides.setdefault(receiver, "")
        learned = facts.setdefault(fact_name(fact), {})
        first = learned.get(receiver)
        # Two observers may log one moment, and only one of them have seen who told.
        if first is None or (first.turn == row.turn and source and not first.source):
            learned[receiver] = row._replace(receiver=receiver, source=source)

    results = read_results(session)
    own = [(reader, found) for reader in READERS if (found := reader.read(session)) is not None]
    turns = [
        session.turns or 0,
        *(reader.turns(found) for reader, found in own),
        *(row.turn for _, row in rows),
    ]
    if session.turns is None:
        turns += [seat.last_turn or 0 for seat in session.seats]
    return Knowledge(
        company=Company.BOTS if session.seats and not results.seats else results.company,
        seats=list(sides.items()) if facts else [],
        facts=[(fact, list(learned.values())) for fact, learned in facts.items()],
        repeats=len(rows) - sum(map(len, facts.values())),
        last_turn=max(turns),
        own={reader.title: found for reader, found in own},
    )
