"""An engine's game as the platform's records."""

from collections.abc import Mapping

from backtalk.records import (
    ENGINE_AUTHOR,
    Audience,
    EventRecord,
    SeatRecord,
    SessionRecord,
    Source,
    VisibleTo,
)
from backtalk_games.contract import Seat
from backtalk_games.events import Event
from backtalk_games.simulation import Lineup, PlayedGame


def _audience_of(event: Event) -> VisibleTo:
    return Audience(event.visible_to) if isinstance(event.visible_to, str) else event.visible_to


def seat_record(seat: Seat, bots: Mapping[int, str]) -> SeatRecord:
    bot = seat.position and bots.get(seat.position)
    return SeatRecord(**vars(seat), fields={"bot": bot} if bot else {})


def session_record(
    lineup: Lineup, played: PlayedGame, *, key: str, version: str, game: str = ""
) -> SessionRecord:
    """A simulated game, ready for `import_dataset`. The game's name is its title unless one is given."""
    info, bots = lineup.engine.info, dict(enumerate(lineup.bots, 1))
    return SessionRecord(
        key=key,
        game=game or info.title,
        version=version,
        source=Source.SIMULATED,
        seed=str(played.seed),
        engine_version=info.version,
        turns=played.result.turns,
        ending=played.result.ending,
        seats=[seat_record(seat, bots) for seat in played.seats],
        events=[
            EventRecord(
                kind=event.kind,
                number=number,
                key=f"engine-{number}",
                turn=event.turn,
                seat=event.seat or "",
                data=event.data,
                visible_to=_audience_of(event),
                author=ENGINE_AUTHOR,
            )
            for number, event in enumerate(played.events, 1)
        ],
    )
