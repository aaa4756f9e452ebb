"""A finished game's log, with the parts that several measures need, each read once."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from backtalk.records import Kind, SeatRecord, SessionRecord, folded
from backtalk_analytics.statistics.balance import Company, read_results
from backtalk_analytics.statistics.diffusion.knowledge import READERS, read_knowledge
from backtalk_analytics.statistics.draws.reading import read_draws
from backtalk_analytics.statistics.notes import KINDS as NOTE_KINDS
from backtalk_analytics.statistics.notes import (
    Observers,
    ScoredNote,
    Standing,
    observers_of,
    read_notes,
    score_notes,
)
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.strength.reading import EVENT_KINDS, How, logged_cards


def measured_kinds() -> tuple[str, ...]:
    """The kinds of event that any measure of a log reads."""
    own = (kind for reader in READERS for kind in reader.event_kinds)
    return (*NOTE_KINDS, Kind.KNOWLEDGE, *EVENT_KINDS, *own)


class Log:
    def __init__(self, record: SessionRecord) -> None:
        self.record, self.results = record, read_results(record)
        self._kinds = {event.kind for event in record.events}
        self.sources = read_draws(record).sources if Kind.DRAW in self._kinds else []
        self.whole_draws = [
            [folded(one.value) for one in source.draws] for source in self.sources if not source.partial
        ]
        """The values from each deck or die whose log is whole."""

    def wins_by(self, label: Callable[[SeatRecord], str]) -> dict[str, bool]:
        """Whether any seat with that label won."""
        won: dict[str, bool] = {}
        for seat in self.results.seats if self.results.contested else ():
            if key := label(seat):
                won[key] = won.get(key, False) or bool(seat.won)
        return won

    @cached_property
    def wins_with_cards(self) -> dict[How, dict[str, list[bool]]]:
        """For each way to come by a card, and each card: whether each seat that had it won."""
        seats = {folded(seat.name): seat for seat in self.results.seats} if self.results.recorded else {}
        had = [(How.HELD, name, card) for name, seat in seats.items() for card in seat.cards]
        if not self._kinds.isdisjoint(EVENT_KINDS):
            had += logged_cards(self.record, self.sources)
        found: dict[How, dict[str, list[bool]]] = {how: defaultdict(list) for how in How}
        for how, name, card in dict.fromkeys((how, folded(name), folded(card)) for how, name, card in had):
            if name in seats:
                found[how][card].append(bool(seats[name].won))
        return found

    @cached_property
    def notes(self) -> list[ScoredNote]:
        """The scored suspicions of uninformed people, or of bots where only bots play."""
        if Kind.SUSPICION not in self._kinds:
            return []
        wanted = Observers.BOTS if self.results.company is Company.BOTS else Observers.UNINFORMED
        scored = score_notes([Played(self.record.key, read_notes(self.record))], {}, by_role=False)
        return [
            one for one in scored if one.standing is Standing.SCORED and observers_of(one.observer) is wanted
        ]

    @cached_property
    def _knowledge(self) -> tuple[int, list[list[int]]]:
        """The number of seats, and for each fact the turns in which they learned it."""
        if Kind.KNOWLEDGE not in self._kinds:
            return 0, []
        knowledge = read_knowledge(self.record)
        facts = [one for _, one in knowledge.facts if not knowledge.comes_true_late(self.record.game, one)]
        return len(knowledge.seats), [[one.turn for one in learnings] for learnings in facts]

    def reach(self) -> list[float]:
        """For each fact, the share of the seats that learned it."""
        seats, facts = self._knowledge
        return [len(turns) / seats for turns in facts]

    def turns_to(self, share: float) -> list[int]:
        """For each fact that reached this share of the seats, the turn in which it did."""
        seats, facts = self._knowledge
        needed = math.ceil(seats * share)
        return [turns[needed - 1] for turns in facts if len(turns) >= needed]
