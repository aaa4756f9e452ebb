"""A session's seats and cards, as the model of strength takes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from backtalk.records import CARDS_WERE, EventRecord, Kind, SessionRecord, folded, standing
from backtalk.spelling.numbers import readings
from backtalk_analytics.statistics.balance import Results, read_results
from backtalk_analytics.statistics.deduplicate import once_each
from backtalk_analytics.statistics.draws.deals import RESHUFFLE_CARD, SourceLog
from backtalk_analytics.statistics.draws.reading import read_draws
from backtalk_analytics.statistics.standings import SCORE_KINDS, Races, scored_races


class How(StrEnum):
    """How a seat came by a card. `HELD` is by the seat's own list of cards, and the rest are by the log."""

    HELD = "held"
    DRAWN = "drawn"
    BOUGHT = "bought"
    PLAYED = "played"


class Basis(StrEnum):
    """A dealt card shows a cause of winning. A chosen one shows only a link."""

    DEALT = "dealt"
    CHOSEN = "chosen"
    UNKNOWN = "unknown"


_CHOICES = {"buy": How.BOUGHT, "bought": How.BOUGHT, "play": How.PLAYED, "played": How.PLAYED}
EVENT_KINDS = (
    Kind.DRAW.value,
    *SCORE_KINDS,
    *(spelt for kind in _CHOICES for spelt in (kind, kind.capitalize(), kind.upper())),
)
"""Those that `read_lineup` reads."""


@dataclass(frozen=True)
class Lineup(Results):
    """What is kept of a session. Of its `races`, only the vote on whether the lowest score wins."""

    basis: Basis = Basis.UNKNOWN
    """Of the seats' own lists of cards."""
    logged: dict[How, dict[int, list[str]]] = field(default_factory=dict)
    """The cards in the log, by the seat's index in `seats`."""
    shown: list[str] = field(default_factory=list)
    """Cards that the log gives to no seat, such as those turned up for a market."""


def _card_in(event: EventRecord) -> str:
    if isinstance(event.data, str):
        return event.data.strip()
    said = {folded(key): value for key, value in event.fields.items()}
    if isinstance(event.data, dict):
        said |= {folded(key): value for key, value in event.data.items()}
    names = (said.get(key) for key in ("card", "name", "value"))
    return next((name.strip() for name in names if isinstance(name, str)), "")


def logged_cards(session: SessionRecord, sources: Iterable[SourceLog]) -> Iterator[tuple[How, str, str]]:
    """Each (how, seat, card). A source that gave only numbers is taken for a die."""
    for log in sources:
        cards = [one for one in log.draws if folded(one.value) not in RESHUFFLE_CARD]
        if not all(readings(value) for value in {one.value for one in cards}):
            yield from ((How.DRAWN, one.seat, one.value) for one in cards)
    chosen = [
        (event, (how, event.seat, card))
        for event in standing(session.events).values()
        if (how := _CHOICES.get(folded(event.kind))) and (card := _card_in(event))
    ]
    yield from (one for _, one in once_each(chosen, lambda one: tuple(map(folded, one))))


def basis_of(session: SessionRecord) -> Basis:
    said = {folded(text) for name, text in session.fields.items() if folded(name) == CARDS_WERE}
    return next((one for one in Basis if one in said), Basis.UNKNOWN)


def read_lineup(session: SessionRecord) -> Lineup:
    results = read_results(session)
    index = {folded(seat.name): at for at, seat in enumerate(results.seats)}
    logged: dict[How, dict[int, list[str]]] = defaultdict(dict)
    shown = set()
    for how, seat, card in logged_cards(session, read_draws(session).sources):
        if folded(seat) in index:
            logged[how].setdefault(index[folded(seat)], []).append(card)
        else:
            shown.add(card)
    races = Races(vote=scored_races(session).vote)
    return Lineup(results.seats, races, results.co_operative, basis_of(session), dict(logged), sorted(shown))
