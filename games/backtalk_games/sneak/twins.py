"""Pairs of games that differ in one secret, played by the real rules, for the conformance suite.

Every player here moves exactly as their character does in a game of NPCs alone. So the cast, the holder
or a secret action can change while each piece on the board still takes the same path.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from backtalk_games.chance import Chance
from backtalk_games.contract import PUBLIC, TABLE, Engine, Move, Twins, Viewer
from backtalk_games.sneak.layout import draw_layout
from backtalk_games.sneak.parameters import SneakParameters
from backtalk_games.sneak.set_up import draw_starts, open_game
from backtalk_games.sneak.state import TITLES

TURNS = 12
Sneak = Engine[SneakParameters]


class Secrets(NamedTuple):
    cast: list[str]
    holder: str
    rival_action: str = ""  # Taken in place of a hold, when it can be.


def play_twins(engine: type[Sneak], seed: int) -> Iterator[Twins]:
    chance = Chance(seed)
    # Slow poison and a far turn limit keep the rules from disclosing anything by a death or a result.
    rules = SneakParameters(
        players=3, bugs=True, facing=True, tracker=True, poison_min_turns=20, poison_max_turns=20
    )
    you, rival, third, spare, holder, other_holder = chance.stream("cast").sample(list(TITLES), 6)
    layout = draw_layout(rules, chance.stream("board"))
    starts = draw_starts(rules, layout, [you, rival, third, spare], holder, chance.stream("starts"))

    def start(parameters: SneakParameters, secrets: Secrets) -> Sneak:
        return engine.replay(
            parameters, open_game(parameters, layout, starts, secrets.cast, secrets.holder, chance)
        )

    npcs = start(SneakParameters(players=0), Secrets([], holder))
    for turn in range(1, TURNS + 1):
        npcs.apply(Move(TABLE, f"turn-{turn}", "advance"), chance)
    script = [event.data["moves"] for event in npcs.log if event.kind == "moves"]

    base = Secrets([you, rival, third], holder)
    for secret, varied in {
        "which colour a rival is": base._replace(cast=[you, spare, third]),
        "which rival is which": base._replace(cast=[you, third, rival]),
        "who holds the plans": base._replace(holder=other_holder),
        "whether a rival has poisoned": base._replace(rival_action="poison"),
        "whether a rival has planted a bug": base._replace(rival_action="bug"),
    }.items():
        games = start(rules, base), start(rules, varied)
        for (turn, moves), player in product(enumerate(script, 1), (2, 1, 3)):
            steps = {move["seat"]: move["direction"] and f"step:{move['to']}" for move in moves}
            for game, secrets in zip(games, (base, varied), strict=True):
                step = steps[secrets.cast[player - 1]]
                action = step or _stay(game, player, secrets.rival_action if player == 2 else "")
                game.apply(Move(player, f"turn-{turn}", action), chance)
            if any(game.view(PUBLIC)["phase"] != "choose" for game in games):
                break
            if games[0].log != games[1].log:
                yield Twins(secret, _blind(games, base, varied), *games)


def _stay(game: Sneak, player: int, kind: str) -> str:
    actions = game.decisions(player)[-1].actions
    return next((action for action in actions if action.kind == kind), actions[0]).id


def _blind(games: tuple[Sneak, Sneak], base: Secrets, varied: Secrets) -> list[Viewer]:
    """The public, and Player 1 until the rules may have told them something of the secret."""
    if base.holder != varied.holder:
        grid = games[0].view(1)["you"]["knowledge"]
        if grid[base.holder] or grid[varied.holder]:
            return [PUBLIC]
    told = any(event.kind in {"plans_taken", "bug_found"} for game in games for event in game.log)
    return [PUBLIC] if told else [PUBLIC, 1]
