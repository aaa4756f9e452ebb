"""One game of Sneak, read from its log."""

from string import ascii_lowercase
from typing import Annotated

from pydantic import Field, NonNegativeInt, TypeAdapter
from pydantic.dataclasses import dataclass

from backtalk.records import ENGINE_AUTHOR, SessionRecord
from backtalk_analytics.statistics.diffusion.knowledge import OwnReader
from backtalk_games.events import RESEARCHERS, Event
from backtalk_games.sneak.board import grid
from backtalk_games.sneak.dialogs import plans_fact
from backtalk_games.sneak.figures import FIGURE_KINDS, InformationLead, sneak_figures


@dataclass(frozen=True)
class SneakGame:
    """Checked when it is made, because an imported log may have been edited."""

    size: Annotated[int, Field(ge=1, le=len(ascii_lowercase))]
    indoors: list[str]
    doors: list[tuple[str, str]]
    exit: str
    dialogs: list[NonNegativeInt]
    dialog_squares: dict[str, NonNegativeInt]
    acts: tuple[int, int, int]
    leads: list[InformationLead]
    winners: list[int]
    ending: str | None


def read_game(session: SessionRecord) -> SneakGame | None:
    """None unless Sneak's engine played at least a turn of the session, and its log is whole."""
    events = [
        Event(event.kind, event.turn or 0, event.seat or None, event.data, RESEARCHERS)
        for event in session.events
        if event.author == ENGINE_AUTHOR
    ]
    if not any(event.kind == "dialogs" for event in events):
        return None
    try:
        found = sneak_figures(events)
        board = found.board
        game = SneakGame(
            size=board["size"],
            indoors=board["indoors"],
            doors=board["doors"],
            exit=board["exit"],
            dialogs=found.dialogs,
            dialog_squares=found.dialog_squares,
            acts=found.acts,
            leads=found.leads,
            winners=[seat.position for seat in session.seats if seat.won and seat.position],
            ending=found.ending,
        )
    except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError):
        return None
    named = {game.exit, *game.indoors, *game.dialog_squares, *(end for door in game.doors for end in door)}
    return game if named <= grid(game.size).keys() else None


HOLDERS = {plans_fact(1): "who started with the plans"} | {
    plans_fact(number): f"who took the plans {place}"
    for number, place in enumerate(("first", "second", "third"), 2)
}
READER = OwnReader(
    title="Sneak",
    event_kinds=FIGURE_KINDS,
    codec=TypeAdapter(SneakGame),
    read=read_game,
    turns=lambda game: len(game.dialogs),
    late_channel="theft",  # A later holder of the plans.
    fact_in_words=lambda fact: HOLDERS.get(fact, fact),
)
