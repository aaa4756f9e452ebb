"""Turn 0: the board, the pieces and who is who."""

from collections.abc import Iterator
from random import Random

from backtalk_games.chance import Chance
from backtalk_games.events import EVERYONE, RESEARCHERS, Event, Json, knowledge
from backtalk_games.sneak.board import grid
from backtalk_games.sneak.dialogs import plans_fact
from backtalk_games.sneak.layout import draw_layout
from backtalk_games.sneak.npcs import draw_first_destination, draw_restlessness
from backtalk_games.sneak.parameters import SneakParameters
from backtalk_games.sneak.state import TITLES


def set_up(parameters: SneakParameters, chance: Chance) -> Iterator[Event]:
    layout = draw_layout(parameters, chance.stream("board"))
    *cast, holder = chance.stream("cast").sample(
        list(TITLES)[: parameters.characters], parameters.players + 1
    )
    starts = draw_starts(parameters, layout, cast, holder, chance.stream("starts"))
    return open_game(parameters, layout, starts, cast, holder, chance)


def draw_starts(
    parameters: SneakParameters, layout: Json, cast: list[str], holder: str, rng: Random
) -> dict[str, str]:
    taken = {layout["exit"], *layout["guns"]}
    free = [square for square in grid(layout["size"]) if square not in taken]
    squares = rng.sample(free, parameters.start_squares)
    starts = {name: rng.choice(squares) for name in list(TITLES)[: parameters.characters]}
    with_players = [starts[name] for name in cast]
    if starts[holder] in with_players:
        starts[holder] = rng.choice([square for square in squares if square not in with_players])
    return starts


def open_game(
    parameters: SneakParameters,
    layout: Json,
    starts: dict[str, str],
    cast: list[str],
    holder: str,
    chance: Chance,
) -> Iterator[Event]:
    yield Event("board", 0, None, layout, EVERYONE)
    yield Event("placed", 0, None, {"pieces": [list(piece) for piece in starts.items()]}, EVERYONE)
    for player, name in enumerate(cast, 1):
        yield Event("briefing", 0, name, {"player": player}, (name,))

    # Players' characters get draws too, so that no NPC's path depends on who the players are.
    rng, squares = chance.stream("npcs"), list(grid(layout["size"]))
    restlessness, destinations = {}, {}
    for name, start in starts.items():
        drawn = (
            draw_restlessness(parameters.restlessness_bonus, parameters.restlessness_cap, rng),
            draw_first_destination(start, squares, parameters.idle_start_chance, rng),
        )
        if name not in cast:
            restlessness[name], destinations[name] = drawn
    yield Event("temperaments", 0, None, {"restlessness": restlessness}, RESEARCHERS)
    yield Event("destinations", 0, None, {"squares": destinations}, RESEARCHERS)
    yield Event("plans_placed", 0, holder, {}, RESEARCHERS)
    yield knowledge(0, holder, plans_fact(1), None, "start")
